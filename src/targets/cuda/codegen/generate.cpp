#include "targets/cuda/codegen/generate.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/inliner.hpp"
#include "compiler/kernel_module.hpp"
#include "compiler/llvm_startup.hpp"
#include "compiler/retry_loops.hpp"
#include "runtime/hints.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// In instructions. On more, the optimiser saves the later steps more time than it takes.
constexpr unsigned maxUnoptimisedSize = 1000;

std::unique_ptr<TargetMachine> createMachine(unsigned capability) {
  static const Triple triple("nvptx64-nvidia-cuda");
  static const Target* const target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // 32-bit addresses for shared and private memory.
    setLlvmOption("nvptx-short-ptr", "true");
    std::string problem;
    return TargetRegistry::lookupTarget(triple, problem);
  }();
  // From sm_90 on, LLVM adds pairs of shorts in one instruction, whose upper half NVIDIA's assembler (13.0)
  // gets wrong if the lower is unused.
  const unsigned architecture = capability >= 80 ? 80 : 75;
  // PTX 8.1 is the first to take more than 4 KiB of parameters.
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, "sm_" + std::to_string(architecture), "+ptx81", {}, std::nullopt,
                                  std::nullopt, CodeGenOptLevel::Aggressive));
}

void tune(Function& entry, gpu::Optimiser& optimiser, const Facts& facts, bool mustCoarsen,
          Variant& variant) {
  llvm::Module& module = *entry.getParent();
  const auto unroll = [&](Unrolling kind) {
    if (!hasLoops(entry)) return;
    optimiser.run(entry,
                  "loop-mssa(licm,loop-rotate),instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify");
    if (kind == Unrolling::Any) unrollStridedLoops(entry);
    planUnrolling(entry, kind);
  };
  // One item is simplified first: among several, the optimiser could no longer tell their accesses apart.
  unroll(Unrolling::Whole);
  optimiser.simplify(module);
  if (unrollShortArrays(entry)) optimiser.simplify(module);
  if (!variant.usesGroups && facts.dimensions > 1) variant.warpWidth = chooseWarpWidth(entry);
  optimiser.run(entry, "loop-simplify");  // Without its preheader, a loop would put more in a fork.
  if (coarsen(entry, facts, mustCoarsen, variant)) optimiser.simplify(module);
  unroll(Unrolling::Any);
  optimiser.finish(module);
}

}  // namespace

Variant generatePtx(const Module& program, const KernelInfo& kernel, const Facts& facts,
                    unsigned capability) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<TargetMachine> machine = createMachine(capability);
  const std::unique_ptr<llvm::Module> module = extractKernel(program, kernel, context);
  gpu::adaptLibrary(*module);
  for (Function& function : *module) {
    gpu::normalise(function);
    useHardwareMath(function);
    useHardwareRoots(function);
    markUniformCalls(function);
  }
  flattenAddressSpaces(*module);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());

  gpu::Optimiser optimiser(*machine);
  const auto tidy = [&](Function& function) { optimiser.tidy(function); };
  Function* entry = makeEntry(*module->getFunction(kernel.name), kernel, facts);
  inlineCalls(*entry, gpu::usesPrimitive, tidy);
  tidy(*entry);
  optimiser.run(*entry, "loop-simplify");
  keepOnly(*module, References().from({entry}));

  Variant variant;
  lowerPrimitives(*entry, kernel, facts, variant);
  optimiser.run(*entry, "sroa,instcombine<no-verify-fixpoint>,infer-address-spaces,simplifycfg");
  markUnaliased(*entry, facts);
  variant.isQuick = facts.quick && !loopsOverArrays(*entry);
  if (variant.isQuick) machine->setOptLevel(CodeGenOptLevel::Less);
  for (Function& function : *module) {
    if (function.isDeclaration()) continue;
    if (&function != entry) {
      function.setName("function");  // PTX allows few characters, and reserves names.
      passByReference(function);
    }
    // Lanes that part at an indirect branch take their cases one by one.
    function.addFnAttr("no-jump-tables", "true");
    if (kernel.flushesDenormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    if (variant.isQuick) forbidUnrolling(function);
  }
  if (!variant.isQuick) {
    tune(*entry, optimiser, facts, program.hints.contains("items"), variant);
  } else if (module->getInstructionCount() > maxUnoptimisedSize) {
    optimiser.runAll(*module);
  } else {
    tidy(*entry);
    keepOnly(*module, References().from({entry}));
  }
  hoistLoads(*entry);
  for (Function& function : *module) {
    splitBlockTransfers(function);
    flattenSwitches(function);
    protectHalfBytes(function);
    useHardwareDivision(function);
    useHardwareDistances(function);
    if (collapseRetryLoops(function)) optimiser.run(function, "instsimplify,simplifycfg");
    orderAtomics(function, kernel.flushesDenormals);
  }
  if (program.hints.contains("verify")) gpu::requireWellFormed(*module);
  variant.code = gpu::emit(*machine, *module, CodeGenFileType::AssemblyFile);
  if (hintOf(program, "dump") == "ptx") errs() << variant.code;
  return variant;
}

}  // namespace poclstatic::cuda
