#pragma once

#include "targets/cpu/checks/contract.hpp"
#include "targets/cpu/codegen/facts.hpp"
#include "targets/cpu/debugging/variables.hpp"
#include "targets/cpu/vectoriser/plan.hpp"

namespace poclstatic::cpu {

/// What checks, the vectorisation report and debug information add to the code generator's pipeline, in
/// its order. Each step does nothing unless the program asks for one of them.
class Instruments {
 public:
  Instruments(const Module& program, const LaunchFacts& launch);

  bool needDebugInfo() const { return checks_.any() || reports_ || debugs_; }

  void beforeInlining(llvm::Module& module);
  void beforePlanning(llvm::Function& body, const Geometry& geometry, Variant& variant) const;
  void beforePlacingMemory(llvm::Function& body) const;
  void afterPlanning(const Regions& regions, llvm::ArrayRef<Plan> plans, const PlanRequest& request,
                     Variant& variant);
  void beforeEmitting(llvm::Function& entry) const;

 private:
  const LaunchFacts& launch_;
  const Checks checks_;
  const bool reports_;
  bool debugs_;
  DebugVariables variables_;
};

}  // namespace poclstatic::cpu
