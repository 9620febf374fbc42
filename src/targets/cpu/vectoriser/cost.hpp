#pragma once

#include "targets/cpu/vectoriser/widen.hpp"

namespace poclstatic::cpu {

inline constexpr double roundsOfLoop = 16;

/// The registers that a value fills: as a source vector at width 1, or a component at a time.
unsigned registersOf(const llvm::Type* type, unsigned width, const VectorUnit& unit);
/// What an instruction works on.
llvm::Type* dataType(const llvm::Instruction& instruction);
bool isFree(const llvm::Instruction& instruction);

/// Tells later estimates how often a loop repeats in the launch at hand.
void noteRounds(llvm::Loop& loop, double rounds);

/// Roughly the cycles that one work-item costs when a tile's lanes are vectors, and when they are scalar.
struct Cost {
  double wide = 0;
  double scalar = 0;
  bool mapsRows = false;  // the scalar cost counts on a loop being vectorised
};

Cost estimateCost(const BlockOrder& order, const Tile& tile, const VectorUnit& unit);

}  // namespace poclstatic::cpu
