#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

void surroundWithFences(AtomicRMWInst& atomic) {
  const AtomicOrdering order = atomic.getOrdering();
  IRBuilder<> builder(&atomic);
  const bool total = order == AtomicOrdering::SequentiallyConsistent;
  if (isReleaseOrStronger(order))
    builder.CreateFence(total ? order : AtomicOrdering::Release, atomic.getSyncScopeID());
  builder.SetInsertPoint(atomic.getNextNode());
  if (isAcquireOrStronger(order)) builder.CreateFence(AtomicOrdering::Acquire, atomic.getSyncScopeID());
}

bool isInSharedMemory(const Instruction& atomic) {
  if (isa<FenceInst>(atomic)) return false;
  const Value* address = atomic.getOperand(isa<StoreInst>(atomic) ? 1 : 0);
  return getUnderlyingObject(address)->getType()->getPointerAddressSpace() == localSpace;
}

/// Outside shared memory the hardware's addition flushes them. Next to a large enough operand a denormal is
/// lost anyway, and the sum cannot be one. Any other is subtracted, which becomes a loop of exchanges.
void keepDenormals(AtomicRMWInst& update) {
  if (update.getOperation() != AtomicRMWInst::FAdd || !update.getType()->isFloatTy() ||
      isInSharedMemory(update))
    return;
  IRBuilder<> builder(&update);
  Value* amount = update.getValOperand();
  Value* isLarge = builder.CreateFCmpOGE(builder.CreateUnaryIntrinsic(Intrinsic::fabs, amount),
                                         ConstantFP::get(update.getType(), 0x1p-100));
  Instruction* large = nullptr;
  Instruction* small = nullptr;
  SplitBlockAndInsertIfThenElse(isLarge, &update, &large, &small);
  builder.SetInsertPoint(&update);
  PHINode* old = builder.CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(old);
  update.moveBefore(large->getIterator());
  builder.SetInsertPoint(small);
  Value* exact =
      builder.CreateAtomicRMW(AtomicRMWInst::FSub, update.getPointerOperand(), builder.CreateFNeg(amount),
                              update.getAlign(), update.getOrdering(), update.getSyncScopeID());
  old->addIncoming(&update, large->getParent());
  old->addIncoming(exact, small->getParent());
  if (old->use_empty()) old->eraseFromParent();
}

/// The hardware only adds.
void negateAndAdd(AtomicRMWInst& update) {
  if (update.getOperation() != AtomicRMWInst::FSub) return;
  update.setOperand(1, IRBuilder<>(&update).CreateFNeg(update.getValOperand()));
  update.setOperation(AtomicRMWInst::FAdd);
}

}  // namespace

void orderAtomics(Function& function, bool flushesDenormals) {
  LLVMContext& context = function.getContext();
  SmallVector<AtomicRMWInst*> updates;
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.isAtomic()) continue;
    // Without fine-grained sharing, nothing outside the device can watch a running kernel.
    const bool isWide =
        getAtomicSyncScopeID(&instruction) == SyncScope::System && !isInSharedMemory(instruction);
    setAtomicSyncScopeID(&instruction, context.getOrInsertSyncScopeID(isWide ? "device" : "block"));
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) updates.push_back(update);
  }
  for (AtomicRMWInst* update : updates) {
    surroundWithFences(*update);
    update->setOrdering(AtomicOrdering::Monotonic);
    negateAndAdd(*update);
    if (!flushesDenormals) keepDenormals(*update);
  }
}

}  // namespace poclstatic::cuda
