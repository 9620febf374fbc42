#include "targets/gpu/grid.hpp"

#include <algorithm>
#include <bit>

namespace poclstatic::gpu {
namespace {

/// The most threads that any GPU runs in step.
constexpr size_t warpSize = 32;
constexpr size_t maxDepth = 64;

/// Whole warps if possible.
size_t largestDivisor(size_t extent, size_t limit) {
  size_t size = std::min(extent, limit);
  const size_t step = extent % warpSize == 0 && size >= warpSize ? warpSize : 1;
  size -= size % step;
  while (extent % size != 0) size -= step;
  return size;
}

}  // namespace

Size3 chooseBlock(const Size3& range, unsigned computeUnits, bool mustDivide, size_t most) {
  const size_t rows = range[1] * range[2];
  size_t budget =
      std::min(most, std::max(warpSize, std::bit_floor(range[0] * rows / (2 * size_t{computeUnits}))));
  // A row of a block is one warp, unless there are too few rows to fill the block that way.
  const Size3 limit{std::max(warpSize, std::bit_floor(budget / rows)), budget, maxDepth};
  Size3 block{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t room = std::min(budget, limit[axis]);
    block[axis] = mustDivide ? largestDivisor(range[axis], room) : std::min(range[axis], room);
    budget /= block[axis];
  }
  return block;
}

}  // namespace poclstatic::gpu
