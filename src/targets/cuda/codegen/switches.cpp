#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// In instructions.
constexpr size_t maxCaseSize = 6;
constexpr size_t maxCases = 8;

/// The block where all the cases meet, if each is a few instructions without effects.
BasicBlock* joinOfCheapCases(SwitchInst& choice) {
  BasicBlock* join = choice.getSuccessor(choice.getNumSuccessors() - 1)->getSingleSuccessor();
  const auto isCheap = [&](BasicBlock* target) {
    if (target == join || isa<UnreachableInst>(target->front())) return true;
    return target->getUniquePredecessor() && target->getSingleSuccessor() == join &&
           target->size() <= maxCaseSize && all_of(drop_end(*target), [](const Instruction& instruction) {
             return !instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction);
           });
  };
  return join && choice.getNumCases() <= maxCases && all_of(successors(&choice), isCheap) ? join : nullptr;
}

void computeAllCases(SwitchInst& choice, BasicBlock& join) {
  BasicBlock* block = choice.getParent();
  SetVector<BasicBlock*> targets(from_range, successors(block));
  targets.remove(&join);
  for (BasicBlock* target : targets) {
    for (Instruction& instruction : make_early_inc_range(drop_end(*target))) {
      instruction.dropUBImplyingAttrsAndMetadata();
      instruction.moveBefore(choice.getIterator());
    }
  }
  IRBuilder<> builder(&choice);
  for (PHINode& result : join.phis()) {
    const auto valueVia = [&](BasicBlock* target) -> Value* {
      if (isa<UnreachableInst>(target->getTerminator()) && target != &join)
        return PoisonValue::get(result.getType());
      return result.getIncomingValueForBlock(target == &join ? block : target);
    };
    Value* value = valueVia(choice.getDefaultDest());
    for (const auto& option : choice.cases())
      value = builder.CreateSelect(builder.CreateICmpEQ(choice.getCondition(), option.getCaseValue()),
                                   valueVia(option.getCaseSuccessor()), value);
    result.removeIncomingValueIf([&](unsigned index) { return result.getIncomingBlock(index) == block; },
                                 false);
    result.addIncoming(value, block);
  }
  builder.CreateBr(&join);
  choice.eraseFromParent();
}

}  // namespace

void flattenSwitches(Function& function) {
  bool changed = false;
  for (BasicBlock& block : function) {
    auto* choice = dyn_cast<SwitchInst>(block.getTerminator());
    if (BasicBlock* join = choice ? joinOfCheapCases(*choice) : nullptr) {
      computeAllCases(*choice, *join);
      changed = true;
    }
  }
  if (changed) EliminateUnreachableBlocks(function);
}

}  // namespace poclstatic::cuda
