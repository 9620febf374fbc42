#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// The same bits, in a register that the assembler takes for an integer.
Value* laundered(IRBuilderBase& builder, Value* bits) {
  if (const auto* vector = dyn_cast<FixedVectorType>(bits->getType())) {
    for (unsigned index = 0; index < vector->getNumElements(); ++index)
      bits = builder.CreateInsertElement(bits, laundered(builder, builder.CreateExtractElement(bits, index)),
                                         index);
    return bits;
  }
  auto* type = FunctionType::get(builder.getInt16Ty(), builder.getInt16Ty(), false);
  return builder.CreateCall(
      InlineAsm::get(type,
                     "{ .reg .b32 t; mov.b32 t, {$1, $1}; prmt.b32 t, t, t, 0x4410; cvt.u16.u32 $0, t; }",
                     "=h,h", false),
      bits);
}

}  // namespace

void protectHalfBytes(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    const bool splits = store ? store->getAlign() == 1 : isa<BitCastInst>(instruction);
    if (!splits || !instruction.getOperand(0)->getType()->getScalarType()->isHalfTy()) continue;
    IRBuilder<> builder(&instruction);
    Value* halves = instruction.getOperand(0);
    instruction.setOperand(
        0, laundered(builder,
                     builder.CreateBitCast(halves, halves->getType()->getWithNewType(builder.getInt16Ty()))));
  }
}

}  // namespace poclstatic::cuda
