#include "targets/cuda/codegen/members.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>

#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

bool differsByLane(const Value& value) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&value))
    return is_contained(threadIndex, call->getIntrinsicID());
  if (const auto* call = dyn_cast<CallInst>(&value))
    return !isPosition(*call) && gpu::primitiveName(*call) != "sub_group_max_size";
  // Lanes that have parted read at different times, so only the parameters look the same to all.
  const Argument* parameter = parameterReadBy(value);
  return isa<AllocaInst, LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(value) &&
         !(parameter && parameter->hasByValAttr());
}

}  // namespace

Members::Members(Function& function, Value* all)
    : all_(all), flow_(function), lanes_(function, differsByLane) {
  ReversePostOrderTraversal<const Function*> order(&function);
  isReducible_ = !containsIrreducibleCFG<const BasicBlock*>(order, flow_.loops);
}

Value* Members::at(BasicBlock* block) {
  if (!lanes_.isApart(block)) return all_;
  SmallPtrSet<BasicBlock*, 8> seen;
  return isReducible_ && isTraceable(block, seen) ? trace(block) : nullptr;
}

bool Members::isTraceable(BasicBlock* block, SmallPtrSetImpl<BasicBlock*>& seen) const {
  BasicBlock* top = flow_.topOf(block);
  if (!lanes_.isApart(top) || !seen.insert(top).second) return true;
  const Loop* loop = flow_.loops.getLoopFor(top);
  const bool isHeader = flow_.loops.isLoopHeader(top);
  return top->hasNPredecessors(isHeader ? 2 : 1) && all_of(predecessors(top), [&](BasicBlock* from) {
           const Loop* expected = isHeader && !loop->contains(from) ? loop->getParentLoop() : loop;
           return isa<BranchInst>(from->getTerminator()) && flow_.loops.getLoopFor(from) == expected &&
                  isTraceable(from, seen);
         });
}

Value* Members::trace(BasicBlock* block) {
  BasicBlock* top = flow_.topOf(block);
  if (!lanes_.isApart(top)) return all_;
  if (Value* known = traced_.lookup(top)) return known;
  PHINode* lanes = PHINode::Create(all_->getType(), 2, "", top->begin());
  traced_[top] = lanes;
  for (BasicBlock* from : predecessors(top)) lanes->addIncoming(taking(from, top), from);
  return lanes;
}

Value* Members::taking(BasicBlock* from, BasicBlock* to) {
  auto* branch = cast<BranchInst>(from->getTerminator());
  Value* before = trace(from);
  if (branch->isUnconditional()) return before;
  IRBuilder<> builder(branch);
  Value* takes =
      branch->getSuccessor(0) == to ? branch->getCondition() : builder.CreateNot(branch->getCondition());
  // A vote may also show the lanes of the warp's other sub-groups.
  return builder.CreateAnd(builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {before, takes}),
                           before);
}

}  // namespace poclstatic::cuda
