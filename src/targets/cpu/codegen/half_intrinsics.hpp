#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// Rounds halves and takes their square roots in float, which gives the same results. LLVM would do
/// so too, but one element at a time. Runs after InstCombine, which narrows such calls.
void widenHalfIntrinsics(llvm::Function& function);

}  // namespace poclstatic::cpu
