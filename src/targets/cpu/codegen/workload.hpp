#pragma once

#include <llvm/IR/Function.h>

#include "targets/cpu/codegen/facts.hpp"

namespace poclstatic::cpu {

/// About how many operations a work-item of this launch performs.
struct Workload {
  uint64_t operations;
  bool bounded;  // in any launch
};
/// Also notes the lengths of loops for the planner.
Workload estimateWorkload(llvm::Function& body, const LaunchFacts& launch);

}  // namespace poclstatic::cpu
