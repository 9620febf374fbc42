#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// An atomic or volatile access that a loop's end may depend on, in a function or in those that it calls, or
/// null. In lockstep, a work-item that spins would keep the one that it waits for from running.
const llvm::Instruction* findAwaitedAccess(llvm::Function& function);

}  // namespace poclstatic::cpu
