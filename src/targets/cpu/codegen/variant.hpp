#pragma once

// What generated code and the code that calls it agree on.

#include <string>
#include <vector>

#include "runtime/module.hpp"

namespace poclstatic::cpu {

inline constexpr const char* entryName = "poclstatic.entry";
inline constexpr size_t maxWorkGroupSize = 4096;
inline constexpr size_t arenaAlignment = 128;
/// The work-items in a block, for a variant that walks blocks.
inline constexpr size_t blockSize = 1024;

constexpr size_t roundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

/// The length of each array of a group's state. The extra keeps the arrays out of each other's cache sets.
constexpr size_t groupCapacity(size_t groupSize) { return roundUp(groupSize, 32) + 16; }
constexpr size_t scratchSize(size_t groupSize) { return roundUp(8 * groupSize + 1024, arenaAlignment); }

/// An arena holds a tile's private memory, the group's state, `local` variables, `local` arguments and
/// the collectives' scratch, in that order.
struct LaunchContext {
  const std::byte* arguments;
  Size3 offset;
  Size3 globalSize;
  Size3 localSize;
  Size3 groupCount;
  size_t dimensions;
  void* programData;
  void* printfBuffer;
  void* enqueueContext;
  size_t groupCapacity;
  size_t stateOffset;
  size_t localOffset;
  size_t scratchOffset;
  size_t arenaSize;
  const void* extents;  // for checked code
};

/// Of work-items if the variant walks the range, and else of groups, one high and one deep. Never empty.
struct Box {
  Size3 begin;
  Size3 end;
};

using Entry = void (*)(const LaunchContext*, std::byte* arena, const Box*);

/// What the buffers of a launch fit in.
enum class Footprint : uint8_t { NearCache, FarCache, Memory };

/// Something about a launch that code may be compiled to rely on.
struct Fact {
  enum class Kind : uint8_t {
    Dimensions,
    UniformGroups,
    SmallIds,
    SmallObjects,
    Unaliased,  // the arguments, as bits
    Footprint,
    ZeroOffset,
    Extent,       // by axis, of the range, in coarse steps: at most this
    LocalSize,    // by axis
    ImageFormat,  // by argument
    Sampler,
    GlobalSize,
    Argument,
  };
  Kind kind = Kind::Dimensions;
  uint32_t index = 0;
  uint64_t value = 0;

  bool operator==(const Fact&) const = default;
};

/// A thread's own counters for the start of a buffer, cleared before it runs tasks and added after.
struct Tally {
  static constexpr uint64_t bytes = 16 << 10;
  uint32_t argument = 0;
  bool wide = false;   // of 64 bits, not 32
  uint64_t place = 0;  // among the `local` variables
};

/// One compilation of a kernel, as plain data.
struct Variant {
  std::vector<Fact> facts;
  std::vector<Fact> ignored;  // those that it could have used, had they been stable
  std::vector<Tally> tallies;
  std::string object;
  std::string report;  // of its vectorisation, if that was asked for
  bool tuned = false;
  bool tooLargeToTune = false;
  bool walksRange = false;
  bool reversesAxes = false;  // of that range, for its boxes and its tile
  bool walksBlocks = false;   // in the place of groups
  bool observesGroups = true;
  bool bounded = false;
  bool usesScratch = false;
  /// Rows that are walked in turn read the same memory, so boxes should be narrow.
  bool prefersColumns = false;
  uint32_t laneAxis = 0;
  Size3 tile{1, 1, 1};
  uint64_t operationsPerItem = 1;  // a guess
  uint64_t tileBytes = 0;
  uint64_t stateBytesPerItem = 0;
  uint64_t localVariableBytes = 0;
  uint64_t stackBytes = 0;
  uint64_t buildNanoseconds = 0;
};

}  // namespace poclstatic::cpu
