#pragma once

#include <vector>

#include "targets/cpu/vectoriser/geometry.hpp"

namespace poclstatic::cpu {

/// What one work-item does from the kernel's start or a barrier until the next barrier or the end.
struct Region {
  llvm::Function* body = nullptr;
  std::vector<unsigned> successors;
  bool mayReturn = false;
  bool resumes = false;  // after a pause
};

/// This slot names the region that comes next. The driver clears it, and zero means none.
inline constexpr unsigned nextRegionSlot = 0;
/// This one likewise names a region that resumes, which goes first.
inline constexpr unsigned pausedRegionSlot = 1;

struct Regions {
  std::vector<Region> list;
  std::vector<llvm::Type*> slots;
};

/// Cuts a kernel at its barriers, whatever the control flow around them. A value that crosses one is
/// recomputed, kept once for the group, or kept for each work-item, whichever comes first.
Regions cutAtBarriers(llvm::Function& kernel, const Geometry& geometry, GroupState& state);

}  // namespace poclstatic::cpu
