#include "targets/cpu/codegen/tallies.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "targets/cpu/codegen/memory_objects.hpp"
#include "targets/cpu/vectoriser/geometry.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

bool counts(const Instruction& instruction) {
  const auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
  return atomic && atomic->use_empty() && atomic->getOrdering() == AtomicOrdering::Monotonic &&
         (atomic->getOperation() == AtomicRMWInst::Add || atomic->getOperation() == AtomicRMWInst::Sub);
}

/// Others could learn from it how far this work-item has come.
bool signals(const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return true;
  if (!synchronises(instruction)) return false;
  const Value* address = addressOf(instruction);
  return !counts(instruction) && !(address && isInLocalMemory(address));
}

void redirect(AtomicRMWInst& atomic, const Tally& tally) {
  IRBuilder<> builder(&atomic);
  Value* address = atomic.getPointerOperand();
  Value* buffer = callPrimitive(builder, Primitive::Argument, tally.argument, builder.getPtrTy(globalSpace));
  Value* offset = builder.CreateSub(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                                    builder.CreatePtrToInt(buffer, builder.getInt64Ty()));
  Instruction* near = nullptr;
  Instruction* far = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(offset, builder.getInt64(Tally::bytes)),
                                atomic.getIterator(), &near, &far);
  builder.SetInsertPoint(near);
  Instruction* local = atomic.clone();
  local->setOperand(0, builder.CreateInBoundsPtrAdd(callPrimitive(builder, Primitive::LocalVariable,
                                                                  tally.place, builder.getPtrTy(localSpace)),
                                                    offset));
  setObject(*builder.Insert(local), "local" + Twine(tally.place));
  atomic.moveBefore(far->getIterator());
}

}  // namespace

std::vector<Tally> keepTallies(Function& body, uint64_t& localVariableBytes) {
  std::vector<Tally> tallies;
  if (none_of(instructions(body), counts) || any_of(instructions(body), signals)) return tallies;
  for (const auto& [argument, accesses] : accessesByUnaliasedArgument(body)) {
    Type* type = accesses.front()->getType();
    if (!all_of(accesses, [&](Instruction* access) { return counts(*access) && access->getType() == type; }))
      continue;
    if (!type->isIntegerTy(32) && !type->isIntegerTy(64)) continue;
    const Tally& tally = tallies.emplace_back(Tally{argument, type->isIntegerTy(64), localVariableBytes});
    localVariableBytes += Tally::bytes;
    for (Instruction* access : accesses) redirect(cast<AtomicRMWInst>(*access), tally);
  }
  return tallies;
}

}  // namespace poclstatic::cpu
