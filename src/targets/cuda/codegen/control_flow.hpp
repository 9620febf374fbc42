#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

namespace poclstatic::cuda {

/// Which of a function's blocks run together.
class ControlFlow {
 public:
  explicit ControlFlow(llvm::Function& function);

  /// The highest block that always leads to this one, in the same round of the same loop.
  llvm::BasicBlock* topOf(const llvm::BasicBlock* block) const { return tops_.lookup(block); }

  const llvm::DominatorTree dominators;
  const llvm::LoopInfo loops;

 private:
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> tops_;
};

}  // namespace poclstatic::cuda
