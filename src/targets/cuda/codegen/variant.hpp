// What generated code and the code that launches it agree on.
#pragma once

#include <string>
#include <vector>

#include "targets/gpu/grid.hpp"

namespace poclstatic::cuda {

inline constexpr const char* entryName = "entry";
inline constexpr size_t warpSize = 32;
inline constexpr size_t maxWorkGroupSize = 1024;
/// The most threads in a block of a variant that has no use for groups.
inline constexpr size_t ungroupedBlockSize = gpu::usualBlockSize;
inline constexpr size_t sharedAlignment = gpu::localAlignment;
inline constexpr Size3 maxBlocks{INT32_MAX, UINT16_MAX, UINT16_MAX};
inline constexpr unsigned usualItemsPerThread = 4;
inline constexpr size_t smallIdLimit = size_t{1} << 30;
/// A block may keep counts of its own for a buffer of this many bytes.
inline constexpr size_t maxTallySize = size_t{32} << 10;

/// The entry's last parameter. The others are the kernel's arguments, where a local one is an offset into
/// dynamic shared memory and an image is its whole descriptor.
using gpu::GridParameters;

/// What code may rely on. The default holds for every launch.
struct Facts {
  /// An argument's bits, or an image's format.
  struct Value {
    uint32_t argument = 0;
    uint64_t bits = 0;
  };

  uint32_t dimensions = 3;  // at most
  Size3 localSize{};        // of every group
  bool smallIds = false;    // no offset, and sizes below smallIdLimit
  bool aligned = false;     // every pointer argument, to 16 bytes
  uint32_t room = 1;        // the work-items that each thread can have; a power of two
  uint64_t unaliased = 0;   // the arguments, as bits
  bool quick = false;       // not a fact: the time that compiling takes matters more than the code's
  std::vector<Value> values{};
  std::vector<Value> smallBuffers{};  // with a bound on their bytes, up to maxTallySize
};

struct Variant {
  std::string code;
  /// Otherwise blocks may have any shape, and overhang the range.
  bool usesGroups = true;
  bool usesScratch = false;
  bool isQuick = false;  // and so worth replacing
  /// With groups, a block does the work of this many; those that are left over follow, with a block each.
  Size3 itemsPerThread{1, 1, 1};
  /// Without groups, the threads of a warp that should lie in one row.
  size_t warpWidth = warpSize;
  /// The one of the small buffers whose bound the code relies on. Otherwise zeros.
  Facts::Value tally;
};

inline size_t coarseAxis(uint32_t dimensions) { return dimensions == 1 ? 0 : 1; }

inline size_t subGroupSizeOf(const KernelInfo& kernel) {
  return kernel.requiredSubGroupSize != 0 ? kernel.requiredSubGroupSize : warpSize;
}

}  // namespace poclstatic::cuda
