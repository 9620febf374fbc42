#include "targets/cpu/vectoriser/extra_barriers.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/linear_address.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr size_t maxCopies = 3;

bool hasBarrier(const BasicBlock* block) { return any_of(*block, isBarrier); }

DenseSet<const BasicBlock*> blocksBeforeBarriers(ArrayRef<Instruction*> barriers) {
  df_iterator_default_set<const BasicBlock*> seen;
  DenseSet<const BasicBlock*> blocks;
  for (const Instruction* barrier : barriers)
    blocks.insert_range(inverse_depth_first_ext(barrier->getParent(), seen));
  return blocks;
}

}  // namespace

void addBarriersAtJoins(Function& kernel, unsigned axes) {
  if (barriersOf(kernel).size() < 2 * maxCopies) return;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  const GroupShapes shapes(order, axes);
  const auto early = blocksBeforeBarriers(barriersOf(kernel));
  const auto isEarly = [&](const BasicBlock* block) { return early.contains(block); };
  // Work-items that can meet no further barrier are out of the way.
  const Schedule remaining(order, [&](const Value* branch) {
    return shapes.varies(branch) && all_of(successors(cast<Instruction>(branch)), isEarly);
  });
  // Once only some of the others meet a barrier, the rest would be waiting at an added one meanwhile.
  const auto parts = [&](const BasicBlock* block) {
    return hasBarrier(block) && !remaining[order.positionOf(block)].complete;
  };
  const bool someLeave = any_of(order.blocks(), [&](const BasicBlock* block) {
    return hasBarrier(block) && !shapes.allPass(order.positionOf(block));
  });
  const auto gathersAll = [&](const BasicBlock* block) {
    const unsigned position = order.positionOf(block);
    return isEarly(block) ? remaining[position].complete : !someLeave && shapes.allPass(position);
  };
  // The blocks whose barriers can be the last before the end of each block.
  DenseMap<const BasicBlock*, SmallSetVector<const BasicBlock*, maxCopies + 1>> sources;
  for (BasicBlock* block : order.blocks()) {
    const Loop* loop = order.loops().getLoopFor(block);
    const bool startsLoop = loop && loop->getHeader() == block;
    if (parts(block) || (startsLoop && any_of(loop->blocks(), parts))) return;
    SmallSetVector<const BasicBlock*, maxCopies + 1> reaching;
    for (const BasicBlock* before : predecessors(block)) {
      for (const BasicBlock* source : sources.lookup(before)) {
        if (reaching.size() <= maxCopies) reaching.insert(source);
      }
    }
    if (reaching.size() > maxCopies && !startsLoop && gathersAll(block)) {
      IRBuilder<> builder(block, block->getFirstNonPHIIt());
      callPrimitive(builder, Primitive::Barrier, 0, builder.getVoidTy());
    }
    // A loop that is left from its header brings its own barriers there, along the edge not yet seen.
    if (startsLoop && loop->isLoopExiting(block) && any_of(loop->blocks(), hasBarrier))
      reaching.insert(block);
    if (block->isEntryBlock() || hasBarrier(block)) {
      reaching.clear();
      reaching.insert(block);
    }
    sources[block] = reaching;
  }
}

BasicBlock* findLeapingLoop(Function& kernel, const PlanRequest& request) {
  if (request.hasSubGroups || request.keepsVectors || request.mayWait) return nullptr;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  if (order.loops().empty()) return nullptr;
  const Shapes shapes(order, 0, Along::Group);
  for (const Loop* loop : order.loops()) {
    // Where the lanes leave together, a wide tile and the processor's own prefetching do as well.
    if (!loop->isInnermost() || shapes.schedule()[order.positionOf(loop->getHeader())].inherits) continue;
    bool leaps = false;
    bool suits = true;
    for (const BasicBlock* block : loop->blocks()) {
      for (const Instruction& access : *block) {
        const Value* address = getLoadStorePointerOperand(&access);
        const unsigned space = address ? address->getType()->getPointerAddressSpace() : globalSpace;
        suits &=
            !isBarrier(access) && space != privateSpace && (space != localSpace || isa<LoadInst>(access));
        if (!address || space != globalSpace) continue;
        const Access::Pattern pattern = Access(access, shapes[address]).pattern;
        leaps |= pattern != Access::Pattern::Uniform && pattern < Access::Pattern::Strided &&
                 LinearAddress(access, request.memory).leapsIn(*loop);
      }
    }
    if (leaps && suits) return loop->getHeader();
  }
  return nullptr;
}

void runBreadthFirst(BasicBlock& header, Geometry& geometry) {
  IRBuilder<> builder(&header, header.getFirstNonPHIIt());
  callPrimitive(builder, Primitive::Barrier, pauseIndex, builder.getVoidTy());
  if (geometry.walk != Geometry::Walk::Range) return;
  geometry.walk = Geometry::Walk::Blocks;
  SmallVector<CallInst*> items;
  for (Instruction& instruction : instructions(*header.getParent())) {
    if (isPrimitive(&instruction, Primitive::Item)) items.push_back(cast<CallInst>(&instruction));
  }
  for (CallInst* item : items) {
    builder.SetInsertPoint(item);
    item->replaceAllUsesWith(geometry.blockItem(builder, primitiveOf(item).value_or(PrimitiveCall{}).index));
    item->eraseFromParent();
  }
}

}  // namespace poclstatic::cpu
