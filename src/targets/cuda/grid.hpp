// How a range becomes grids of blocks.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "runtime/device.hpp"

namespace poclstatic::cuda {

/// A shape that keeps the device busy. It may overhang the range unless it must divide it.
Size3 chooseBlock(const Size3& range, unsigned computeUnits, bool mustDivide);

struct Grid {
  Size3 firstGroup;
  Size3 blocks;
  Size3 threads;
};

/// Covers a range with grids that are within CUDA's limits. Short groups at the far edges get grids of their
/// own, unless blocks may overhang.
void forEachGrid(const Size3& range, const Size3& block, bool mayOverhang,
                 llvm::function_ref<void(const Grid&)> visit);

}  // namespace poclstatic::cuda
