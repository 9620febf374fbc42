#pragma once

#include <llvm/IR/Function.h>

namespace poclstatic::cpu {

/// Turns each access to a short private array, where work-items may use different indices, into a choice
/// among its elements. That beats a gather, and often lets the array live in registers.
void unrollShortArrays(llvm::Function& kernel, unsigned axes);

}  // namespace poclstatic::cpu
