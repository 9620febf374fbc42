#pragma once

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace poclstatic::cpu {

/// While one exists, this thread can run the pipelines below, which then use the machine's costs.
class PassScope {
 public:
  explicit PassScope(llvm::TargetMachine& machine);
  PassScope(const PassScope&) = delete;
  PassScope& operator=(const PassScope&) = delete;
  ~PassScope();
};

/// Puts variables in registers and folds the obvious.
void tidyFunction(llvm::Function& function);
/// Optimises one work-item's code, with nothing that reshapes the flow around a barrier.
void optimiseWorkItem(llvm::Function& function, bool tuned);
/// Cleans up after the vectoriser's own rewrites, and undoes none of them.
void tidyRegion(llvm::Function& function);
/// Joins what one work-item does alike to several components.
void packComponents(llvm::Function& function);
void unrollRequestedLoops(llvm::Function& function);
/// Leaves two-way branches and natural loops, each with a preheader, one latch, and phis for the values
/// that leave it.
void normaliseControlFlow(llvm::Function& function);
void optimiseDriver(llvm::Function& function, bool tuned);
void vectoriseInnerLoops(llvm::Function& function);

}  // namespace poclstatic::cpu
