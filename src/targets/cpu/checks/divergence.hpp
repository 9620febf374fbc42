// Finds barriers that only part of a group reaches.
#pragma once

#include "targets/cpu/vectoriser/geometry.hpp"

namespace poclstatic::cpu {

/// Counts the work-items at each call of sub_group_barrier, before inlining confuses those with the
/// library's.
void checkSubGroupBarriers(llvm::Module& module, const KernelInfo& info);

/// Notes, in a kernel whose barriers have been inlined, what a report on each would need.
void markBarriers(llvm::Function& kernel, const KernelInfo& info);

/// Counts the arrivals at each marked barrier of the optimised body, unless all are sure to reach it. The
/// counters are added to the `local` variables.
void checkBarriers(llvm::Function& body, const Geometry& geometry, uint64_t& localVariableBytes);

}  // namespace poclstatic::cpu
