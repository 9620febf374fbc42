#include "compiler/executable.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/passes.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

void eraseVariable(llvm::Module& code, llvm::StringRef name) {
  if (llvm::GlobalVariable* variable = code.getNamedGlobal(name)) variable->eraseFromParent();
}

void resolveAliases(llvm::Module& code) {
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(code.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

/// The constructors of C++ objects, in order, each made a kernel.
std::vector<llvm::Function*> takeConstructors(llvm::Module& code) {
  std::multimap<uint64_t, llvm::Function*> byPriority;
  if (const llvm::GlobalVariable* list = code.getNamedGlobal("llvm.global_ctors");
      list && list->hasInitializer()) {
    for (const llvm::Value* operand : list->getInitializer()->operands()) {
      const auto* entry = llvm::cast<llvm::Constant>(operand);
      auto* function = llvm::dyn_cast<llvm::Function>(entry->getAggregateElement(1U));
      if (function && function->arg_empty())
        byPriority.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(), function);
    }
  }
  eraseVariable(code, "llvm.global_ctors");

  std::vector<llvm::Function*> constructors;
  for (const auto& [priority, function] : byPriority) {
    auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(code.getContext()), false);
    auto* kernel = llvm::Function::Create(type, llvm::Function::InternalLinkage, "constructor.", code);
    kernel->setCallingConv(llvm::CallingConv::SPIR_KERNEL);
    function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(code.getContext(), "", kernel));
    builder.CreateCall(function);
    builder.CreateRetVoid();
    constructors.push_back(kernel);
  }
  return constructors;
}

/// Only blocks take a function's address. That of an enqueued kernel becomes its index, and the rest are
/// never read, since Clang calls blocks directly.
void replaceFunctionAddresses(llvm::Module& code, llvm::ArrayRef<llvm::Function*> kernels) {
  const auto replace = [](llvm::Function& function, uint64_t number) {
    function.removeDeadConstantUsers();
    auto* integer = llvm::ConstantInt::get(llvm::Type::getInt64Ty(function.getContext()), number);
    function.replaceUsesWithIf(llvm::ConstantExpr::getIntToPtr(integer, function.getType()),
                               [](llvm::Use& use) {
                                 const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
                                 return !call || !call->isCallee(&use);
                               });
  };
  for (const auto [index, kernel] : llvm::enumerate(kernels)) replace(*kernel, index);
  for (llvm::Function& function : code) replace(function, 0);
}

void dropUnreachable(llvm::Module& code, llvm::ArrayRef<llvm::Function*> kernels) {
  std::vector<llvm::GlobalValue*> roots(kernels.begin(), kernels.end());
  // Unused variables still count towards CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE.
  for (llvm::GlobalVariable& variable : code.globals()) {
    if (variable.getAddressSpace() == globalSpace && variable.hasInitializer() && !variable.isConstant())
      roots.push_back(&variable);
  }
  keepOnly(code, References().from(roots));
}

void internalise(llvm::GlobalObject& object) {
  llvm::SmallVector<llvm::MDNode*, 1> descriptions;
  object.getMetadata(llvm::LLVMContext::MD_dbg, descriptions);
  object.clearMetadata();
  if (object.isDeclaration()) return;
  for (llvm::MDNode* description : descriptions) object.addMetadata(llvm::LLVMContext::MD_dbg, *description);
  object.setComdat(nullptr);
  object.setSection("");
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&object); function && isKernel(*function)) return;
  object.setLinkage(llvm::GlobalValue::InternalLinkage);
  // No name of the program's may be mistaken for a built-in, or for a C function that LLVM knows.
  if (object.hasName()) object.setName(object.getName() + ".");
}

/// Says how inexact float division and square root may be, in the same way for source and SPIR-V.
void markAccuracy(llvm::Function& function) {
  llvm::MDBuilder metadata(function.getContext());
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (!instruction.getType()->getScalarType()->isFloatTy()) continue;
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const bool isRoot = call && call->getCalledOperand()->getName().starts_with("_Z4sqrt");
    if (isRoot || instruction.getOpcode() == llvm::Instruction::FDiv)
      instruction.setMetadata(llvm::LLVMContext::MD_fpmath, metadata.createFPMath(isRoot ? 3 : 2.5F));
  }
}

}  // namespace

void prepareObject(llvm::Module& code, const Options& options, bool isFromSource) {
  for (const char* name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations", "llvm.global_dtors"})
    eraseVariable(code, name);
  code.setModuleInlineAsm("");
  // Versions and flags, on which the parts of a link need not agree.
  for (llvm::NamedMDNode& list : llvm::make_early_inc_range(code.named_metadata())) {
    if (list.getName() != "llvm.dbg.cu") code.eraseNamedMetadata(&list);
  }
  if (!code.named_metadata_empty())
    code.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);

  const bool isExact = llvm::is_contained(options.clangFlags, "-cl-fp32-correctly-rounded-divide-sqrt");
  for (llvm::Function& function : code) {
    if (!isExact) markAccuracy(function);
    // C99 wants an inline function to be defined once more elsewhere, which kernels never do.
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::Function::LinkOnceAnyLinkage);
    if (!isKernel(function)) continue;
    function.removeDeadConstantUsers();
    const bool isBlock = function.hasAddressTaken();
    if (isBlock) function.setLinkage(llvm::Function::InternalLinkage);
    if (options.uniformGroups || (isFromSource && options.isOpenClC1()))
      function.addFnAttr(uniformGroupsAttribute);
    if (options.flushDenormals) function.addFnAttr(flushDenormalsAttribute);
    if (isFromSource) function.addFnAttr(fromSourceAttribute);
  }
}

void makeExecutable(llvm::Module& code, const Options& options, Module& module) {
  resolveAliases(code);
  const std::vector<llvm::Function*> constructors = takeConstructors(code);
  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : code) {
    if (isKernel(function)) kernels.push_back(&function);
  }
  replaceFunctionAddresses(code, kernels);
  dropUnreachable(code, kernels);
  if (const std::string errors = findLinkErrors(code); !errors.empty())
    fail(CL_BUILD_PROGRAM_FAILURE, errors);

  module.printfCalls = lowerPrintf(code);
  module.data = lowerProgramData(code);
  for (const llvm::Function* constructor : constructors)
    module.data.constructors.push_back(llvm::find(kernels, constructor) - kernels.begin());

  References references;
  for (llvm::Function* kernel : kernels) {
    module.kernels.push_back(describeKernel(*kernel, references));
    module.kernels.back().flushesDenormals |= options.flushDenormals;
  }
  // A kernel's descendants print to its buffer.
  const bool blockPrints =
      llvm::any_of(module.kernels, [](const KernelInfo& info) { return info.hidden && info.prints; });
  for (KernelInfo& info : module.kernels) info.prints |= info.enqueues && blockPrints;
  for (llvm::GlobalObject& object : code.global_objects()) internalise(object);
}

}  // namespace poclstatic
