#pragma once

#include "targets/cpu/codegen/facts.hpp"
#include "targets/cpu/vectoriser/geometry.hpp"

namespace poclstatic::cpu {

/// Chooses how to walk the launch, and rewrites the work-item functions in those terms.
Geometry lowerWorkItemFunctions(llvm::Function& body, Assumptions& assumptions, unsigned subGroupSize,
                                bool tuned);

/// Compiles in image formats and samplers and, when tuned, the integers that act as strides, divisors or
/// short loop bounds.
void foldArguments(llvm::Function& body, Assumptions& assumptions, bool tuned);

}  // namespace poclstatic::cpu
