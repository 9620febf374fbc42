#pragma once

#include "targets/cpu/codegen/facts.hpp"
#include "targets/cpu/vectoriser/geometry.hpp"

namespace poclstatic::cpu {

/// About how many operations a work-item of this launch performs.
struct Workload {
  uint64_t operations;
  bool bounded;  // in any launch
};
Workload estimateWorkload(llvm::Function& body, const LaunchFacts& launch);

/// Chooses how to walk the launch, and rewrites the work-item functions in those terms. A sub-group size
/// of zero says that the kernel has no use for sub-groups.
Geometry lowerWorkItemFunctions(llvm::Function& body, Assumptions& assumptions, unsigned subGroupSize,
                                bool tuned);

/// Compiles in image formats and samplers and, when tuned, the integers that act as strides, divisors or
/// short loop bounds.
void foldArguments(llvm::Function& body, Assumptions& assumptions, bool tuned);

/// Neighbouring work-items often take neighbouring pixels or packets, by way of floating-point coordinates
/// or a ring's indices, which no analysis follows.
void markPixelsAndPackets(llvm::Function& body, const KernelInfo& kernel);

}  // namespace poclstatic::cpu
