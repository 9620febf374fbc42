#pragma once

#include "targets/cpu/codegen/facts.hpp"

namespace poclstatic::cpu {

inline constexpr const char* entryName = "poclstatic.entry";

/// The sub-group size that a kernel has in every variant.
uint32_t subGroupSizeOf(const Module& module, const KernelInfo& kernel);

enum class Tuning : uint8_t {
  Refused,
  IfLong,  // if this launch alone looks long enough to repay it
  Earned,
};

/// Compiles the kernel of a launch. Call it inside runIsolated.
Variant generateVariant(const Module& module, Assumptions& assumptions, Tuning tuning);

}  // namespace poclstatic::cpu
