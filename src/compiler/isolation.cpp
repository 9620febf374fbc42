#include "compiler/isolation.hpp"

#include <clang/Basic/Stack.h>
#include <llvm/Support/ErrorHandling.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <cstdio>
#include <exception>
#include <string>

#include "compiler/llvm_startup.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

constexpr size_t guardSize = size_t{1} << 20;
constexpr size_t stackSize = size_t{128} << 20;
// Clang moves to a small thread of its own when it is just under 8 MiB from where it first looked. It
// looks on the caller's stack, and this gap keeps ours further away than that.
constexpr size_t gapSize = clang::DesiredStackSize + guardSize;
constexpr size_t mappingSize = guardSize + stackSize + gapSize;
constexpr size_t residentSize = size_t{1} << 20;

std::atomic<std::byte*> spareStack;

class Stack {
 public:
  Stack() : mapping_(spareStack.exchange(nullptr)) {
    if (mapping_) return;
    void* mapping =
        mmap(nullptr, mappingSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    require(mapping != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "no memory for the compiler's stack");
    mapping_ = static_cast<std::byte*>(mapping);
    if (mprotect(base(), stackSize, PROT_READ | PROT_WRITE) != 0) {
      munmap(mapping_, mappingSize);
      fail(CL_OUT_OF_HOST_MEMORY, "no memory for the compiler's stack");
    }
    madvise(base(), stackSize, MADV_NOHUGEPAGE);
  }
  ~Stack() {
    madvise(base(), stackSize - residentSize, MADV_DONTNEED);
    if (std::byte* other = spareStack.exchange(mapping_)) munmap(other, mappingSize);
  }
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  std::byte* base() const { return mapping_ + guardSize; }

 private:
  std::byte* mapping_;
};

struct Run {
  const std::function<void()>* work = nullptr;
  Stack stack;
  ucontext_t caller{};
  std::exception_ptr thrown;
  cl_int fatalCode = CL_SUCCESS;
  std::array<char, 1024> fatalReason{};
};

thread_local Run* current = nullptr;

void enter() {
  std::fesetenv(FE_DFL_ENV);
  try {
    (*current->work)();
  } catch (...) {
    current->thrown = std::current_exception();
  }
}

// LLVM cannot be unwound, so its frames are left where they are.
template <cl_int Code>
void abandon(void* /*data*/, const char* reason, bool /*isCrash*/) {
  if (!current) return;
  current->fatalCode = Code;
  std::snprintf(current->fatalReason.data(), current->fatalReason.size(), "%s", reason);
  setcontext(&current->caller);
}

void prepareLlvm() {
  [[maybe_unused]] static const bool prepared = [] {
    startLlvm();
    llvm::install_fatal_error_handler(abandon<CL_OUT_OF_RESOURCES>);
    llvm::install_bad_alloc_error_handler(abandon<CL_OUT_OF_HOST_MEMORY>);
    return true;
  }();
}

void switchTo(Run& run) {
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = run.stack.base();
  callee.uc_stack.ss_size = stackSize;
  callee.uc_link = &run.caller;
  makecontext(&callee, enter, 0);
  swapcontext(&run.caller, &callee);
}

}  // namespace

void runIsolated(const std::function<void()>& work) {
  if (current) return work();

  Run run;
  const std::function<void()> prepared = [&] {
    prepareLlvm();
    work();
  };
  run.work = &prepared;
  clang::noteBottomOfStack(/*ForceSet=*/true);
  std::fenv_t mode;
  std::fegetenv(&mode);
  current = &run;
  switchTo(run);
  current = nullptr;
  std::fesetenv(&mode);

  if (run.thrown) std::rethrow_exception(run.thrown);
  if (run.fatalCode != CL_SUCCESS) fail(run.fatalCode, run.fatalReason.data());
}

size_t isolatedStackDepth() {
  return current->stack.base() + stackSize - static_cast<std::byte*>(__builtin_frame_address(0));
}

}  // namespace poclstatic
