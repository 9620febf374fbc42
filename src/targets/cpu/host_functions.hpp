#pragma once

#include <span>

#include "architecture/architecture.hpp"

namespace poclstatic::cpu {

using HostFunction = architecture::Routine;

/// The runtime's functions that kernels may call, each named __poclstatic_host_*.
std::span<const HostFunction> hostFunctions();

}  // namespace poclstatic::cpu
