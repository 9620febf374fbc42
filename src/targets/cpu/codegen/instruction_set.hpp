#pragma once

#include <string>

#include "runtime/module.hpp"
#include "targets/cpu/vectoriser/tile.hpp"

namespace poclstatic::cpu {

/// What code is generated for: this processor, or less of it if the hint `isa` is `avx2` or `sse`.
/// Nothing else in the code generator assumes x86.
struct InstructionSet {
  explicit InstructionSet(const Module& module);

  /// Tells apart processors that cannot share code.
  std::string identity() const;

  VectorUnit unit;
  std::string withheld;  // LLVM features
};

}  // namespace poclstatic::cpu
