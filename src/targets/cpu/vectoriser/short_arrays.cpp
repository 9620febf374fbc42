#include "targets/cpu/vectoriser/short_arrays.hpp"

#include "compiler/array_uses.hpp"
#include "compiler/element_access.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/shapes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

void unrollShortArrays(Function& kernel, unsigned axes) {
  const auto arrays = arraysOf(kernel);
  if (arrays.empty()) return;
  normaliseControlFlow(kernel);
  const BlockOrder order(kernel);
  const GroupShapes shapes(order, axes);
  // In a loop, an index that varies only through what such arrays hold, as a search's depth does, is better
  // left.
  const GroupShapes shapesInLoops(order, axes, Along::Lanes);
  std::vector<ElementAccess> accesses;
  for (AllocaInst* array : arrays) {
    const ArrayUses uses(*array);
    for (Instruction* access : uses.accesses) {
      const auto element = uses.escapes ? std::nullopt : ElementAccess::of(*access, *array);
      const GroupShapes& judge = order.loops().getLoopFor(access->getParent()) ? shapesInLoops : shapes;
      if (element && judge.varies(getLoadStorePointerOperand(access))) accesses.push_back(*element);
    }
  }
  for (ElementAccess& access : accesses) access.unroll();
  if (accesses.empty()) return;
  tidyRegion(kernel);
  tidyFunction(kernel);
}

}  // namespace poclstatic::cpu
