#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// A region holds a copy of all that it can reach, so a row of conditional barriers would take quadratic
/// code. This adds a barrier where many regions join, if the whole group is sure to pass there.
void addBarriersAtJoins(llvm::Function& kernel, unsigned axes);

}  // namespace poclstatic::cpu
