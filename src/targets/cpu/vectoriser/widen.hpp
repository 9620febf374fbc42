#pragma once

#include <array>

#include "compiler/ir.hpp"
#include "targets/cpu/vectoriser/tile_values.hpp"

namespace poclstatic::cpu {

/// What holds for all of a kernel's memory accesses.
struct MemoryTraits {
  VectorUnit unit;
  /// Every global object is within smallObjectLimit, so addresses in one that agree in their low 32 bits are
  /// equal.
  bool smallObjects = false;
  bool beyondCache = false;

  bool isSmall(const llvm::Value* pointer) const {
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    return smallObjects || space == localSpace || space == privateSpace;
  }
};

struct TilePlacement {
  std::array<llvm::Value*, 3> origin{};   // of the first work-item
  llvm::Value* laneCount = nullptr;       // how many lanes have a work-item; null for all
  llvm::BasicBlock* abandoned = nullptr;  // where a failed expectation leads
};

/// Emits, at the builder, code that runs a region for one tile of work-items in lockstep.
void emitTile(llvm::Function& region, const Tile& tile, const TilePlacement& placement,
              const MemoryTraits& memory, Builder& builder);

}  // namespace poclstatic::cpu
