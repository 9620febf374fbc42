#include "targets/cpu/codegen/half_intrinsics.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace poclstatic::cpu {

using namespace llvm;

void widenHalfIntrinsics(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || !call->getType()->getScalarType()->isHalfTy()) continue;
    const Intrinsic::ID id = call->getIntrinsicID();
    if (!is_contained({Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint,
                       Intrinsic::roundeven, Intrinsic::sqrt},
                      id)) {
      continue;
    }
    IRBuilder<> builder(call);
    Value* operand =
        builder.CreateFPExt(call->getArgOperand(0), call->getType()->getWithNewType(builder.getFloatTy()));
    call->replaceAllUsesWith(
        builder.CreateFPTrunc(builder.CreateUnaryIntrinsic(id, operand), call->getType()));
    call->eraseFromParent();
  }
}

}  // namespace poclstatic::cpu
