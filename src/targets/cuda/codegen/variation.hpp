#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

#include <list>

namespace poclstatic::cuda {

/// Where runs of a function may take different ways. It is entered only from its head, and left only for its
/// join.
struct Fork {
  llvm::BasicBlock* head;
  llvm::BasicBlock* join;  // null if the ways never meet
  llvm::SetVector<llvm::BasicBlock*> blocks{};
};

/// What may differ between runs of a function, given the values that are known to.
class Variation {
 public:
  using IsSeed = llvm::function_ref<bool(const llvm::Value&)>;
  Variation(llvm::Function& function, IsSeed isSeed);

  bool varies(const llvm::Value* value) const { return varying_.contains(value); }
  /// Whether it lies in a fork, where everything varies.
  bool isApart(const llvm::BasicBlock* block) const { return apart_.contains(block); }
  /// None lies in another.
  const std::list<Fork>& forks() const { return forks_; }

 private:
  bool derivesVariation(const llvm::Instruction& instruction) const;
  void addFork(llvm::BasicBlock* branching);

  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree postDominators_;
  llvm::DenseSet<const llvm::Value*> varying_;
  llvm::DenseSet<const llvm::BasicBlock*> apart_;
  std::list<Fork> forks_;
};

}  // namespace poclstatic::cuda
