#include "targets/cpu/codegen/atomic_extremes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace poclstatic::cpu {

using namespace llvm;

namespace {

bool isRelaxedExtreme(const AtomicRMWInst& atomic) {
  using Operation = AtomicRMWInst::BinOp;
  return atomic.getOrdering() == AtomicOrdering::Monotonic && !atomic.isVolatile() &&
         is_contained({Operation::Min, Operation::Max, Operation::UMin, Operation::UMax, Operation::FMin,
                       Operation::FMax},
                      atomic.getOperation());
}

void guard(AtomicRMWInst& atomic) {
  IRBuilder<> builder(&atomic);
  LoadInst* seen = builder.CreateAlignedLoad(atomic.getType(), atomic.getPointerOperand(), atomic.getAlign());
  seen->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  Value* wanted = buildAtomicRMWValue(atomic.getOperation(), builder, seen, atomic.getValOperand());
  Type* bits = builder.getIntNTy(atomic.getType()->getScalarSizeInBits());
  Value* changes =
      builder.CreateICmpNE(builder.CreateBitCast(wanted, bits), builder.CreateBitCast(seen, bits));

  Instruction* writing =
      SplitBlockAndInsertIfThen(builder.CreateFreeze(changes), atomic.getIterator(), false);
  builder.SetInsertPoint(&atomic);
  PHINode* old = builder.CreatePHI(atomic.getType(), 2);
  atomic.replaceAllUsesWith(old);
  atomic.moveBefore(writing->getIterator());
  old->addIncoming(seen, seen->getParent());
  old->addIncoming(&atomic, atomic.getParent());
}

}  // namespace

void skipIdleExtremes(Function& driver) {
  SmallVector<AtomicRMWInst*> extremes;
  for (Instruction& instruction : instructions(driver)) {
    auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
    if (atomic && isRelaxedExtreme(*atomic)) extremes.push_back(atomic);
  }
  // From the end, so that each split moves only a short tail.
  for (AtomicRMWInst* atomic : reverse(extremes)) guard(*atomic);
}

}  // namespace poclstatic::cpu
