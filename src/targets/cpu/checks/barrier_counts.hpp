#pragma once

#include "targets/cpu/checks/check_builder.hpp"

namespace poclstatic::cpu {

/// Counts the barriers that each work-item has passed, for the race finder.
class BarrierCounts {
 public:
  /// Before inlining loses their flags: a barrier that does not fence local memory does not count.
  static void markFences(llvm::Module& module);

  explicit BarrierCounts(llvm::Function& kernel);

  /// The group's barriers, the number of this linear local id's sub-group, and the sub-group's barriers.
  std::array<llvm::Value*, 3> read(CheckBuilder& builder, llvm::Value* item);
  /// Adds the counting, if anything reads it.
  void finish();

 private:
  llvm::Function& kernel_;
  bool hasSubGroups_;
  std::array<llvm::AllocaInst*, 2> counters_{};  // of the group's and the sub-group's
};

}  // namespace poclstatic::cpu
