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
#ifdef POCLSTATIC_LEVEL_ZERO
#include <spirv-tools/libspirv.hpp>

#include "targets/level_zero/codegen/code.hpp"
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
#ifdef POCLSTATIC_LEVEL_ZERO
  targets.push_back(
      {level_zero::storedTarget, [](const Module& module, const KernelInfo& kernel, bool readable) {
         const level_zero::Code code = level_zero::generateSpirv(module, kernel, level_zero::storedDialect);
         if (!readable) return KernelCode{level_zero::packCode(code)};
         KernelCode text;
         const auto* words = reinterpret_cast<const uint32_t*>(code.bytes.data());
         require(spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
                     .Disassemble(words, code.bytes.size() / 4, &text.bytes),
                 CL_BUILD_PROGRAM_FAILURE, "the SPIR-V cannot be disassembled");
         return text;
       }});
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
