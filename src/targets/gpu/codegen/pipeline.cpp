#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "runtime/error.hpp"
#include "targets/gpu/codegen/passes.hpp"

namespace poclstatic::gpu {

using namespace llvm;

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

struct Optimiser::Managers {
  explicit Managers(TargetMachine& machine) : builder(&machine, tuning()) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  static PipelineTuningOptions tuning() {
    PipelineTuningOptions options;
    options.LoopVectorization = options.LoopInterleaving = options.SLPVectorization = false;
    return options;
  }

  /// The caller goes on to change the module.
  void run(ModulePassManager& passes, llvm::Module& module) {
    passes.run(module, modules);
    modules.clear();
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

Optimiser::Optimiser(TargetMachine& machine) : managers_(std::make_unique<Managers>(machine)) {}
Optimiser::~Optimiser() = default;

void Optimiser::run(Function& function, StringRef pipeline) {
  FunctionPassManager passes;
  cantFail(managers_->builder.parsePassPipeline(passes, pipeline));
  passes.run(function, managers_->functions);
  managers_->functions.clear();
}

void Optimiser::simplify(llvm::Module& module) {
  ModulePassManager passes;
  managers_->builder.invokePipelineStartEPCallbacks(passes, OptimizationLevel::O3);
  passes.addPass(
      managers_->builder.buildModuleSimplificationPipeline(OptimizationLevel::O3, ThinOrFullLTOPhase::None));
  managers_->run(passes, module);
}

void Optimiser::finish(llvm::Module& module) {
  auto passes =
      managers_->builder.buildModuleOptimizationPipeline(OptimizationLevel::O3, ThinOrFullLTOPhase::None);
  managers_->run(passes, module);
}

void requireWellFormed(const llvm::Module& module) {
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(module, &stream))
    fail(CL_INVALID_PROGRAM_EXECUTABLE, "the GPU's code is malformed: " + problems);
}

std::string emit(TargetMachine& machine, llvm::Module& module, CodeGenFileType type,
                 MachineModuleInfoWrapperPass* machineCode) {
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  require(!machine.addPassesToEmitFile(passes, stream, nullptr, type, true, machineCode),
          CL_COMPILER_NOT_AVAILABLE, "the back end cannot emit the GPU's code");
  passes.run(module);
  return std::string(text);
}

}  // namespace poclstatic::gpu
