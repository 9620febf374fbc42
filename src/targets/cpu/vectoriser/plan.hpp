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
  bool mayWait = false;       // for other work-items, so no two run together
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

/// An atomic or volatile access that a loop's end depends on, or null. In lockstep, a work-item that spins
/// would keep the one that it waits for from running.
const llvm::Instruction* findAwaitedAccess(const BlockOrder& order);

/// Decides what must be the same in all regions: `keepsVectors` and `mayWait`.
void planKernel(llvm::Function& kernel, PlanRequest& request);

Plan planRegion(llvm::Function& region, const PlanRequest& request);

}  // namespace poclstatic::cpu
