#pragma once

#include "runtime/operation.hpp"
#include "targets/cpu/kernel_code.hpp"
#include "targets/cpu/thread_pool.hpp"

namespace poclstatic::cpu {

/// Carries out one operation on the calling thread, with the pool's help.
class Executor {
 public:
  /// Who the calling thread is, which limits what it takes on.
  enum Role : uint8_t {
    Enqueuer,  // only what is sure to end soon
    Waiter,    // whatever fits its stack
    Worker,    // everything
  };

  /// `command` may be null for an enqueuer.
  Executor(ThreadPool& pool, Role role, Command* command) : pool_(pool), role_(role), command_(command) {}

  /// False if this thread should not; a batch may then have been run in part. Throws Error.
  bool run(Operation& operation);
  /// Compiles a kernel before its first launch, so that the enqueue can report a failure.
  static void prepare(const KernelLaunch& launch, unsigned workerCount);

 private:
  bool runStep(const Operation& operation);
  bool runKernel(const KernelLaunch& launch);
  bool runTasks(Tasks& tasks);

  ThreadPool& pool_;
  Role role_;
  Command* command_;
  uint64_t spentNanoseconds_ = 0;
};

}  // namespace poclstatic::cpu
