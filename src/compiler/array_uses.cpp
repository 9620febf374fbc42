#include "compiler/array_uses.hpp"

#include <llvm/IR/InstIterator.h>

namespace poclstatic {

using namespace llvm;

ArrayUses::ArrayUses(AllocaInst& array) {
  SmallVector<Instruction*> comparisons;
  pointers.insert(&array);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (const Use& use : pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        pointers.insert(user);
      } else if (user->isLifetimeStartOrEnd()) {
        markers.push_back(cast<IntrinsicInst>(user));
      } else if (isa<ICmpInst>(user)) {
        comparisons.push_back(user);
      } else if (isa<LoadInst, MemSetInst, MemCpyInst>(user) ||
                 (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
        accesses.insert(user);
      } else {
        escapes = true;
      }
    }
  }
  // A pointer that may be into something else cannot be reinterpreted.
  const auto isForeign = [&](Value* operand) {
    return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) &&
           !pointers.contains(dyn_cast<Instruction>(operand));
  };
  const auto mixes = [&](Instruction* user) { return any_of(user->operands(), isForeign); };
  escapes |= any_of(pointers, mixes) || any_of(comparisons, mixes);
}

uint64_t bytesOf(const AllocaInst& array) {
  return array.getAllocationSize(array.getDataLayout()).value_or(TypeSize::getZero());
}

SmallVector<AllocaInst*> arraysOf(Function& kernel) {
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto* array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
  }
  return arrays;
}

}  // namespace poclstatic
