#pragma once

#include "targets/cpu/vectoriser/plan.hpp"
#include "targets/cpu/vectoriser/regions.hpp"

namespace poclstatic::cpu {

/// Fills in an Entry (codegen/variant.hpp): loops over the box that run each region by its plan.
/// The primitives that are the same for the whole launch remain.
void emitDriver(llvm::Function& entry, const Regions& regions, llvm::ArrayRef<Plan> plans,
                const PlanRequest& request);

}  // namespace poclstatic::cpu
