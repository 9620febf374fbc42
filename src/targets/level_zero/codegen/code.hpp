// What generated code and the code that launches it agree on.
#pragma once

#include <string>
#include <vector>

#include "targets/gpu/grid.hpp"

namespace poclstatic::level_zero {

inline constexpr const char* entryName = "entry";

/// What a device's SPIR-V may use, beyond what every driver takes.
struct Dialect {
  bool doubles = false;
  bool nonUniformGroups = false;
  uint32_t usualSubGroupSize = 16;

  bool operator==(const Dialect&) const = default;
  uint32_t subGroupSize(const KernelInfo& kernel) const {
    return kernel.requiredSubGroupSize != 0 ? kernel.requiredSubGroupSize : usualSubGroupSize;
  }
};

/// The argument block follows this. The entry's parameters are those words of the two that it reads.
struct LaunchHeader {
  gpu::GridParameters grid;
  Size3 firstItem;
  Size3 localSize;
  uint64_t table;  // the address of the code's constants, which the images' descriptors follow
};

struct Parameter {
  enum class Kind : uint8_t {
    Word,
    Address,
    LocalBlock,  // of the local arguments and the scratch, with room to align it
  };
  Kind kind = Kind::Word;
  uint32_t offset = 0;
};

struct Code {
  std::string bytes;  // SPIR-V, or what the driver has made of it
  std::vector<Parameter> parameters;
  std::string constants;
  bool usesScratch = false;
  /// Groups are launched as one row, since drivers differ in how they cut other shapes into sub-groups.
  bool usesSubGroups = false;
  bool dividesExactly = false;
};

/// What a program binary may hold, and under which name. A device of another dialect gets code of its own.
inline constexpr Dialect storedDialect{.doubles = true, .nonUniformGroups = true};
inline constexpr const char* storedTarget = "spirv";
std::string packCode(const Code& code);

/// Thread-safe. Throws Error.
Code generateSpirv(const Module& program, const KernelInfo& kernel, const Dialect& dialect);

}  // namespace poclstatic::level_zero
