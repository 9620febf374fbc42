// A thread whose work-items are neighbours can load and store for all of them at once. If it does not, its
// warp's accesses no longer coalesce, so this errs towards no.
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

#include "targets/cuda/codegen/evolution.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// Four of these make the widest access.
constexpr uint64_t maxBytesPerItem = 4;

bool onlyReturns(const BasicBlock* block) { return isa<ReturnInst>(block->front()); }

/// Accesses merge only within a block.
bool isStraight(const Function& function, bool mayReturnEarly) {
  return all_of(instructions(function), [&](const Instruction& instruction) {
    if (const auto* call = dyn_cast<CallInst>(&instruction))
      return call->getCalledFunction() && isStraight(*call->getCalledFunction(), false);
    return !instruction.isTerminator() || instruction.getNumSuccessors() < 2 ||
           (mayReturnEarly && any_of(successors(&instruction), onlyReturns));
  });
}

}  // namespace

bool mergesWithNeighbours(Function& entry) {
  if (!isStraight(entry, true)) return false;
  Evolution evolution(entry);
  ScalarEvolution& values = evolution.values;
  const auto at = [&](const SCEV* address, uint64_t position) {
    ValueToSCEVMapTy positions;
    for (const User* call : entry.getParent()->getFunction(positionName)->users())
      positions[call] = values.getConstant(call->getType(), position);
    return SCEVParameterRewriter::rewrite(address, values, positions);
  };
  const auto distance = [&](const SCEV* to, const SCEV* from) {
    const auto* bytes = dyn_cast<SCEVConstant>(values.getMinusSCEV(to, from));
    return bytes ? bytes->getAPInt().getZExtValue() : UINT64_MAX;
  };

  bool merges = false;
  for (Instruction& access : instructions(entry)) {
    Value* pointer = getLoadStorePointerOperand(&access);
    if (!pointer) continue;
    const SCEV* address = values.getSCEV(pointer);
    const SCEV* first = at(address, 0);
    if (first == address) continue;
    const SCEV* base = values.getPointerBase(address);
    const auto* buffer =
        isa<SCEVUnknown>(base) ? dyn_cast<Argument>(cast<SCEVUnknown>(base)->getValue()) : nullptr;
    const uint64_t stride = distance(at(address, 1), first);
    if (!buffer || !buffer->hasNoAliasAttr() || stride > maxBytesPerItem || distance(first, base) >= stride)
      return false;
    merges = true;
  }
  return merges;
}

}  // namespace poclstatic::cuda
