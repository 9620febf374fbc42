#pragma once

#include "targets/cpu/vectoriser/plan.hpp"

namespace poclstatic::cpu {

/// A region holds a copy of all that it can reach, so a row of conditional barriers would take quadratic
/// code. This adds a barrier where many regions join, if the whole group is sure to pass there.
void addBarriersAtJoins(llvm::Function& kernel, unsigned axes);

/// The header of a loop whose work-items touch adjacent memory in each round, and leap between rounds.
llvm::BasicBlock* findLeapingLoop(llvm::Function& kernel, const PlanRequest& request);

/// Makes every work-item finish a round of that loop before any begins the next, so that memory is walked
/// in order. A range is first cut into blocks, which serve as groups.
void runBreadthFirst(llvm::BasicBlock& header, Geometry& geometry);

}  // namespace poclstatic::cpu
