#include "targets/cpu/vectoriser/idle_barriers.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "targets/cpu/vectoriser/geometry.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Each barrier takes a walk and a comparison of pairs, so larger kernels keep all theirs.
constexpr size_t maxBarriers = 32;
constexpr size_t maxPairs = 4096;

bool touchesSharedMemory(const Instruction& instruction) {
  const Value* address = getLoadStorePointerOperand(&instruction);
  if (address) return !isa<AllocaInst>(getUnderlyingObject(address));
  return instruction.mayReadOrWriteMemory() && !instruction.isLifetimeStartOrEnd();
}

/// The shared accesses on one side of a barrier, up to the next barriers.
SmallVector<Instruction*> accessesBeside(Instruction& barrier, bool after) {
  SmallVector<Instruction*> accesses;
  SmallPtrSet<Instruction*, 32> seen;
  SmallVector<Instruction*> pending{&barrier};
  while (!pending.empty()) {
    Instruction* from = pending.pop_back_val();
    const auto reach = [&](Instruction* at) {
      if (isBarrier(*at) || !seen.insert(at).second) return;
      if (touchesSharedMemory(*at)) accesses.push_back(at);
      pending.push_back(at);
    };
    if (Instruction* next = after ? from->getNextNode() : from->getPrevNode()) {
      reach(next);
    } else if (after) {
      for (BasicBlock* block : successors(from)) reach(&block->front());
    } else {
      for (BasicBlock* block : predecessors(from->getParent())) reach(&block->back());
    }
  }
  return accesses;
}

}  // namespace

void removeIdleBarriers(Function& kernel, unsigned axes) {
  const auto barriers = barriersOf(kernel);
  if (barriers.empty() || barriers.size() > maxBarriers) return;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  const Shapes shapes(order, 0, Along::Group);

  // An address that never changes, and that differs from every other work-item's by more than is accessed.
  const auto isOwnElement = [&](const Instruction* access) {
    const auto* address = cast<Instruction>(getLoadStorePointerOperand(access));
    const int64_t size =
        static_cast<int64_t>(kernel.getDataLayout().getTypeStoreSize(getLoadStoreType(access)));
    return axes == 1 && !order.loops().getLoopFor(address->getParent()) && shapes[address].isExact() &&
           shapes[address].stride >= size && shapes[address].stride <= INT32_MAX;
  };
  const auto conflicts = [&](const Instruction* before, const Instruction* after) {
    // Through these a work-item can speak for its whole group to another group, or to the host.
    if (synchronises(*before) || synchronises(*after)) return true;
    if (!before->mayWriteToMemory() && !after->mayWriteToMemory()) return false;
    if (!objectOf(*before).empty() && !objectOf(*after).empty() && objectOf(*before) != objectOf(*after))
      return false;
    const Value* address = getLoadStorePointerOperand(before);
    return !isa_and_nonnull<Instruction>(address) || address != getLoadStorePointerOperand(after) ||
           !isOwnElement(before) || !isOwnElement(after);
  };
  for (Instruction* barrier : barriers) {
    const auto before = accessesBeside(*barrier, false);
    const auto after = accessesBeside(*barrier, true);
    const auto conflictsWithLater = [&](const Instruction* earlier) {
      return any_of(after, [&](const Instruction* later) { return conflicts(earlier, later); });
    };
    if (before.size() * after.size() <= maxPairs && none_of(before, conflictsWithLater))
      barrier->eraseFromParent();
  }
}

}  // namespace poclstatic::cpu
