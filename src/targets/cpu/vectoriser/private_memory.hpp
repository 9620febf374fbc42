#pragma once

#include "targets/cpu/vectoriser/geometry.hpp"

namespace poclstatic::cpu {

/// Moves a kernel's private arrays from the stack to the arena: into the group's state if they cross a
/// barrier, and else into memory that each tile reuses, whose size per work-item is returned. With
/// `interleave`, the same element of neighbouring work-items is adjacent wherever every access is known.
uint64_t placePrivateMemory(llvm::Function& kernel, const Geometry& geometry, GroupState& state,
                            bool interleave);

}  // namespace poclstatic::cpu
