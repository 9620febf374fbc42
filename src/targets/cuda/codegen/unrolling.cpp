// A thread runs in order, so it hides latency only with the independent work that it is given.
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "targets/cuda/codegen/evolution.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

// In instructions.
constexpr uint64_t maxUnrolledSize = 1200;
constexpr uint64_t partlyUnrolledSize = 240;

/// Returns the size that the loop will have.
uint64_t planUnrolling(Loop& loop, ScalarEvolution& evolution, Unrolling kind) {
  uint64_t size = 0;
  bool hasCalls = false;
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(loop, [&](const Loop* inner) { return inner->contains(block); })) continue;
    size += block->size();
    hasCalls |= any_of(*block, [](const Instruction& instruction) {
      return isa<CallInst>(instruction) && instruction.mayReadOrWriteMemory();
    });
  }
  for (Loop* inner : loop) size += planUnrolling(*inner, evolution, kind);
  if (hasUnrollTransformation(&loop) != TM_Unspecified || findOptionMDForLoop(&loop, "llvm.loop.unroll.full"))
    return size;

  const uint64_t rounds = evolution.getSmallConstantTripCount(&loop);
  uint64_t count = rounds;
  if (rounds == 0 || rounds * size > maxUnrolledSize) {
    const bool isCounted = kind == Unrolling::Any && loop.isInnermost() && !hasCalls &&
                           evolution.hasLoopInvariantBackedgeTakenCount(&loop);
    // Without branches or a remainder, all of the copies' loads can be in flight at once.
    const uint64_t factor = rounds != 0 && loop.getNumBlocks() == 1 ? 2 : 1;
    count = isCounted ? std::min<uint64_t>(bit_floor(factor * partlyUnrolledSize / size), factor * factor * 8)
                      : 0;
  }
  if (count < 2) return size;
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", count);
  return size * count;
}

}  // namespace

void planUnrolling(Function& function, Unrolling kind) {
  Evolution evolution(function);
  for (Loop* loop : evolution.loops) planUnrolling(*loop, evolution.values, kind);
}

void forbidUnrolling(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder()) loop->setLoopAlreadyUnrolled();
}

}  // namespace poclstatic::cuda
