// Nearly every item passes the checks that a kernel begins with. Taken for granted, they keep the rest out of
// a fork.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "targets/cuda/codegen/interleave.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

constexpr const char* checkName = "item.check";
/// In instructions. An item that is out of bounds may still store a default.
constexpr size_t maxLeavingSize = 16;

size_t sizeFrom(BasicBlock* start) {
  size_t size = 0;
  for (const BasicBlock* block : depth_first(start)) size += block->size();
  return size;
}

/// Such work can be repeated, and owes nothing to the buffers' contents.
bool onlyComputes(const Instruction& instruction) {
  return !instruction.mayReadOrWriteMemory() ||
         (parameterReadBy(instruction) && getLoadStoreAddressSpace(&instruction) != globalSpace);
}

}  // namespace

void assumeInBounds(Function& item) {
  for (BasicBlock* block = &item.front(); all_of(*block, onlyComputes);) {
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || !branch->isConditional()) break;
    const bool staysIfTrue = sizeFrom(branch->getSuccessor(0)) > sizeFrom(branch->getSuccessor(1));
    BasicBlock* staying = branch->getSuccessor(staysIfTrue ? 0 : 1);
    BasicBlock* leaving = branch->getSuccessor(staysIfTrue ? 1 : 0);
    if (sizeFrom(leaving) > maxLeavingSize || !staying->getSinglePredecessor()) break;
    IRBuilder<> builder(branch);
    builder.CreateCall(
        item.getParent()->getOrInsertFunction(checkName, builder.getVoidTy(), builder.getInt1Ty()),
        staysIfTrue ? branch->getCondition() : builder.CreateNot(branch->getCondition()));
    builder.CreateBr(staying);
    leaving->removePredecessor(block);
    branch->eraseFromParent();
    block = staying;
  }
  EliminateUnreachableBlocks(item);
}

bool isBoundsCheck(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == checkName;
}

void refuseOutOfBounds(Function& item) {
  Function* check = item.getParent()->getFunction(checkName);
  if (!check) return;
  for (User* user : make_early_inc_range(check->users())) {
    auto* call = cast<CallInst>(user);
    IRBuilder<> builder(call);
    Instruction* end = SplitBlockAndInsertIfThen(builder.CreateNot(call->getArgOperand(0)), call, true);
    ReplaceInstWithInst(end, ReturnInst::Create(item.getContext(), builder.getFalse()));
    call->eraseFromParent();
  }
}

}  // namespace poclstatic::cuda
