#include "compiler/kernel_module.hpp"

#include <llvm/IR/DebugInfo.h>

#include "compiler/builtins/link.hpp"
#include "compiler/passes.hpp"
#include "compiler/source_marks.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

// A call whose convention differs from its callee's is undefined, and the parts come from several sources.
void makeOrdinary(llvm::Function& function) {
  if (!function.isDeclaration()) function.setLinkage(llvm::Function::InternalLinkage);
  function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
  for (llvm::User* user : function.users()) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  }
}

}  // namespace

std::unique_ptr<llvm::Module> extractKernel(const Module& module, const KernelInfo& kernel,
                                            llvm::LLVMContext& context, bool keepsDebugInfo) {
  captureDiagnostics(context);
  std::unique_ptr<llvm::Module> code = openBitcode(module.bitcode, context);
  llvm::Function* entry = code->getFunction(kernel.name);
  require(entry && entry->arg_size() == kernel.arguments.size(), CL_INVALID_BINARY,
          "the program's code lacks the kernel");
  keepOnly(*code, References().from({entry}));
  if (!keepsDebugInfo) llvm::StripDebugInfo(*code);
  for (llvm::Function& function : *code) {
    if (function.isDeclaration()) continue;
    initialiseVariables(function);
    function.addFnAttr(ownFunctionAttribute);
  }

  linkBuiltins(*code);
  lowerOpaqueTypes(*code);
  lowerCasts(*code);
  for (llvm::Function& function : *code) {
    guardDivisions(function);
    dropValuePromises(function);
    if (&function != entry && !function.isIntrinsic()) makeOrdinary(function);
  }
  entry->setLinkage(llvm::Function::ExternalLinkage);
  return code;
}

}  // namespace poclstatic
