#include "compiler/array_uses.hpp"
#include "compiler/element_access.hpp"
#include "targets/cuda/codegen/evolution.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// An access to memory costs about as much as choosing among this many registers.
constexpr double elementsPerAccess = 6;
constexpr uint64_t maxNegligibleBytes = 64;

bool isAtFixedPlace(Instruction& access, const ArrayUses& uses, const AllocaInst& array) {
  const auto* block = dyn_cast<MemIntrinsic>(&access);
  return (!block || isa<Constant>(block->getLength())) &&
         all_of(access.operand_values(), [&](Value* operand) {
           return !uses.pointers.contains(dyn_cast<Instruction>(operand)) ||
                  operand->stripInBoundsConstantOffsets() == &array;
         });
}

/// Empty unless the whole array can then live in registers, and that is cheaper.
std::vector<ElementAccess> accessesToUnroll(AllocaInst& array, const LoopInfo& loops) {
  const ArrayUses uses(array);
  std::vector<ElementAccess> chosen;
  double saving = 0;
  for (Instruction* access : uses.accesses) {
    saving += elementsPerAccess * weightOf(*access, loops);
    if (isAtFixedPlace(*access, uses, array)) continue;
    const std::optional<ElementAccess> element = ElementAccess::of(*access, array);
    if (!element) return {};
    saving -= static_cast<double>(element->arrayLength()) * weightOf(*access, loops);
    chosen.push_back(*element);
  }
  if (uses.escapes || saving < 0) return {};
  return chosen;
}

}  // namespace

bool loopsOverArrays(Function& function) {
  uint64_t bytes = 0;
  for (const AllocaInst* array : arraysOf(function)) bytes += bytesOf(*array);
  return bytes > maxNegligibleBytes && hasLoops(function);
}

bool unrollShortArrays(Function& function) {
  const LoopInfo loops{DominatorTree(function)};
  std::vector<ElementAccess> accesses;
  for (AllocaInst* array : arraysOf(function)) append_range(accesses, accessesToUnroll(*array, loops));
  for (ElementAccess& access : accesses) access.unroll();
  return !accesses.empty();
}

}  // namespace poclstatic::cuda
