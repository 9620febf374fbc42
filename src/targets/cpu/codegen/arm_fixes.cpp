#include "targets/cpu/codegen/arm_fixes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Minima, maxima and the selects that resemble them become instructions that answer a signalling NaN with a
/// quiet one, and not with the other operand.
void treatNansAlike(Instruction& instruction) {
  if (auto* select = dyn_cast<SelectInst>(&instruction); select && isa<FCmpInst>(select->getCondition())) {
    // Which hides the pattern.
    select->setCondition(IRBuilder<>(select).CreateFreeze(select->getCondition()));
  }
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call || !is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call->getIntrinsicID())) return;
  const auto id = call->getIntrinsicID() == Intrinsic::minnum ? Intrinsic::minimumnum : Intrinsic::maximumnum;
  call->setCalledFunction(Intrinsic::getOrInsertDeclaration(call->getModule(), id, call->getType()));
}

/// A store of three bytes that were narrowed from 64 bits loses one.
void splitThreeBytes(StoreInst& store) {
  IRBuilder<> builder(&store);
  Value* bytes = store.getValueOperand();
  if (bytes->getType() != FixedVectorType::get(builder.getInt8Ty(), 3)) return;
  for (uint64_t index = 0; index < 3; ++index) {
    builder.CreateStore(builder.CreateExtractElement(bytes, index),
                        builder.CreatePtrAdd(store.getPointerOperand(), builder.getInt64(index)),
                        store.isVolatile());
  }
  store.eraseFromParent();
}

}  // namespace

void applyArmFixes(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isa<FPMathOperator>(instruction) && !instruction.hasNoNaNs()) treatNansAlike(instruction);
    if (auto* store = dyn_cast<StoreInst>(&instruction)) splitThreeBytes(*store);
  }
}

}  // namespace poclstatic::cpu
