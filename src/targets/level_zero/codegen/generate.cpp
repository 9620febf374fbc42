#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

#include "compiler/inliner.hpp"
#include "compiler/isolation.hpp"
#include "compiler/kernel_module.hpp"
#include "compiler/llvm_startup.hpp"
#include "runtime/hints.hpp"
#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

/// The non-uniform instructions came with SPIR-V 1.3.
std::unique_ptr<TargetMachine> createMachine(bool nonUniformGroups) {
  const Triple triple(nonUniformGroups ? "spirv64v1.3-unknown-unknown" : "spirv64v1.2-unknown-unknown");
  static const Target* const target = [&] {
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
    // Every driver has this one.
    setLlvmOption("spirv-ext", "+SPV_INTEL_subgroups");
    std::string problem;
    return TargetRegistry::lookupTarget(triple, problem);
  }();
  // The driver optimises, and the back end's own passes would only undo the legalisation.
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, "", "", {}, std::nullopt, std::nullopt, CodeGenOptLevel::None));
}

/// LLVM 22 remembers the id of each block for good, under the address of its machine function, and gives a
/// later function at that address the same ids. So no address is used twice: one that comes again stays
/// taken.
MachineModuleInfoWrapperPass* placeMachineCode(const TargetMachine& machine, llvm::Module& module) {
  static DenseSet<void*> used;
  auto* pass = new MachineModuleInfoWrapperPass(&machine);
  for (unsigned number = 0; Function& function : module) {
    if (function.isDeclaration()) continue;
    void* place = nullptr;
    while (place == nullptr || !used.insert(place).second) place = ::operator new(sizeof(MachineFunction));
    std::unique_ptr<MachineFunction> code(new (place) MachineFunction(
        function, machine, *machine.getSubtargetImpl(function), pass->getMMI().getContext(), number++));
    pass->getMMI().insertFunction(function, std::move(code));
  }
  return pass;
}

bool canBePassed(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return isUsualNumber(vector->getElementType()) &&
           is_contained({2U, 3U, 4U, 8U, 16U}, vector->getNumElements());
  return isUsualNumber(type) || type->isIntegerTy(1) || type->isPointerTy() || type->isVoidTy();
}

/// Only the entry has the launch's parameters, and through them the constants.
bool mustInline(const Function& function) {
  const auto mayNameVariable = [](const Instruction& instruction) {
    return any_of(instruction.operands(), [](const Value* operand) {
      return isa<GlobalVariable, ConstantExpr>(operand) ||
             (isa<ConstantAggregate>(operand) && cast<Constant>(operand)->needsRelocation());
    });
  };
  return gpu::usesPrimitive(function) || !all_of(function.getFunctionType()->subtypes(), canBePassed) ||
         any_of(function.args(), [](const Argument& argument) { return argument.hasByValAttr(); }) ||
         any_of(instructions(function), mayNameVariable);
}

bool accessesOddVector(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(&instruction)->isVectorTy() &&
         !canBePassed(getLoadStoreType(&instruction));
}

void legalise(Function& function, gpu::Optimiser& optimiser) {
  lowerMemoryIntrinsics(function);
  lowerAtomics(function);
  optimiser.run(function, "expand-reductions");
  splitComposites(function);
  optimiser.run(function,
                any_of(instructions(function), accessesOddVector) ? "scalarizer<load-store>" : "scalarizer");
  optimiser.run(function, "early-cse,simplifycfg,adce,lower-switch");
  lowerArithmeticIntrinsics(function);
  widenOddIntegers(function);
}

/// Leaves nothing that would become a decoration, or that depends on how the program was put together.
void stripDown(Function& function, const Dialect& dialect) {
  if (function.isIntrinsic()) return;
  function.setAttributes({});
  if (function.getCallingConv() != CallingConv::SPIR_KERNEL) function.setCallingConv(CallingConv::SPIR_FUNC);
  if (function.hasLocalLinkage()) function.setName("function.");
  for (Instruction& instruction : instructions(function)) {
    for (const Value* value : instruction.operands()) {
      if (!dialect.doubles && value->getType()->getScalarType()->isDoubleTy()) refuse("double precision");
    }
    instruction.dropUnknownNonDebugMetadata();
    instruction.dropPoisonGeneratingFlags();
    if (auto* call = dyn_cast<CallInst>(&instruction); call && !call->getCalledFunction()->isIntrinsic()) {
      call->setAttributes({});
      call->setCallingConv(CallingConv::SPIR_FUNC);
    }
  }
}

Code generate(const Module& program, const KernelInfo& kernel, const Dialect& dialect) {
  LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<llvm::Module> module = extractKernel(program, kernel, context);
  gpu::adaptLibrary(*module);
  useDriverMath(*module);
  for (Function& function : *module) gpu::normalise(function);
  const std::unique_ptr<TargetMachine> plainMachine = createMachine(false);
  module->setTargetTriple(plainMachine->getTargetTriple());
  module->setDataLayout(plainMachine->createDataLayout());

  gpu::Optimiser optimiser(*plainMachine);
  const auto tidy = [&](Function& function) { optimiser.tidy(function); };
  const auto forEachBody = [&](const auto& step) {
    for (Function& function : *module) {
      if (!function.isDeclaration()) step(function);
    }
  };
  Function* entry = makeEntry(*module->getFunction(kernel.name), kernel);
  inlineCalls(*entry, mustInline, tidy);
  keepOnly(*module, References().from({entry}));
  forEachBody([&](Function& function) {
    optimiser.run(
        function,
        "lower-expect,lower-constant-intrinsics,sroa,early-cse,simplifycfg,infer-address-spaces,adce");
  });

  Code code;
  const unsigned subGroupSize = dialect.subGroupSize(kernel);
  lowerPrimitives(*entry, subGroupSize, dialect.nonUniformGroups, code);
  keepOnly(*module, References().from({entry}));
  tabulateConstants(*entry, code);
  forEachBody([&](Function& function) {
    legalise(function, optimiser);
    code.dividesExactly = code.dividesExactly || dividesExactly(function);
  });
  entry = bindParameters(*entry, code);
  simplifyPointers(*module);
  forEachBody([&](Function& function) {
    cancelTruncations(function);
    optimiser.run(function, "adce");
  });
  keepOnly(*module, References().from({entry}));
  for (Function& function : *module) stripDown(function, dialect);
  if (code.usesSubGroups) {
    Constant* size = ConstantInt::get(Type::getInt32Ty(context), subGroupSize);
    entry->setMetadata("intel_reqd_sub_group_size", MDNode::get(context, ConstantAsMetadata::get(size)));
  }

  gpu::requireWellFormed(*module);
  if (hintOf(program, "dump") == "spirv") module->print(errs(), nullptr);
  const std::unique_ptr<TargetMachine> machine =
      createMachine(code.usesSubGroups && dialect.nonUniformGroups);
  module->setTargetTriple(machine->getTargetTriple());
  code.bytes = gpu::emit(*machine, *module, CodeGenFileType::ObjectFile, placeMachineCode(*machine, *module));
  return code;
}

}  // namespace

Code generateSpirv(const Module& program, const KernelInfo& kernel, const Dialect& dialect) {
  // The back end keeps its analysis of the module in a static variable.
  static constinit std::mutex backEnd;
  const std::scoped_lock lock(backEnd);
  Code code;
  runIsolated([&] { code = generate(program, kernel, dialect); });
  return code;
}

}  // namespace poclstatic::level_zero
