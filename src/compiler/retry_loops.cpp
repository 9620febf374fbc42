#include "compiler/retry_loops.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace poclstatic {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

Value* withoutBitCasts(Value* value) {
  while (isa<BitCastInst>(value)) value = cast<BitCastInst>(value)->getOperand(0);
  return value;
}

bool isFoundBy(Value* value, const AtomicCmpXchgInst& exchange) {
  return match(withoutBitCasts(value), m_ExtractValue<0>(m_Specific(&exchange)));
}

/// The block repeats exactly when the exchange fails, and does nothing else that lasts.
bool retries(AtomicCmpXchgInst& exchange) {
  BasicBlock& block = *exchange.getParent();
  Value* condition = nullptr;
  BasicBlock* whenTrue = nullptr;
  BasicBlock* whenFalse = nullptr;
  if (!match(block.getTerminator(), m_Br(m_Value(condition), whenTrue, whenFalse)) || whenTrue == &block ||
      whenFalse != &block || !match(condition, m_ExtractValue<1>(m_Specific(&exchange)))) {
    return false;
  }
  const Value* seen = withoutBitCasts(exchange.getCompareOperand());
  return all_of(block, [&](const Instruction& other) {
    return &other == &exchange || &other == seen || (!other.mayReadOrWriteMemory() && !isa<PHINode>(other));
  });
}

/// Each round expects what it has just read from the address, or what the round before found there.
bool readsAfresh(Instruction& seen, AtomicCmpXchgInst& exchange) {
  if (auto* phi = dyn_cast<PHINode>(&seen))
    return isFoundBy(phi->getIncomingValueForBlock(exchange.getParent()), exchange);
  return isa<LoadInst>(seen) && seen.getOperand(0) == exchange.getPointerOperand();
}

std::optional<AtomicRMWInst::BinOp> operationOf(Value* update, Value* seen, Value*& amount) {
  const auto old = m_CombineOr(m_BitCast(m_Specific(seen)), m_Specific(seen));
  if (match(update, m_c_FAdd(old, m_Value(amount)))) return AtomicRMWInst::FAdd;
  if (match(update, m_FSub(old, m_Value(amount)))) return AtomicRMWInst::FSub;
  if (match(update, m_c_Intrinsic<Intrinsic::minnum>(old, m_Value(amount)))) return AtomicRMWInst::FMin;
  if (match(update, m_c_Intrinsic<Intrinsic::maxnum>(old, m_Value(amount)))) return AtomicRMWInst::FMax;
  return std::nullopt;
}

bool collapse(AtomicCmpXchgInst& exchange) {
  BasicBlock& block = *exchange.getParent();
  const auto isInLoop = [&](Value* value) {
    return isa<Instruction>(value) && cast<Instruction>(value)->getParent() == &block;
  };
  Value* seen = withoutBitCasts(exchange.getCompareOperand());
  Value* amount = nullptr;
  const auto operation = operationOf(withoutBitCasts(exchange.getNewValOperand()), seen, amount);
  if (!operation || amount->getType()->isVectorTy() || isInLoop(amount) ||
      isInLoop(exchange.getPointerOperand()) || !isInLoop(seen) || !retries(exchange) ||
      !readsAfresh(*cast<Instruction>(seen), exchange)) {
    return false;
  }

  IRBuilder<> builder(&block, block.getFirstNonPHIIt());
  AtomicRMWInst* update =
      builder.CreateAtomicRMW(*operation, exchange.getPointerOperand(), amount, exchange.getAlign(),
                              exchange.getSuccessOrdering(), exchange.getSyncScopeID());
  update->copyMetadata(exchange, {LLVMContext::MD_tbaa, LLVMContext::MD_dbg});
  seen->replaceAllUsesWith(builder.CreateBitCast(update, seen->getType()));
  builder.SetInsertPoint(&exchange);
  Value* outcome =
      builder.CreateInsertValue(PoisonValue::get(exchange.getType()), exchange.getCompareOperand(), 0);
  exchange.replaceAllUsesWith(builder.CreateInsertValue(outcome, builder.getTrue(), 1));
  exchange.eraseFromParent();
  cast<Instruction>(seen)->eraseFromParent();
  return true;
}

}  // namespace

bool collapseRetryLoops(Function& body) {
  SmallVector<AtomicCmpXchgInst*> exchanges;
  for (Instruction& instruction : instructions(body)) {
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) exchanges.push_back(exchange);
  }
  return count_if(exchanges, [](AtomicCmpXchgInst* exchange) { return collapse(*exchange); }) != 0;
}

}  // namespace poclstatic
