#include "runtime/process.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <cfenv>

#include "runtime/error.hpp"

// The link sends every static object's destructor here, LLVM's and ours. None runs, so a build may be in
// progress when the host exits, or begin afterwards.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}

namespace poclstatic {
namespace {

constinit std::atomic<uint32_t> generation{0};

struct ThreadStart {
  const char* name;
  std::function<void()> body;
};

void* runThread(void* argument) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(argument));
  pthread_setname_np(pthread_self(), start->name);
  std::fesetenv(FE_DFL_ENV);
  start->body();
  return nullptr;
}

/// Faults stay deliverable, so that the host's crash handler sees those of a kernel.
sigset_t hostsSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&signals, fault);
  return signals;
}

void pinLibrary() {
  Dl_info symbol;
  void* found = nullptr;
  if (dladdr1(&generation, &symbol, &found, RTLD_DL_LINKMAP) == 0) return;
  const char* path = static_cast<link_map*>(found)->l_name;
  // The main program has no name here, and needs no pin.
  if (*path != '\0') dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace

void settleInProcess() {
  static constinit std::atomic_flag settled;
  if (settled.test_and_set()) return;
  pthread_atfork(nullptr, nullptr, [] { ++generation; });
  pinLibrary();
}

uint32_t processGeneration() { return generation.load(std::memory_order_relaxed); }

BlockedSignals::BlockedSignals() {
  const sigset_t blocked = hostsSignals();
  pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
}

BlockedSignals::~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

void startThread(const char* name, size_t stackSize, std::function<void()> body) {
  auto start = std::make_unique<ThreadStart>(ThreadStart{name, std::move(body)});
  const sigset_t blocked = hostsSignals();

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stackSize);
  pthread_attr_setguardsize(&attributes, size_t{1} << 20);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  pthread_t thread{};
  ThreadStart* handedOver = start.release();
  const int status = pthread_create(&thread, &attributes, runThread, handedOver);
  pthread_attr_destroy(&attributes);
  if (status == 0) return;
  start.reset(handedOver);
  fail(CL_OUT_OF_RESOURCES, "cannot start a thread");
}

}  // namespace poclstatic
