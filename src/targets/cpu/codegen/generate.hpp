#pragma once

#include "targets/cpu/codegen/facts.hpp"

namespace poclstatic::cpu {

inline constexpr const char* entryName = "poclstatic.entry";

/// The sub-group size that a kernel has in every variant.
uint32_t subGroupSizeOf(const Module& module, const KernelInfo& kernel);

/// Compiles the kernel of a launch. The variant is tuned if that is `earned`, or if this launch alone
/// looks long enough to repay it. Call it inside runIsolated.
Variant generateVariant(const Module& module, Assumptions& assumptions, bool earned);

}  // namespace poclstatic::cpu
