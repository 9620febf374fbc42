#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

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

/// Outside shared memory the hardware's addition flushes them. A subtraction becomes a loop of exchanges.
void keepDenormals(AtomicRMWInst& update) {
  if (update.getOperation() != AtomicRMWInst::FAdd || !update.getType()->isFloatTy() ||
      isInSharedMemory(update))
    return;
  update.setOperand(1, IRBuilder<>(&update).CreateFNeg(update.getValOperand()));
  update.setOperation(AtomicRMWInst::FSub);
}

}  // namespace

void orderAtomics(Function& function, bool flushesDenormals) {
  LLVMContext& context = function.getContext();
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.isAtomic()) continue;
    // Without fine-grained sharing, nothing outside the device can watch a running kernel.
    const bool isWide =
        getAtomicSyncScopeID(&instruction) == SyncScope::System && !isInSharedMemory(instruction);
    setAtomicSyncScopeID(&instruction, context.getOrInsertSyncScopeID(isWide ? "device" : "block"));
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      surroundWithFences(*update);
      update->setOrdering(AtomicOrdering::Monotonic);
      if (!flushesDenormals) keepDenormals(*update);
    }
  }
}

}  // namespace poclstatic::cuda
