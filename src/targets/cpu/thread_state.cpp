#include "targets/cpu/thread_state.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "runtime/arithmetic.hpp"
#include "runtime/host_memory.hpp"

namespace poclstatic::cpu {
namespace {

constexpr size_t guardSize = size_t{64} << 10;
constexpr size_t usualArenaSize = size_t{16} << 20;

struct Arena {
  std::byte* data;
  size_t size;

  void unmap() {
    if (data != nullptr) munmap(data - guardSize, size + 2 * guardSize);
    *this = {};
  }
};

// No destructor: the main thread's would run before static destructors that may still launch kernels.
constinit thread_local Arena arena{};

void unmapAtThreadExit() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit pthread_key_t key{};
  static constinit bool created = false;
  pthread_once(&once, [] { created = pthread_key_create(&key, [](void*) { arena.unmap(); }) == 0; });
  if (created) pthread_setspecific(key, &arena);
}

AddressRange findStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {1, 1};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return AddressRange::of(lowest, size);
}

}  // namespace

std::byte* threadArena(size_t size) noexcept {
  if (size <= arena.size && arena.data != nullptr) return arena.data;
  if (size > hostMemorySize()) return nullptr;
  arena.unmap();
  size = size < usualArenaSize ? std::bit_ceil(std::max(size, guardSize)) : roundUp(size, guardSize);
  void* mapped = mmap(nullptr, size + 2 * guardSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  arena = {static_cast<std::byte*>(mapped) + guardSize, size};
  if (mprotect(arena.data, size, PROT_READ | PROT_WRITE) != 0) arena.unmap();
  unmapAtThreadExit();
  return arena.data;
}

void trimThreadArena() noexcept {
  if (arena.size > usualArenaSize) arena.unmap();
}

bool stackHasRoom(size_t size) noexcept {
  constexpr size_t margin = size_t{64} << 10;  // for host functions, and the host's signal handlers
  static constinit thread_local AddressRange stack{};
  if (stack.end == 0) stack = findStack();
  // A coroutine or a fibre runs outside its thread's stack.
  const uintptr_t here = addressOf(__builtin_frame_address(0));
  return here > stack.begin + margin && here < stack.end && here - stack.begin - margin > size;
}

}  // namespace poclstatic::cpu
