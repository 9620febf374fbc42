// The CPU's part of a program binary's native code.
#pragma once

#include "targets/cpu/codegen/instruction_set.hpp"

namespace poclstatic::cpu {

/// The best level of the module's native code that can run here, or null. Where there is a compiler, only
/// code that gives the same results as its own will do.
const Level* usableLevel(const Module& module);

/// Throws CL_INVALID_BINARY, with a remedy, for a module whose kernels can neither be compiled nor loaded.
void requireRunnable(const Module& module);

}  // namespace poclstatic::cpu
