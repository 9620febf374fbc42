#include "targets/cpu/stored_code.hpp"

#include <algorithm>

#include "architecture/architecture.hpp"
#include "compiler/native_code.hpp"
#include "runtime/compiler.hpp"

namespace poclstatic::cpu {

const Level* usableLevel(const Module& module) {
  if (module.nativeCode.empty()) return nullptr;
  const VectorUnit own = InstructionSet(module).unit;
  const auto found = std::ranges::find_if(levels(), [&](const Level& level) {
    const bool agrees =
        level.unit.registerBytes == own.registerBytes && level.unit.fusedMultiplyAdd == own.fusedMultiplyAdd;
    return (agrees || !compiler().isAvailable()) && architecture::runsLevel(level.name) &&
           hasNativeCode(module, level.name);
  });
  return found != levels().end() ? &*found : nullptr;
}

void requireRunnable(const Module& module) {
  if (!compiler().isAvailable() && !module.kernels.empty() && usableLevel(module) == nullptr)
    failForLackOfNativeCode(module, hostLevel().name);
}

}  // namespace poclstatic::cpu
