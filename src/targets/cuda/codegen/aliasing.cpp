#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

bool isOnlyRead(const Value& pointer) {
  SetVector<const Value*> derived;
  derived.insert(&pointer);
  for (size_t next = 0; next < derived.size(); ++next) {
    for (const Use& use : derived[next]->uses()) {
      const User* user = use.getUser();
      const auto* load = dyn_cast<LoadInst>(user);
      const bool reads = (load && load->isSimple()) || (isa<MemCpyInst>(user) && use.getOperandNo() == 1);
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        derived.insert(user);
      } else if (!reads && !isa<ICmpInst>(user)) {
        return false;
      }
    }
  }
  return true;
}

bool synchronises(const Instruction& instruction) {
  return isSignal(instruction) || isa<FenceInst>(instruction) || meetsOtherThreads(instruction);
}

}  // namespace

const Argument* parameterReadBy(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  return load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
}

void markUnaliased(Function& entry, const Facts& facts) {
  // To LLVM a barrier cannot change such a buffer, although other work-items do.
  const bool communicates = any_of(*entry.getParent(), [](const Function& function) {
    return any_of(instructions(function), synchronises);
  });
  for (Argument& parameter : entry.args()) {
    const unsigned index = parameter.getArgNo();
    if (index >= 64 || (facts.unaliased >> index & 1) == 0) continue;
    const bool onlyRead = isOnlyRead(parameter);
    if (onlyRead) parameter.addAttr(Attribute::ReadOnly);
    if (onlyRead || !communicates) parameter.addAttr(Attribute::NoAlias);
  }
}

}  // namespace poclstatic::cuda
