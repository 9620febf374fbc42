#include "targets/cpu/codegen/signalling_nans.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace poclstatic::cpu {

using namespace llvm;

void treatNansAlike(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!isa<FPMathOperator>(instruction) || instruction.hasNoNaNs()) continue;
    if (auto* select = dyn_cast<SelectInst>(&instruction); select && isa<FCmpInst>(select->getCondition())) {
      // Which hides the pattern.
      select->setCondition(IRBuilder<>(select).CreateFreeze(select->getCondition()));
    }
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || !is_contained({Intrinsic::minnum, Intrinsic::maxnum}, call->getIntrinsicID())) continue;
    const auto id =
        call->getIntrinsicID() == Intrinsic::minnum ? Intrinsic::minimumnum : Intrinsic::maximumnum;
    call->setCalledFunction(Intrinsic::getOrInsertDeclaration(function.getParent(), id, call->getType()));
  }
}

}  // namespace poclstatic::cpu
