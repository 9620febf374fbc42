#include "targets/cpu/vectoriser/extra_barriers.hpp"

#include <llvm/IR/InstIterator.h>

#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

constexpr int maxCopies = 3;

bool isBarrier(const Instruction& instruction) { return isPrimitive(&instruction, Primitive::Barrier); }

}  // namespace

void addBarriersAtJoins(Function& kernel, unsigned axes) {
  if (count_if(instructions(kernel), isBarrier) < 2 * maxCopies) return;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  const GroupShapes shapes(order, axes);
  // The blocks whose barriers can be the last before the end of each block.
  DenseMap<const BasicBlock*, SmallSetVector<const BasicBlock*, maxCopies + 1>> sources;
  for (BasicBlock* block : order.blocks()) {
    SmallSetVector<const BasicBlock*, maxCopies + 1> reaching;
    for (const BasicBlock* before : predecessors(block)) {
      for (const BasicBlock* source : sources.lookup(before)) {
        if (reaching.size() <= maxCopies) reaching.insert(source);
      }
    }
    if (reaching.size() > maxCopies && !order.loops().isLoopHeader(block) &&
        shapes.allPass(order.positionOf(block))) {
      IRBuilder<> builder(block, block->getFirstNonPHIIt());
      callPrimitive(builder, Primitive::Barrier, 0, builder.getVoidTy());
    }
    if (block->isEntryBlock() || any_of(*block, isBarrier)) {
      reaching.clear();
      reaching.insert(block);
    }
    sources[block] = reaching;
  }
}

}  // namespace poclstatic::cpu
