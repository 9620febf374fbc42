// A function whose last parameters are the grid's and an item's number can do the work of several items in
// one pass. What they have in common is done once, barriers included, and the rest side by side. Through a
// fork they take turns.
#pragma once

#include "targets/cuda/codegen/variation.hpp"

namespace poclstatic::cuda {

/// What differs between the items. Items that have local memory are whole groups, and each is first given its
/// own copy of the variables that they fill differently. No other function may name those.
Variation separateItems(llvm::Function& item, unsigned count);
/// False if some way through a fork never ends, or meets other threads.
bool canInterleave(const Variation& variation);
bool interleavingPays(llvm::Function& item, const Variation& variation);
/// Afterwards the function ignores the number.
void interleave(llvm::Function& item, unsigned count, const Variation& variation);

/// Takes for granted that the item passes the checks that it begins with.
void assumeInBounds(llvm::Function& item);
bool isBoundsCheck(const llvm::Instruction& instruction);
/// Makes the function return false, before it has done anything, if one of its items does not.
void refuseOutOfBounds(llvm::Function& item);

}  // namespace poclstatic::cuda
