// A loop that steps by the size of the range cannot be counted without a division, nor at all if its index is
// narrower than its end. Each of its rounds waits for its loads. Such a loop gets a forerunner that takes
// several rounds at once, while more than that are left.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr unsigned maxRounds = 16;
/// In instructions.
constexpr unsigned maxForerunnerSize = 480;

/// `do ... while ((index += step) < end)`, or `<=`.
struct Stride {
  PHINode* index;
  Value* step;
  Value* end;
  bool isSigned;
};

std::optional<Stride> strideOf(const Loop& loop) {
  if (!loop.isInnermost() || !loop.getLoopPreheader() || !loop.getLoopLatch() ||
      loop.getExitingBlock() != loop.getLoopLatch())
    return std::nullopt;
  const auto* branch = dyn_cast<BranchInst>(loop.getLoopLatch()->getTerminator());
  for (PHINode& index : loop.getHeader()->phis()) {
    Value* next = index.getIncomingValueForBlock(loop.getLoopLatch());
    Value* step = nullptr;
    Value* end = nullptr;
    CmpPredicate test;
    if (!branch || !index.getType()->isIntegerTy() ||
        !match(next, m_c_Add(m_Specific(&index), m_Value(step))) ||
        !match(branch->getCondition(), m_c_ICmp(test, m_ZExtOrSelf(m_Specific(next)), m_Value(end))))
      continue;
    const CmpInst::Predicate goesOn = loop.contains(branch->getSuccessor(0))
                                          ? CmpInst::Predicate{test}
                                          : CmpInst::getInversePredicate(test);
    const bool isNarrow = end->getType() != index.getType();
    if ((isNarrow ? ICmpInst::isUnsigned(goesOn) : !isa<Constant>(step)) && loop.isLoopInvariant(step) &&
        loop.isLoopInvariant(end) && (ICmpInst::isLT(goesOn) || ICmpInst::isLE(goesOn)))
      return Stride{&index, step, end, ICmpInst::isSigned(goesOn)};
  }
  return std::nullopt;
}

unsigned roundsFor(const Loop& loop) {
  size_t size = 0;
  bool loads = false;
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(*block, meetsOtherThreads)) return 0;
    size += block->size();
    loads = loads || any_of(*block, IsaPred<LoadInst>);
  }
  return loads ? std::min<size_t>(maxRounds, bit_floor(maxForerunnerSize / size)) : 0;
}

/// Appends a round without its test to the builder's block. `carried` has the values of the header's phis,
/// before and after.
/// `normalise` has removed the scopes of `restrict`, which a copy would have to renew.
void emitRound(IRBuilderBase& builder, const Loop& loop, MutableArrayRef<Value*> carried) {
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock* block : loop.blocks())
    copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", block->getParent()));
  for (const auto [phi, value] : zip(loop.getHeader()->phis(), carried)) {
    auto* copy = cast<PHINode>(copies[&phi]);
    copies[&phi] = value;
    copy->eraseFromParent();
  }
  remapInstructionsInBlocks(blocks, copies);
  for (const auto [phi, value] : zip(loop.getHeader()->phis(), carried)) {
    Value* next = phi.getIncomingValueForBlock(loop.getLoopLatch());
    value = loop.isLoopInvariant(next) ? next : &*copies[next];
  }
  builder.CreateBr(blocks.front());
  auto* last = cast<BasicBlock>(copies[loop.getLoopLatch()]);
  last->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(last);
}

void addForerunner(Loop& loop, const Stride& stride, unsigned rounds) {
  BasicBlock* before = loop.getLoopPreheader();
  const auto newBlock = [&] { return BasicBlock::Create(before->getContext(), "", before->getParent()); };
  BasicBlock* test = newBlock();
  BasicBlock* turn = newBlock();
  before->getTerminator()->setSuccessor(0, test);
  IRBuilder<> builder(before->getTerminator());
  Value* end = stride.end;
  if (Type* narrow = stride.index->getType(); narrow != end->getType()) {
    Value* largest = builder.CreateZExt(Constant::getAllOnesValue(narrow), end->getType());
    end = builder.CreateTrunc(builder.CreateBinaryIntrinsic(Intrinsic::umin, end, largest), narrow);
  }
  builder.SetInsertPoint(test);
  SmallVector<Value*> carried;
  for (PHINode& phi : loop.getHeader()->phis()) {
    PHINode* early = builder.CreatePHI(phi.getType(), 2);
    early->addIncoming(phi.removeIncomingValue(before), before);
    phi.addIncoming(early, test);
    carried.push_back(early);
  }
  Value* index = stride.index->getIncomingValueForBlock(test);
  // Unlike the sum of the steps, the distance cannot wrap.
  Value* share = builder.CreateLShr(builder.CreateSub(end, index), Log2_32(rounds));
  Value* isBelow = builder.CreateICmp(stride.isSigned ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, index, end);
  builder.CreateCondBr(builder.CreateAnd(isBelow, builder.CreateICmpUGT(share, stride.step)), turn,
                       loop.getHeader());

  builder.SetInsertPoint(turn);
  for (unsigned round = 0; round < rounds; ++round) emitRound(builder, loop, carried);
  for (const auto [early, value] : zip(test->phis(), carried))
    early.addIncoming(value, builder.GetInsertBlock());
  loop.setLoopAlreadyUnrolled();
  builder.CreateBr(test)->setMetadata(LLVMContext::MD_loop, loop.getLoopID());
}

}  // namespace

void unrollStridedLoops(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const std::optional<Stride> stride = strideOf(*loop);
    if (!stride || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    if (const unsigned rounds = roundsFor(*loop); rounds > 1) addForerunner(*loop, *stride, rounds);
  }
}

}  // namespace poclstatic::cuda
