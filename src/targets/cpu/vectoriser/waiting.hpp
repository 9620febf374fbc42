#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// Whether the end of a loop, in a function or in those that it calls, may depend on an atomic or volatile
/// access.
struct Waiting {
  bool exists = false;
  /// Such an access to memory that is also written outside its loop, as a lock is. In lockstep, a work-item
  /// that spins there would keep the one that it waits for from running.
  const llvm::Instruction* lock = nullptr;
};

Waiting findWaiting(llvm::Function& function);

}  // namespace poclstatic::cpu
