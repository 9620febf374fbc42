#include "targets/cpu/debugging/instruments.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

#include "runtime/hints.hpp"
#include "runtime/text.hpp"
#include "targets/cpu/checks/accesses.hpp"
#include "targets/cpu/checks/divergence.hpp"
#include "targets/cpu/debugging/report.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// Clang moves a kernel's body to a function that other kernels can call.
bool isStub(const Function& kernel) {
  return any_of(instructions(kernel), [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call &&
           call->getCalledOperand()->getName() == ("__clang_ocl_kern_imp_" + kernel.getName() + ".").str();
  });
}

std::string headingOf(const KernelInfo& kernel, const PlanRequest& request) {
  const Geometry& geometry = request.geometry;
  std::string heading = "kernel '" + printable(kernel.name) + "', " +
                        (request.tuned ? "tuned" : "not tuned") + ", for a " +
                        std::to_string(geometry.dimensions) + "-D range";
  for (unsigned axis = 0; axis < geometry.dimensions && !is_contained(geometry.localSize, 0); ++axis)
    heading += (axis == 0 ? " in groups of " : " x ") + std::to_string(geometry.localSize[axis]);
  return heading + (geometry.reversesAxes ? ", with x and z exchanged:\n" : ":\n");
}

}  // namespace

Instruments::Instruments(const Module& program, const LaunchFacts& launch)
    : launch_(launch),
      checks_(checksOf(program)),
      reports_(program.hints.contains("report")),
      debugs_(program.debug && wantsReference(program)) {}

void Instruments::beforeInlining(llvm::Module& module) {
  if (!needDebugInfo()) return;
  Function& kernel = *module.getFunction(launch_.kernel.name);
  debugs_ &= !module.debug_compile_units().empty();
  markPrimitives(module);
  if (isStub(kernel)) stripDebugInfo(kernel);
  if (debugs_) variables_.pin(kernel, checks_.any());
  if (checks_.bounds) checkSubGroupBarriers(module, launch_.kernel);
  if (checks_.any()) checkAccesses(kernel, launch_.kernel, checks_);
  if (checks_.bounds) markBarriers(kernel, launch_.kernel);
  if (!debugs_ && !reports_) StripDebugInfo(module);
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) instruction.dropDbgRecords();
  }
}

void Instruments::beforePlanning(Function& body, const Geometry& geometry, Variant& variant) const {
  if (checks_.bounds) checkBarriers(body, geometry, variant.localVariableBytes);
}

void Instruments::beforePlacingMemory(Function& body) const {
  if (debugs_) DebugVariables::announceAfterBarriers(body);
}

void Instruments::afterPlanning(const Regions& regions, ArrayRef<Plan> plans, const PlanRequest& request,
                                Variant& variant) {
  if (reports_) variant.report = headingOf(launch_.kernel, request) + reportPlans(regions, plans, request);
  if (debugs_) {
    variables_.inlineRegions(regions, launch_.kernel);
  } else if (reports_) {
    StripDebugInfo(*regions.list.front().body->getParent());
  }
}

void Instruments::beforeEmitting(Function& entry) const {
  if (debugs_) variables_.describe(entry);
}

}  // namespace poclstatic::cpu
