// The targets that were built in.
#include "offline/targets.hpp"

#include <llvm-c/Target.h>

#include <algorithm>

#include "runtime/error.hpp"
#include "targets/cpu/codegen/ahead_of_time.hpp"
#include "targets/cpu/variant_set.hpp"
#ifdef POCLSTATIC_CUDA
#include "targets/cuda/codegen/generate.hpp"
#include "targets/cuda/stored_code.hpp"
#endif

namespace poclstatic::offline {
namespace {

/// The library itself has only the back end of its own architecture.
void registerBackEnds() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
}

Target cpuTarget(const cpu::Level& level) {
  return {level.name, [&level](const Module& module, const KernelInfo& kernel, bool readable) {
            registerBackEnds();
            cpu::InstructionSet instructions(level);
            instructions.asAssembly = readable;
            std::vector<cpu::Variant> variants = cpu::generateAheadOfTime(module, kernel, instructions);
            const std::string report = variants.front().report;
            return KernelCode{readable ? variants.front().object : cpu::packVariants(variants), report};
          }};
}

std::vector<Target> allTargets() {
  std::vector<Target> targets;
  for (const cpu::Level& level : cpu::levels()) targets.push_back(cpuTarget(level));
#ifdef POCLSTATIC_CUDA
  for (const unsigned capability : cuda::storedCapabilities) {
    targets.push_back(
        {cuda::targetName(capability), [=](const Module& module, const KernelInfo& kernel, bool readable) {
           const cuda::Variant variant = cuda::generatePtx(module, kernel, {}, capability);
           return KernelCode{readable ? variant.code : cuda::packVariant(variant)};
         }});
  }
#endif
  return targets;
}

}  // namespace

std::vector<Target> chooseTargets(const std::vector<std::string>& names) {
  std::vector<Target> chosen;
  for (const cpu::Level& level : cpu::levels()) {
    if (names.empty() && level.isDefault && level.family == cpu::hostLevel().family)
      chosen.push_back(cpuTarget(level));
  }
  const std::vector<Target> all = allTargets();
  for (const std::string& name : names) {
    if (name == "none" || std::ranges::count(chosen, name, &Target::name) != 0) continue;
    const auto found = std::ranges::find(all, name, &Target::name);
    if (found == all.end())
      fail(CL_INVALID_VALUE, "--target takes " + targetNames() + ", not '" + name + "'");
    chosen.push_back(*found);
  }
  return chosen;
}

std::string targetNames() {
  std::string names;
  for (const Target& target : allTargets()) names += target.name + ", ";
  return names + "or none";
}

}  // namespace poclstatic::offline
