#pragma once

#include "targets/cpu/vectoriser/widen.hpp"

namespace poclstatic::cpu {

/// Where a work-item touches adjacent elements but its neighbours' lie elsewhere, as in an array of
/// structs, makes the accesses one vector access. That is widened as a transposition, not as gathers.
void mergeAccesses(llvm::Function& region, const Tile& tile, const MemoryTraits& memory);

/// Marks for unrolling each loop that walks along such elements, which gives mergeAccesses its runs.
bool requestRowUnrolling(llvm::Function& region, const Tile& tile, const MemoryTraits& memory);

}  // namespace poclstatic::cpu
