#pragma once

#include "targets/cpu/vectoriser/plan.hpp"

namespace poclstatic::cpu {

/// Marks the loads and stores of a region for the widener and for the passes after it.
void hintAccesses(llvm::Function& region, const Tile& tile, const VectorUnit& unit);

}  // namespace poclstatic::cpu
