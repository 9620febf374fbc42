#include "targets/cpu/vectoriser/plan.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "targets/cpu/vectoriser/access.hpp"
#include "targets/cpu/vectoriser/access_hints.hpp"
#include "targets/cpu/vectoriser/cost.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/merge_accesses.hpp"
#include "targets/cpu/vectoriser/pressure.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/speculate.hpp"
#include "targets/cpu/vectoriser/waiting.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Copies multiply the time to build, so a tile's vector operations stay within about this many.
constexpr unsigned operationBudget = 800;
constexpr uint64_t tileMemoryBudget = uint64_t{32} << 10;
constexpr unsigned maxScalarRows = 8;
constexpr unsigned valuesWithSpills = 96;
constexpr unsigned divergentRegisters = 4;
/// Lanes lie along another axis than the first if they cost less than this share there.
constexpr double turningMargin = 0.8;

Tile vectorAlong(unsigned axis, const PlanRequest& request) {
  const size_t known = request.geometry.knownExtent(axis);
  const size_t extent = known != 0 ? known : request.tuned ? request.typicalExtent[axis] : SIZE_MAX / 2;
  const auto width =
      static_cast<unsigned>(std::min<uint64_t>(request.memory.unit.naturalWidth(), PowerOf2Ceil(extent)));
  return {axis, request.forced.width.value_or(width), 1, axis == 0 ? 1U : 0U, 1};
}

/// The cycles for a work-item, counting the lanes that a short row leaves empty.
Cost costAlong(const BlockOrder& order, const Tile& tile, const PlanRequest& request) {
  Cost cost = estimateCost(order, tile, request.memory.unit);
  const size_t extent = request.typicalExtent[tile.laneAxis];
  if (request.tuned)
    cost.wide *= static_cast<double>(alignTo(extent, tile.width)) / static_cast<double>(extent);
  return cost;
}

std::pair<Tile, Cost> bestVector(const BlockOrder& order, const PlanRequest& request) {
  // What crosses a barrier can only be found along y if the rows' length is known.
  const Geometry& geometry = request.geometry;
  const bool mayTurn =
      geometry.axes() > 1 && (geometry.walk == Geometry::Walk::Range || geometry.localSize[0] != 0);
  const Tile tile = vectorAlong(mayTurn ? request.forced.laneAxis.value_or(0) : 0, request);
  const Cost cost = costAlong(order, tile, request);
  if (!mayTurn || !request.tuned || request.forced.laneAxis || request.typicalExtent[1] == 1)
    return {tile, cost};
  const Tile turned = vectorAlong(1, request);
  const Cost turnedCost = costAlong(order, turned, request);
  return tile.width == 1 || turnedCost.wide < turningMargin * cost.wide ? std::pair(turned, turnedCost)
                                                                        : std::pair(tile, cost);
}

/// A tile spans the first two axes, so a range that is best walked along z has its axes reversed.
void chooseAxisOrder(Function& kernel, PlanRequest& request) {
  const bool isForced = request.forced.laneAxis == 2;
  if (isForced) request.forced.laneAxis = 0;
  if (!request.tuned || request.geometry.walk != Geometry::Walk::Range || request.geometry.dimensions != 3)
    return;
  if (!isForced) {
    if (request.forced.laneAxis || request.typicalExtent[2] == 1) return;
    const BlockOrder order(kernel);
    const auto [tile, cost] = bestVector(order, request);
    if (tile.width > 1 &&
        costAlong(order, vectorAlong(2, request), request).wide >= turningMargin * cost.wide)
      return;
  }
  lowerPrimitives(kernel, [&](PrimitiveCall primitive, CallInst&, IRBuilderBase& builder) {
    return primitive.kind == Primitive::Item ? request.geometry.item(builder, 2 - primitive.index) : nullptr;
  });
  std::ranges::reverse(request.typicalExtent);
  request.geometry.reversesAxes = true;
}

class RegionPlanner {
 public:
  RegionPlanner(Function& region, const PlanRequest& request) : region_(region), request_(request) {}

  Plan plan() {
    normaliseControlFlow(region_);
    const Tile narrow = chooseVector();
    Plan plan;
    plan.careful = {&region_, narrow};
    if (!request_.tuned || request_.mayWait) return plan;

    const Tile tile = request_.hasSubGroups ? narrow : chooseCopies(narrow, plan);
    plan.hasScalarLoops = tile.size() == 1 && !BlockOrder(region_).loops().empty();
    bool guessed = false;
    if (tile.size() > 1) {
      ValueToValueMapTy copies;
      plan.fast = {CloneFunction(&region_, copies), tile};
      guessed = speculate(*plan.fast.body, tile, request_.geometry) != 0;
      if (guessed) learnFrom(plan.fast, copies);
      refine(*plan.fast.body, tile);
      if (!testsPrecedeEffects(*plan.fast.body)) std::exchange(plan.fast, {}).body->eraseFromParent();
    }
    const auto divides = [&](unsigned axis) {
      return tile.extent(axis) == 1 || (request_.geometry.knownExtent(axis) != 0 &&
                                        request_.geometry.knownExtent(axis) % tile.extent(axis) == 0);
    };
    if (plan.fast && !guessed && divides(0) && divides(1)) {
      plan.careful = {};
    } else {
      refine(region_, narrow);
    }
    return plan;
  }

 private:
  void refine(Function& body, const Tile& tile) const {
    if (tile.width > 1 && !request_.hasSubGroups && requestRowUnrolling(body, tile, request_.memory)) {
      unrollRequestedLoops(body);
      normaliseControlFlow(body);
    }
    if (tile.width > 1) mergeAccesses(body, tile, request_.memory);
    tidyRegion(body);
    normaliseControlFlow(body);
    if (tile.width > 1) hintAccesses(body, tile, request_.memory.unit);
  }

  /// Calls `judge` with the region as it would run in a tile.
  template <class Judge>
  auto rehearse(const Tile& tile, bool refined, Judge judge) const {
    ValueToValueMapTy copies;
    Function* copy = CloneFunction(&region_, copies);
    const unsigned guesses = speculate(*copy, tile, request_.geometry);
    if (refined) refine(*copy, tile);
    const auto verdict = judge(BlockOrder(*copy), guesses);
    copy->eraseFromParent();
    return verdict;
  }

  Tile chooseVector() {
    const Tile scalar{0, 1, 1, 0, 1};
    if (request_.keepsVectors) return scalar;
    if (request_.hasSubGroups || !request_.tuned) return vectorAlong(0, request_);
    auto [tile, cost] = bestVector(BlockOrder(region_), request_);
    if (tile.width == 1) return scalar;
    if (request_.forced.width) return tile;
    if (cost.wide < cost.scalar) return fillRegisters(tile);
    mapsRows_ = cost.mapsRows;
    if (!mapsRows_)
      cost = rehearse(tile, true,
                      [&](const BlockOrder& order, unsigned) { return costAlong(order, tile, request_); });
    return cost.wide < cost.scalar ? fillRegisters(tile) : scalar;
  }

  /// Work on bytes and shorts has room for more lanes.
  Tile fillRegisters(Tile tile) const {
    constexpr double margin = 0.7;
    unsigned narrowest = sizeof(float);
    for (const Instruction& load : instructions(region_)) {
      if (isa<LoadInst>(load) && load.getType()->isIntegerTy())
        narrowest = std::min(narrowest, load.getType()->getIntegerBitWidth() / 8);
    }
    const size_t extent = request_.typicalExtent[tile.laneAxis];
    // What is left of a row runs masked, so that must be the lesser part.
    const size_t most = std::min<size_t>(request_.memory.unit.registerBytes / std::max(1U, narrowest),
                                         isPowerOf2_64(extent) ? extent : extent / 2);
    if (2 * size_t{tile.width} > most || request_.tileBytesPerItem != 0) return tile;
    Tile wider = tile;
    wider.width = llvm::bit_floor(most);
    return wideCost(wider) < margin * wideCost(tile) ? wider : tile;
  }

  double wideCost(const Tile& tile) const {
    return rehearse(tile, false,
                    [&](const BlockOrder& order, unsigned) { return costAlong(order, tile, request_).wide; });
  }

  /// Independent copies hide latency and share scalar work, until the registers run out.
  Tile chooseCopies(const Tile& narrow, Plan& plan) const {
    const Size3& extent = request_.typicalExtent;
    const bool hasRows = narrow.rowAxis < request_.geometry.axes() && extent[narrow.rowAxis] > 1;
    Tile tile = narrow;
    tile.rows = hasRows ? 2 : 1;
    bool guesses = false;
    const Pressure pressure = rehearse(tile, false, [&](const BlockOrder& order, unsigned count) {
      guesses = count != 0;
      return measurePressure(order, tile, request_.memory);
    });

    const unsigned registers = request_.memory.unit.registerCount;
    const bool isLong = pressure.hasLoop || pressure.waitsOnLatency;
    const unsigned budget = pressure.waitsOnLatency ? 6 * operationBudget : operationBudget;
    unsigned copies = isLong && !pressure.lanesDiverge ? 8 : 4;
    // A chain of dependent operations leaves time for spills.
    const unsigned fit = registers * 5 / 4 / pressure.liveRegisters;
    const unsigned spilling =
        pressure.waitsOnLatency ? std::min<unsigned>(4, valuesWithSpills / pressure.liveRegisters) : 0;
    copies = std::min({copies, std::max(fit, spilling), budget / std::max(1U, pressure.vectorOperations)});
    if (pressure.walksApart) copies = 1;
    // Wider values fill several registers already, and more lanes would wait longer for the slowest.
    if (pressure.lanesDiverge && pressure.hasLoop)
      copies = std::min(copies, std::max(1U, divergentRegisters / pressure.widestValue));
    if (request_.tileBytesPerItem != 0) {
      copies = std::min<uint64_t>(copies, tileMemoryBudget / (request_.tileBytesPerItem * tile.width));
    }
    copies = llvm::bit_floor(std::max(1U, copies));

    const auto fitting = [&](unsigned wanted, unsigned axis, unsigned unit) {
      // A group should divide evenly; a long range can afford a remainder.
      const size_t room = std::max<size_t>(1, extent[axis] / unit);
      unsigned count = llvm::bit_floor(std::min<size_t>(wanted, room));
      while (room % count != 0 && room < size_t{8} * count) count /= 2;
      return count;
    };
    if (narrow.width == 1) {
      const bool interleaves = isLong && !pressure.rowsDiverge && !request_.forced.width && !mapsRows_;
      tile.rows = interleaves ? fitting(std::min(copies, maxScalarRows), 0, 1) : 1;
    } else if (pressure.transposedSize != 0 && !pressure.rowsDiverge && !pressure.lanesDiverge &&
               !pressure.hasLoop) {
      // Each lane then moves a whole register of memory.
      const unsigned filling =
          std::min(narrow.width, request_.memory.unit.registerBytes / pressure.transposedSize);
      tile.rows =
          fitting(std::clamp(budget / std::max(1U, pressure.vectorOperations), 1U, filling), tile.rowAxis, 1);
    } else if (pressure.rowsOverlap && pressure.hasLoop && !pressure.rowsShareLoads &&
               !pressure.rowsDiverge) {
      tile.rows = fitting(copies, tile.rowAxis, 1);
    } else if (pressure.hasLoop && pressure.rowsShareLoads && !pressure.rowsDiverge && copies > 1) {
      // Shared loads need no register for each copy, so there is room for twice as many.
      tile.registers = pressure.sharesGathers ? 1 : fitting(copies / 2, tile.laneAxis, tile.width);
      tile.rows = fitting(std::min(8U, 2 * copies / tile.registers), tile.rowAxis, 1);
      plan.rowsShareLoads = true;
    } else {
      tile.registers = fitting(copies, tile.laneAxis, tile.width);
      tile.rows = hasRows && (isLong || pressure.rowsShareLoads) && !pressure.rowsDiverge
                      ? fitting(copies / tile.registers, tile.rowAxis, 1)
                      : 1;
    }
    if (guesses) keepGuesses(tile);
    if (narrow.width > 1) tile.registers = request_.forced.registers.value_or(tile.registers);
    if (tile.rowAxis < request_.geometry.axes()) tile.rows = request_.forced.rows.value_or(tile.rows);
    return tile;
  }

  /// A quotient or a guard that holds for one vector may not for several, and can be worth more than they.
  void keepGuesses(Tile& tile) const {
    constexpr double margin = 1.25;
    if (tile.registers == 1) return;
    Tile single = tile;
    single.registers = 1;
    const double least = wideCost(single);
    while (tile.registers > 1 && wideCost(tile) > margin * least) tile.registers /= 2;
  }

  /// What is contiguous in the interior is so in most vectors of a tile at the border too.
  void learnFrom(const Version& fast, ValueToValueMapTy& copies) const {
    const BlockOrder order(*fast.body);
    const TileShapes shapes(order, fast.tile.narrowest());
    for (Instruction& original : instructions(region_)) {
      if (!isa<LoadInst, StoreInst>(original)) continue;
      const auto* copy = cast<Instruction>(copies[&original]);
      const Access access(*copy, shapes.alongLanes(getLoadStorePointerOperand(copy)));
      if (access.pattern == Access::Pattern::Contiguous || access.period == access.components)
        markOftenContiguous(original);
    }
  }

  Function& region_;
  const PlanRequest& request_;
  bool mapsRows_ = false;
};

}  // namespace

void planKernel(Function& kernel, PlanRequest& request) {
  if (request.hasSubGroups) return;
  normaliseControlFlow(kernel);
  const Waiting waiting = findWaiting(kernel);
  request.mayWait = waiting.exists;
  if (request.mayWait) request.forced.laneAxis = 0;
  chooseAxisOrder(kernel, request);
  const auto isSingle = [&](unsigned axis) { return request.geometry.knownExtent(axis) == 1; };
  const bool isAlone = !request.forced.width && isSingle(0) && isSingle(1) && isSingle(2);
  request.keepsVectors = waiting.lock || request.forced.width == 1 || isAlone;
  // A kernel without vectors of its own is decided region by region.
  const auto isVector = [](const Instruction& instruction) { return instruction.getType()->isVectorTy(); };
  if (request.keepsVectors || request.forced.width || !request.tuned ||
      none_of(instructions(kernel), isVector))
    return;
  const Cost cost = bestVector(BlockOrder(kernel), request).second;
  // The estimate leaves out the spills that a register for each component brings.
  constexpr double margin = 1.3;
  request.keepsVectors = cost.scalar <= margin * cost.wide;
}

Plan planRegion(Function& region, const PlanRequest& request) {
  return RegionPlanner(region, request).plan();
}

}  // namespace poclstatic::cpu
