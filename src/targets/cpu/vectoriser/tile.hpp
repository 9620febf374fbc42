#pragma once

#include <cstdint>

namespace poclstatic::cpu {

/// The work-items that run together: `registers` vectors of `width` along one axis, in `rows` copies
/// along another. At width 1 there are no vectors, and the rows interleave scalar work-items.
struct Tile {
  unsigned laneAxis = 0;
  unsigned width = 1;
  unsigned registers = 1;
  unsigned rowAxis = 1;
  unsigned rows = 1;

  unsigned lanes() const { return width * registers; }
  unsigned size() const { return lanes() * rows; }
  unsigned extent(unsigned axis) const {
    return (axis == laneAxis ? lanes() : 1) * (axis == rowAxis ? rows : 1);
  }
  /// One register of one row.
  Tile narrowest() const { return {laneAxis, width, 1, rowAxis, 1}; }
};

/// The most that a tile's addresses may span where their stride is only known to hold in 32 bits.
inline constexpr int64_t maxWrappedSpan = int64_t{1} << 28;
/// Objects up to this size leave room for that span within a signed 32-bit offset.
inline constexpr uint64_t smallObjectLimit = (uint64_t{1} << 31) - maxWrappedSpan;

/// What the vectoriser needs to know of an instruction set.
struct VectorUnit {
  unsigned registerBytes = 16;
  unsigned registerCount = 16;
  bool cheapMasks = false;
  bool fusedMultiplyAdd = false;

  /// Lanes of 32 bits.
  unsigned naturalWidth() const { return registerBytes / 4; }
};

}  // namespace poclstatic::cpu
