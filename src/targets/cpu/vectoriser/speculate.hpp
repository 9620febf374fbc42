#pragma once

#include <llvm/IR/Function.h>

#include "targets/cpu/vectoriser/geometry.hpp"
#include "targets/cpu/vectoriser/tile.hpp"

namespace poclstatic::cpu {

/// Rewrites a region for the interior of the range, where guards go one way for the whole tile, clamps
/// do nothing, a quotient stays the same and loops are equally long. Each such guess is tested by
/// Primitive::Expect before the region has any effect, so a tile that fails can start again in careful code.
/// Counts the guesses.
unsigned speculate(llvm::Function& region, const Tile& tile, const Geometry& geometry);

/// Whether that still holds. Folding a guessed branch can put another path's effects ahead of a test.
bool testsPrecedeEffects(llvm::Function& region);

}  // namespace poclstatic::cpu
