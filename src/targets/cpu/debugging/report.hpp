#pragma once

#include <string>

#include "targets/cpu/vectoriser/plan.hpp"
#include "targets/cpu/vectoriser/regions.hpp"

namespace poclstatic::cpu {

/// For the user: each region's plan, and the source line and the cause of whatever in it is slow.
std::string reportPlans(const Regions& regions, llvm::ArrayRef<Plan> plans, const PlanRequest& request);

}  // namespace poclstatic::cpu
