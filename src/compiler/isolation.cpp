#include "compiler/isolation.hpp"

#include <clang/Basic/Stack.h>
#include <cxxabi.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MemAlloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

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
/// Enough for LLVM to start and to build a usual program.
constexpr size_t headroom = size_t{16} << 20;
constexpr size_t maxBufferSize = size_t{256} << 20;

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

[[gnu::noinline]] void catchErrors() {
  try {
    (*current->work)();
  } catch (const Error&) {
    current->thrown = std::current_exception();
  }
}

/// Any other exception, above all std::bad_alloc, may come from within LLVM, whose objects are then in no
/// state to be destroyed. The unwinder calls this while it is still searching, and has destroyed nothing.
[[gnu::used]] _Unwind_Reason_Code intercept(int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception*,
                                            _Unwind_Context*) asm("poclstaticIntercept");

_Unwind_Reason_Code intercept(int /*version*/, _Unwind_Action /*action*/, _Unwind_Exception_Class /*kind*/,
                              _Unwind_Exception* exception, _Unwind_Context* /*frame*/) {
  abi::__cxa_begin_catch(exception);
  current->thrown = std::current_exception();
  abi::__cxa_end_catch();
  setcontext(&current->caller);
  return _URC_FATAL_PHASE1_ERROR;
}

// A sanitizer would give this frame a personality routine of its own.
[[gnu::no_sanitize("address", "thread")]] void enter() {
  asm(".cfi_personality 0x1b, poclstaticIntercept");  // 0x1b: a relative address of four bytes
  catchErrors();
  asm("");  // keeps the frame, which a tail call would not
}

/// Shared by all the work, and taken by fork: a child would find LLVM's own locks held for ever.
class ForkGate {
 public:
  ForkGate() {
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] { pthread_atfork(close, reopen, [] { lock = open; }); });
    pthread_rwlock_rdlock(&lock);
  }
  ~ForkGate() { pthread_rwlock_unlock(&lock); }
  ForkGate(const ForkGate&) = delete;
  ForkGate& operator=(const ForkGate&) = delete;

 private:
  // A crash handler may fork from within the work.
  static void close() {
    if (!current) pthread_rwlock_wrlock(&lock);
  }
  static void reopen() {
    if (!current) pthread_rwlock_unlock(&lock);
  }

  static constexpr pthread_rwlock_t open = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  static constinit inline pthread_rwlock_t lock = open;
};

/// Work that runs out of memory leaks what it has, so it does not start with little.
void requireHeadroom() {
  void* room = mmap(nullptr, headroom, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(room != MAP_FAILED, CL_OUT_OF_HOST_MEMORY, "there is too little memory to start the compiler");
  munmap(room, headroom);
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
  requireHeadroom();
  const std::function<void()> prepared = [&] {
    std::fesetenv(FE_DFL_ENV);
    prepareLlvm();
    work();
  };
  run.work = &prepared;
  clang::noteBottomOfStack(/*ForceSet=*/true);
  std::fenv_t mode;
  std::fegetenv(&mode);
  int cancellation = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
  {
    const ForkGate gate;
    current = &run;
    switchTo(run);
    current = nullptr;
  }
  pthread_setcancelstate(cancellation, nullptr);
  std::fesetenv(&mode);

  if (run.thrown) std::rethrow_exception(run.thrown);
  if (run.fatalCode != CL_SUCCESS) fail(run.fatalCode, run.fatalReason.data());
}

size_t isolatedStackDepth() {
  return current->stack.base() + stackSize - static_cast<std::byte*>(__builtin_frame_address(0));
}

}  // namespace poclstatic

// These replace LLVM's own, which serve its arenas and tables. A few words of source, such as
// `{[1000000000] = 1}`, can ask for gigabytes at once.
void* llvm::allocate_buffer(size_t size, size_t alignment) {
  if (size > poclstatic::maxBufferSize)
    report_fatal_error("the program needs a table or an initialiser of more than 256 MiB in the compiler");
  return ::operator new(size, std::align_val_t{alignment});
}

void llvm::deallocate_buffer(void* buffer, size_t /*size*/, size_t alignment) {
  ::operator delete(buffer, std::align_val_t{alignment});
}
