#pragma once

#include <span>
#include <string>

#include "runtime/module.hpp"
#include "targets/cpu/vectoriser/tile.hpp"

namespace poclstatic::cpu {

/// An architecture, as LLVM's back end has it. Only these and the levels tell the code generator of one.
struct Family {
  const char* triple;
  bool allocatesAcrossCalls;  // rightly; for AArch64 a function may lose its return address
  bool needsArmFixes;
};

/// What a generation of processors has in common.
struct Level {
  const char* name;
  const Family* family;
  const char* processor;  // LLVM's name for one that has no more than this
  const char* features;   // LLVM's, which hold a later processor to these vectors, and tune for them
  VectorUnit unit;
  bool isDefault;  // for code that is made ahead of time
};

/// Those of each architecture stand together, the best first.
std::span<const Level> levels();
/// The best that this processor runs.
const Level& hostLevel();

/// What code is generated for.
struct InstructionSet {
  /// This processor, or less of it if the hint `isa` is `avx2` or `sse`.
  explicit InstructionSet(const Module& module);
  /// Any processor of a level.
  explicit InstructionSet(const Level& chosen) : level(&chosen), unit(chosen.unit), isHost(false) {}

  /// Equal where code can be shared.
  std::string identity() const;
  /// The same in every variant.
  uint32_t subGroupSizeOf(const KernelInfo& kernel) const {
    return kernel.requiredSubGroupSize != 0 ? kernel.requiredSubGroupSize : unit.naturalWidth();
  }

  const Level* level;
  VectorUnit unit;
  bool isHost;
  bool asAssembly = false;  // to be read, in the place of an object file
};

}  // namespace poclstatic::cpu
