#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

#include <cmath>

namespace poclstatic::cuda {

/// A function's loops and the evolution of its values.
struct Evolution {
  explicit Evolution(llvm::Function& function)
      : dominators(function),
        loops(dominators),
        libraries(function.getParent()->getTargetTriple()),
        library(libraries),
        assumptions(function),
        values(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl libraries;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution values;
};

/// A guess at how often an instruction runs.
inline double weightOf(const llvm::Instruction& instruction, const llvm::LoopInfo& loops) {
  return std::pow(16, loops.getLoopDepth(instruction.getParent()));
}

}  // namespace poclstatic::cuda
