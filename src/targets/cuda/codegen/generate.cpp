#include "targets/cuda/codegen/generate.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/inliner.hpp"
#include "compiler/kernel_module.hpp"
#include "runtime/error.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

std::unique_ptr<TargetMachine> createMachine(unsigned capability) {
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
                                  std::nullopt, CodeGenOptLevel::Aggressive));
}

class Optimiser {
 public:
  explicit Optimiser(TargetMachine& machine) : builder_(&machine, tuning()) {
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(components_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
  }

  void run(Function& function, StringRef pipeline) {
    FunctionPassManager passes;
    cantFail(builder_.parsePassPipeline(passes, pipeline));
    passes.run(function, functions_);
    functions_.clear();
  }

  void runAll(llvm::Module& module) {
    builder_.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(module, modules_);
  }

 private:
  static PipelineTuningOptions tuning() {
    PipelineTuningOptions options;
    options.LoopVectorization = options.LoopInterleaving = options.SLPVectorization = false;
    return options;
  }

  PassBuilder builder_;
  LoopAnalysisManager loops_;
  FunctionAnalysisManager functions_;
  CGSCCAnalysisManager components_;
  ModuleAnalysisManager modules_;
};

/// Drops the neutral target's conventions, and the promises about aliasing that kernels do not keep.
void normalise(Function& function) {
  function.setCallingConv(CallingConv::C);
  if (function.isDeclaration()) return;
  function.setLinkage(Function::InternalLinkage);
  function.setDoesNotThrow();
  function.removeFnAttr(Attribute::OptimizeNone);
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.dropUnknownNonDebugMetadata(
        {LLVMContext::MD_loop, LLVMContext::MD_range, LLVMContext::MD_prof, LLVMContext::MD_fpmath});
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) continue;
    call->setCallingConv(CallingConv::C);
    for (unsigned index = 0; index < call->arg_size(); ++index) {
      call->removeParamAttr(index, Attribute::NoAlias);
      call->removeParamAttr(index, Attribute::StructRet);
    }
    if (is_contained({Intrinsic::experimental_noalias_scope_decl, Intrinsic::prefetch},
                     call->getIntrinsicID()))
      call->eraseFromParent();
  }
}

bool usesPrimitive(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && call->getCalledFunction() && !primitiveName(*call->getCalledFunction()).empty();
  });
}

void requireWellFormed(const llvm::Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(module, &stream))
    fail(CL_INVALID_PROGRAM_EXECUTABLE, "the GPU's code is malformed: " + problems);
}

std::string emit(TargetMachine& machine, llvm::Module& module) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  require(!machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile),
          CL_COMPILER_NOT_AVAILABLE, "the back end cannot emit PTX");
  passes.run(module);
  return std::string(text);
}

}  // namespace

Variant generatePtx(const Module& program, const KernelInfo& kernel, const Facts& facts,
                    unsigned capability) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<TargetMachine> machine = createMachine(capability);
  const std::unique_ptr<llvm::Module> module = extractKernel(program, kernel, context);
  StripDebugInfo(*module);
  adaptLibrary(*module);
  for (Function& function : *module) {
    normalise(function);
    useHardwareMath(function);
    useHardwareRoots(function);
  }
  flattenAddressSpaces(*module);
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());

  Optimiser optimiser(*machine);
  const auto tidy = [&](Function& function) { optimiser.run(function, "sroa,early-cse,simplifycfg"); };
  Function* entry = makeEntry(*module->getFunction(kernel.name), kernel, facts);
  inlineCalls(*entry, usesPrimitive, tidy);
  tidy(*entry);
  keepOnly(*module, References().from({entry}));

  Variant variant;
  lowerPrimitives(*entry, kernel, facts, variant);
  optimiser.run(*entry, "sroa,instcombine<no-verify-fixpoint>,infer-address-spaces,simplifycfg");
  markUnaliased(*entry, facts);
  variant.itemsPerThread[coarseAxis(facts.dimensions)] = coarsen(*entry);
  for (Function& function : *module) {
    if (function.isDeclaration()) continue;
    if (&function != entry) function.setName("function");  // PTX allows few characters, and reserves names.
    // Lanes that part at an indirect branch take their cases one by one.
    function.addFnAttr("no-jump-tables", "true");
    if (kernel.flushesDenormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
  if (hasLoops(*entry)) {
    optimiser.run(*entry,
                  "loop-mssa(licm,loop-rotate),instcombine<no-verify-fixpoint>,simplifycfg,loop-simplify");
    planUnrolling(*entry);
  }
  optimiser.runAll(*module);
  hoistLoads(*entry);
  for (Function& function : *module) {
    flattenSwitches(function);
    protectHalfBytes(function);
    useHardwareDivision(function);
    orderAtomics(function, kernel.flushesDenormals);
  }
  if (program.hints.contains("verify")) requireWellFormed(*module);
  variant.code = emit(*machine, *module);
  if (const auto dump = program.hints.find("dump"); dump != program.hints.end() && dump->second == "ptx")
    errs() << variant.code;
  return variant;
}

}  // namespace poclstatic::cuda
