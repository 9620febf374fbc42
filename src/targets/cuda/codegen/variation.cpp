#include "targets/cuda/codegen/variation.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace poclstatic::cuda {

using namespace llvm;

namespace {

void collectBlocks(Fork& fork) {
  fork.blocks.clear();
  df_iterator_default_set<BasicBlock*> seen;
  seen.insert(fork.join);
  for (BasicBlock* next : successors(fork.head)) {
    for (BasicBlock* block : depth_first_ext(next, seen)) fork.blocks.insert(block);
  }
}

/// A block that enters the fork although it is not the head, or null.
BasicBlock* sideDoorOf(const Fork& fork, const DominatorTree& dominators) {
  for (BasicBlock* block : fork.blocks) {
    for (BasicBlock* from : predecessors(block)) {
      if (from != fork.head && !fork.blocks.contains(from) && dominators.isReachableFromEntry(from))
        return from;
    }
  }
  return nullptr;
}

bool choosesByWay(const PHINode& phi, const Fork& fork) {
  SmallPtrSet<const Value*, 2> values;
  for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
    if (from == fork.head || fork.blocks.contains(from)) values.insert(value);
  }
  return values.size() > 1;
}

}  // namespace

Variation::Variation(Function& function, IsSeed isSeed) : dominators_(function), postDominators_(function) {
  for (const Argument& argument : function.args()) {
    if (isSeed(argument)) varying_.insert(&argument);
  }
  const ReversePostOrderTraversal<Function*> order(&function);
  for (size_t known = SIZE_MAX; std::exchange(known, varying_.size()) != varying_.size();) {
    for (BasicBlock* block : order) {
      for (const Instruction& instruction : *block) {
        if (varies(&instruction) || !(isApart(block) || isSeed(instruction) || derivesVariation(instruction)))
          continue;
        varying_.insert(&instruction);
        if (instruction.isTerminator() && instruction.getNumSuccessors() > 1 && !isApart(block))
          addFork(block);
      }
    }
  }
}

bool Variation::derivesVariation(const Instruction& instruction) const {
  if (any_of(instruction.operands(), [&](const Value* operand) { return varies(operand); })) return true;
  const auto* phi = dyn_cast<PHINode>(&instruction);
  return phi && any_of(forks_, [&](const Fork& fork) {
           return fork.join == phi->getParent() && choosesByWay(*phi, fork);
         });
}

void Variation::addFork(BasicBlock* branching) {
  const auto after = [&](BasicBlock* block) { return postDominators_[block]->getIDom()->getBlock(); };
  Fork fork{branching, after(branching)};
  for (;;) {
    collectBlocks(fork);
    const BasicBlock* door = sideDoorOf(fork, dominators_);
    if (isApart(fork.head) || fork.blocks.contains(fork.head) ||
        (door && !dominators_.dominates(fork.head, door))) {
      fork.head = dominators_[fork.head]->getIDom()->getBlock();
      BasicBlock* join = after(fork.head);
      fork.join = join && fork.join ? postDominators_.findNearestCommonDominator(join, fork.join) : nullptr;
    } else if (fork.join && (door || isApart(fork.join))) {
      fork.join = after(fork.join);
    } else {
      break;
    }
  }
  apart_.insert_range(fork.blocks);
  forks_.remove_if([&](const Fork& other) { return other.head == fork.head || isApart(other.head); });
  varying_.insert(fork.head->getTerminator());
  forks_.push_back(std::move(fork));
}

}  // namespace poclstatic::cuda
