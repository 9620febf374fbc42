#pragma once

#include "targets/cpu/codegen/instruction_set.hpp"
#include "targets/cpu/codegen/variant.hpp"

namespace poclstatic::cpu {

/// Variants of a kernel whose launches are not known: first the one for the likeliest, and last one that
/// relies on nothing. Call it inside runIsolated.
std::vector<Variant> generateAheadOfTime(const Module& module, const KernelInfo& kernel,
                                         const InstructionSet& instructions);

/// The vectorisation report of the first of those, for each kernel. Throws Error.
std::string reportAheadOfTime(const Module& module);

}  // namespace poclstatic::cpu
