#include "targets/cuda/codegen/generate.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/inliner.hpp"
#include "compiler/kernel_module.hpp"
#include "compiler/retry_loops.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// In instructions. On more, the optimiser saves the later steps more time than it takes.
constexpr unsigned maxUnoptimisedSize = 1000;

std::unique_ptr<TargetMachine> createMachine(unsigned capability, bool quick) {
  static const Triple triple("nvptx64-nvidia-cuda");
  static const Target* const target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // 32-bit addresses for shared and private memory. This copy of LLVM, and so its options, is ours alone.
    cl::getRegisteredOptions()["nvptx-short-ptr"]->addOccurrence(0, "", "true");
    std::string problem;
    return TargetRegistry::lookupTarget(triple, problem);
  }();
  // PTX 8.1 is the first to take more than 4 KiB of parameters.
  const unsigned architecture = capability >= 90 ? 90 : capability >= 80 ? 80 : 75;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, "sm_" + std::to_string(architecture), "+ptx81", {}, std::nullopt,
                                  std::nullopt, quick ? CodeGenOptLevel::Less : CodeGenOptLevel::Aggressive));
}

}  // namespace

Variant generatePtx(const Module& program, const KernelInfo& kernel, const Facts& facts,
                    unsigned capability) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<TargetMachine> machine = createMachine(capability, facts.quick);
  const std::unique_ptr<llvm::Module> module = extractKernel(program, kernel, context);
  gpu::adaptLibrary(*module);
  for (Function& function : *module) {
    gpu::normalise(function);
    useHardwareMath(function);
    useHardwareRoots(function);
  }
  flattenAddressSpaces(*module);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());

  gpu::Optimiser optimiser(*machine);
  const auto tidy = [&](Function& function) { optimiser.tidy(function); };
  Function* entry = makeEntry(*module->getFunction(kernel.name), kernel, facts);
  inlineCalls(*entry, gpu::usesPrimitive, tidy);
  tidy(*entry);
  keepOnly(*module, References().from({entry}));

  Variant variant;
  lowerPrimitives(*entry, kernel, facts, variant);
  optimiser.run(*entry, "sroa,instcombine<no-verify-fixpoint>,infer-address-spaces,simplifycfg");
  markUnaliased(*entry, facts);
  coarsen(*entry, facts, variant);
  for (Function& function : *module) {
    if (function.isDeclaration()) continue;
    if (&function != entry) function.setName("function");  // PTX allows few characters, and reserves names.
    // Lanes that part at an indirect branch take their cases one by one.
    function.addFnAttr("no-jump-tables", "true");
    if (kernel.flushesDenormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    if (facts.quick) forbidUnrolling(function);
  }
  if (!facts.quick && hasLoops(*entry)) {
    optimiser.run(*entry,
                  "loop-mssa(licm,loop-rotate),instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify");
    planUnrolling(*entry);
  }
  if (facts.quick && module->getInstructionCount() <= maxUnoptimisedSize) {
    tidy(*entry);
    keepOnly(*module, References().from({entry}));
  } else {
    optimiser.runAll(*module);
  }
  hoistLoads(*entry);
  for (Function& function : *module) {
    flattenSwitches(function);
    protectHalfBytes(function);
    useHardwareDivision(function);
    if (collapseRetryLoops(function)) optimiser.run(function, "instsimplify,simplifycfg");
    orderAtomics(function, kernel.flushesDenormals);
  }
  if (program.hints.contains("verify")) gpu::requireWellFormed(*module);
  variant.code = gpu::emit(*machine, *module, CodeGenFileType::AssemblyFile);
  if (gpu::dumps(program, "ptx")) errs() << variant.code;
  return variant;
}

}  // namespace poclstatic::cuda
