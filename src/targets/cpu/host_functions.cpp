#include "targets/cpu/host_functions.hpp"

namespace poclstatic::cpu {

std::span<const HostFunction> hostFunctions() { return {}; }

}  // namespace poclstatic::cpu
