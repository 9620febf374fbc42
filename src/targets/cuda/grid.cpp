#include "targets/cuda/grid.hpp"

#include <algorithm>
#include <bit>

#include "runtime/arithmetic.hpp"
#include "targets/cuda/codegen/variant.hpp"
#include "targets/cuda/properties.hpp"

namespace poclstatic::cuda {
namespace {

constexpr Size3 maxBlocks{INT32_MAX, UINT16_MAX, UINT16_MAX};

/// Whole warps if possible.
size_t largestDivisor(size_t extent, size_t limit) {
  size_t size = std::min(extent, limit);
  const size_t step = extent % warpSize == 0 && size >= warpSize ? warpSize : 1;
  size -= size % step;
  while (extent % size != 0) size -= step;
  return size;
}

struct Cover {
  const Size3& range;
  const Size3& block;
  bool mayOverhang;
  llvm::function_ref<void(const Grid&)> visit;
  Grid grid{};

  void along(size_t axis) {
    if (axis == 3) return visit(grid);
    const size_t whole = mayOverhang ? divideRoundingUp(range[axis], block[axis]) : range[axis] / block[axis];
    grid.threads[axis] = block[axis];
    for (grid.firstGroup[axis] = 0; grid.firstGroup[axis] < whole;
         grid.firstGroup[axis] += grid.blocks[axis]) {
      grid.blocks[axis] = std::min(whole - grid.firstGroup[axis], maxBlocks[axis]);
      along(axis + 1);
    }
    grid.blocks[axis] = 1;
    grid.threads[axis] = range[axis] % block[axis];
    if (!mayOverhang && grid.threads[axis] != 0) along(axis + 1);
  }
};

}  // namespace

Size3 chooseBlock(const Size3& range, unsigned computeUnits, bool mustDivide) {
  const size_t rows = range[1] * range[2];
  size_t budget =
      std::clamp(std::bit_floor(range[0] * rows / (2 * size_t{computeUnits})), warpSize, ungroupedBlockSize);
  // A row of a block is one warp, unless there are too few rows to fill the block that way.
  const Size3 limit{std::max(warpSize, std::bit_floor(budget / rows)), budget, maxBlockDepth};
  Size3 block{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t most = std::min(budget, limit[axis]);
    block[axis] = mustDivide ? largestDivisor(range[axis], most) : std::min(range[axis], most);
    budget /= block[axis];
  }
  return block;
}

void forEachGrid(const Size3& range, const Size3& block, bool mayOverhang,
                 llvm::function_ref<void(const Grid&)> visit) {
  Cover{range, block, mayOverhang, visit}.along(0);
}

}  // namespace poclstatic::cuda
