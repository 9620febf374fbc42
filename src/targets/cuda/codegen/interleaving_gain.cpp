#include <llvm/IR/InstIterator.h>

#include "targets/cuda/codegen/evolution.hpp"
#include "targets/cuda/codegen/interleave.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// That of starting a thread. Costs are in simple instructions.
constexpr double threadCost = 20;
/// Of an item's time, this much must go to what it has in common with the others.
constexpr double worthwhileShare = 0.3;
constexpr size_t maxCarriedWords = 12;

double costOf(const Instruction& instruction, const Variation& variation) {
  if (isa<PHINode, CastInst, GetElementPtrInst>(instruction)) return 0;
  if (meetsOtherThreads(instruction)) return 8;
  // In a fork each item waits for its own load.
  const bool waits = isa<LoadInst>(instruction) && getLoadStoreAddressSpace(&instruction) == globalSpace &&
                     variation.isApart(instruction.getParent());
  if (waits ||
      (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !isBoundsCheck(instruction)))
    return 64;
  return isa<LoadInst, StoreInst>(instruction) ? 4 : 1;
}

/// The registers that each item fills while a loop runs.
size_t carriedWords(const Loop& loop, const Variation& variation) {
  SmallPtrSet<const Value*, 16> carried(from_range, make_pointer_range(loop.getHeader()->phis()));
  // Addresses mostly differ by constants, which cost none.
  const auto isHeld = [&](const Value* value) {
    return loop.isLoopInvariant(value) && !value->getType()->isPointerTy();
  };
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->end()))
      carried.insert_range(make_filter_range(instruction.operand_values(), isHeld));
  }
  const DataLayout& layout = loop.getHeader()->getDataLayout();
  size_t words = 0;
  for (const Value* value : carried)
    words +=
        variation.varies(value) ? divideCeil(layout.getTypeStoreSize(value->getType()), sizeof(uint32_t)) : 0;
  return words;
}

}  // namespace

bool interleavingPays(Function& item, const Variation& variation) {
  const LoopInfo loops{DominatorTree(item)};
  double common = threadCost;
  double all = threadCost;
  for (const Instruction& instruction : instructions(item)) {
    const double time = costOf(instruction, variation) * weightOf(instruction, loops);
    all += time;
    if (!variation.varies(&instruction)) common += time;
  }
  size_t words = 0;
  for (const Loop* loop : loops.getLoopsInPreorder()) words = std::max(words, carriedWords(*loop, variation));
  return common >= worthwhileShare * all && words <= maxCarriedWords;
}

}  // namespace poclstatic::cuda
