// How a range becomes grids of blocks.
#pragma once

#include <algorithm>

#include "runtime/arithmetic.hpp"
#include "runtime/device.hpp"

namespace poclstatic::gpu {

/// The most threads in a block whose shape is ours to choose.
inline constexpr size_t usualBlockSize = 256;
inline constexpr size_t localAlignment = 128;

/// What generated code is told of its launch. A range may take several grids.
struct GridParameters {
  Size3 firstGroup;
  Size3 globalSize;
  Size3 offset;
  Size3 groupCount;
  Size3 enqueuedLocalSize;
  uint64_t dimensions;
  uint64_t programData;
  uint64_t printfBuffer;
  uint64_t scratchOffset;
};

inline size_t volume(const Size3& size) { return size[0] * size[1] * size[2]; }

/// The bytes of local memory that the collectives of such a group need.
inline size_t scratchSize(size_t workItems) { return 8 * workItems + 1024; }

/// A shape that keeps the device busy. It may overhang the range unless it must divide it.
Size3 chooseBlock(const Size3& range, unsigned computeUnits, bool mustDivide, size_t most = usualBlockSize);

struct Grid {
  Size3 firstGroup;
  Size3 blocks;
  Size3 threads;
};

/// Covers a range with grids of at most `maxBlocks`. Short groups at the far edges get grids of their own,
/// unless blocks may overhang.
struct Cover {
  Size3 range;
  Size3 block;
  Size3 maxBlocks;
  bool mayOverhang = false;

  void forEachGrid(const auto& visit, Grid grid = {}, size_t axis = 0) const {
    if (axis == 3) return visit(grid);
    const size_t whole = mayOverhang ? divideRoundingUp(range[axis], block[axis]) : range[axis] / block[axis];
    grid.threads[axis] = block[axis];
    for (; grid.firstGroup[axis] < whole; grid.firstGroup[axis] += grid.blocks[axis]) {
      grid.blocks[axis] = std::min(whole - grid.firstGroup[axis], maxBlocks[axis]);
      forEachGrid(visit, grid, axis + 1);
    }
    grid.blocks[axis] = 1;
    grid.threads[axis] = range[axis] % block[axis];
    if (!mayOverhang && grid.threads[axis] != 0) forEachGrid(visit, grid, axis + 1);
  }
};

}  // namespace poclstatic::gpu
