#pragma once

#include "targets/cpu/codegen/facts.hpp"
#include "targets/cpu/codegen/instruction_set.hpp"

namespace poclstatic::cpu {

enum class Tuning : uint8_t {
  Refused,
  IfLong,  // if this launch alone looks long enough to repay it
  Earned,
};

/// Compiles the kernel of a launch. Call it inside runIsolated.
Variant generateVariant(const Module& module, const InstructionSet& instructions, Assumptions& assumptions,
                        Tuning tuning);

}  // namespace poclstatic::cpu
