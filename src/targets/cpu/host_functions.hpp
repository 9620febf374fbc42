#pragma once

#include <span>

namespace poclstatic::cpu {

struct HostFunction {
  const char* name;
  void* address;
};

/// The runtime's functions that kernels may call, each named __poclstatic_host_*.
std::span<const HostFunction> hostFunctions();

}  // namespace poclstatic::cpu
