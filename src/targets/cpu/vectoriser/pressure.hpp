#pragma once

#include "targets/cpu/vectoriser/widen.hpp"

namespace poclstatic::cpu {

/// What the busiest part of a region asks of the registers.
struct Pressure {
  unsigned vectorOperations = 0;  // in the whole region, for one copy
  bool hasLoop = false;
  // Of the deepest loop that does vector work, or else of the region:
  unsigned liveRegisters = 1;   // for one copy
  unsigned widestValue = 1;     // in registers, among those that it carries
  bool waitsOnLatency = false;  // it is too long and too serial for the processor to overlap two runs of it
  bool rowsShareLoads = false;
  bool sharesGathers = false;
  bool lanesDiverge = false;
  bool rowsDiverge = false;
  unsigned transposedSize = 0;  // of the elements of an access that has its rows side by side
  bool rowsOverlap = false;     // one reads what the next does
  bool walksApart = false;      // each lane has a stream of memory to itself
};

/// The tile has two rows if it may have any.
Pressure measurePressure(const BlockOrder& order, const Tile& tile, const MemoryTraits& memory);

}  // namespace poclstatic::cpu
