#pragma once

#include <optional>

#include "targets/cpu/vectoriser/geometry.hpp"
#include "targets/cpu/vectoriser/widen.hpp"

namespace poclstatic::cpu {

/// Parts of a plan that build options have fixed.
struct ForcedPlan {
  std::optional<unsigned> width;
  std::optional<unsigned> registers;
  std::optional<unsigned> rows;
  std::optional<unsigned> laneAxis;
};

struct PlanRequest {
  Geometry geometry;
  Size3 typicalExtent{};  // of the items that the driver walks at a time
  MemoryTraits memory;
  ForcedPlan forced;
  bool tuned = false;
  bool keepsVectors = false;  // the source's, so the width is 1
  bool mayWait = false;       // for other work-items, so they run in the order of their ids
  bool hasSubGroups = false;  // then a tile is one of them
  uint64_t tileBytesPerItem = 0;
};

/// A region in the form that suits one tile.
struct Version {
  llvm::Function* body = nullptr;
  Tile tile;

  explicit operator bool() const { return body != nullptr; }
};

/// The fast version runs whole tiles, and may abandon one. The careful version runs the rest, a vector
/// at a time and masked. At least one exists.
struct Plan {
  Version fast;
  Version careful;
  bool rowsShareLoads = false;
  /// One work-item runs a loop alone, so the loop itself may be worth vectorising.
  bool hasScalarLoops = false;

  const Tile& tile() const { return fast ? fast.tile : careful.tile; }
};

/// Decides what must be the same in all regions: the order of the axes, `keepsVectors` and `mayWait`.
void planKernel(llvm::Function& kernel, PlanRequest& request);

Plan planRegion(llvm::Function& region, const PlanRequest& request);

}  // namespace poclstatic::cpu
