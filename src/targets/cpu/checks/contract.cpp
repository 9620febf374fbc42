#include "targets/cpu/checks/contract.hpp"

#include "runtime/error.hpp"
#include "runtime/hints.hpp"

namespace poclstatic::cpu {

Checks checksOf(const Module& module) {
  const auto hint = hintOf(module, "check");
  if (!hint) return {};
  const std::optional<Checks> checks = parseChecks(*hint);
  if (!checks) fail(CL_INVALID_BUILD_OPTIONS, "-poclstatic-check takes bounds, races or all, not " + *hint);
  return *checks;
}

std::string nameOfArgument(const KernelInfo& kernel, size_t index) {
  const std::string& name = kernel.arguments[index].name;
  return "argument " + (name.empty() ? std::to_string(index) : "'" + name + "'");
}

}  // namespace poclstatic::cpu
