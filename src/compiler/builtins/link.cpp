#include "compiler/builtins/link.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/IRMover.h>

#include "compiler/builtins/elementwise.hpp"
#include "compiler/builtins/expansion.hpp"
#include "compiler/builtins/library.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

using namespace builtins;

[[noreturn]] void failOnType(const llvm::Function& function) {
  fail(CL_BUILD_PROGRAM_FAILURE,
       "the built-in function " + function.getName().str() + " is declared with the wrong type");
}

void check(llvm::Error error) {
  if (error) fail(CL_BUILD_PROGRAM_FAILURE, "built-in library: " + llvm::toString(std::move(error)));
}

bool inLibrary(std::string_view name) {
  if (findSymbol(name)) return true;
  const auto signature = demangle(name);
  return signature && findScalarForm(*signature);
}

std::vector<llvm::CallInst*> callsTo(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::User* user : function.users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (!call || call->getCalledFunction() != &function) failOnType(function);
    calls.push_back(call);
  }
  return calls;
}

/// Sends the calls that allow approximations to NAME's cheaper variant, __relaxed_NAME.
void relaxCalls(llvm::Function& function) {
  if (!function.getReturnType()->isFPOrFPVectorTy()) return;
  std::string_view rest = function.getName();
  if (!consume(rest, "_Z")) return;
  const auto length = consumeNumber(rest);
  if (!length) return;
  constexpr std::string_view prefix = "__relaxed_";
  const std::string name = (llvm::Twine("_Z") + llvm::Twine(*length + prefix.size()) + prefix + rest).str();
  if (!inLibrary(name)) return;
  for (llvm::CallInst* call : callsTo(function)) {
    if (!call->hasApproxFunc()) continue;
    auto relaxed = function.getParent()->getOrInsertFunction(name, function.getFunctionType());
    llvm::cast<llvm::Function>(relaxed.getCallee())->setCallingConv(function.getCallingConv());
    call->setCalledFunction(relaxed);
  }
}

/// Whether a declaration has the parameters that its name promises.
bool matches(const llvm::Function& function, const Signature& signature) {
  return llvm::equal(function.args(), signature.parameters, [&](const auto& argument, const auto& parameter) {
    if (parameter.pointer) return argument.getType()->isPointerTy();
    return !parameter.isNumber() || argument.getType() == typeOf(function.getContext(), parameter);
  });
}

void expandCalls(llvm::Function& function, const Expansion& expansion) {
  for (llvm::CallInst* call : callsTo(function)) {
    Site site(*call);
    llvm::Value* result = expansion(site);
    if (!call->getType()->isVoidTy()) {
      if (!result || result->getType() != call->getType()) failOnType(function);
      call->replaceAllUsesWith(result);
    }
    call->eraseFromParent();
  }
  function.eraseFromParent();
}

class BuiltinLinker {
 public:
  explicit BuiltinLinker(llvm::Module& module) : module_(module), mover_(module) {}

  void run() {
    for (bool progress = true; progress;) {
      progress = false;
      for (const std::string& name : undefinedNames()) progress |= supply(name);
    }
    for (const std::string& name : defined_) {
      llvm::GlobalValue* value = module_.getNamedValue(name);
      value->setLinkage(llvm::GlobalValue::InternalLinkage);
      if (value->use_empty()) value->eraseFromParent();
    }
  }

 private:
  std::vector<std::string> undefinedNames() const {
    std::vector<std::string> names;
    for (const llvm::GlobalValue& value : module_.global_values()) {
      if (value.isDeclaration() && !value.use_empty()) names.push_back(value.getName().str());
    }
    return names;
  }

  bool supply(const std::string& name) {
    if (const Symbol* symbol = findSymbol(name)) return load(*symbol) != nullptr;
    const auto signature = demangle(name);
    llvm::Function* function = module_.getFunction(name);
    if (!signature || !function) return false;
    const Expansion expansion = findExpansion(*signature);
    const Symbol* scalar = expansion ? nullptr : findScalarForm(*signature);
    if (!expansion && !scalar) return false;
    if (!matches(*function, *signature)) failOnType(*function);
    if (expansion) {
      expandCalls(*function, expansion);
    } else {
      derive(*function, *signature, *llvm::cast<llvm::Function>(load(*scalar)));
    }
    return true;
  }

  void derive(llvm::Function& function, const Signature& signature, llvm::Function& scalar) {
    llvm::Type* pointee = nullptr;
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.pointer) pointee = typeOf(module_.getContext(), parameter)->getScalarType();
    }
    if (!defineElementwise(function, scalar, pointee)) failOnType(function);
    defined_.push_back(function.getName().str());
  }

  llvm::GlobalValue* load(const Symbol& symbol) {
    const llvm::StringRef name = symbol.name.text();
    if (llvm::GlobalValue* known = module_.getNamedValue(name); known && !known->isDeclaration())
      return known;
    auto piece = llvm::getLazyBitcodeModule({symbol.bitcode.text(), name}, module_.getContext());
    check(piece.takeError());
    (*piece)->setDataLayout(module_.getDataLayout());
    (*piece)->setTargetTriple(module_.getTargetTriple());
    llvm::GlobalValue* definition = (*piece)->getNamedValue(name);
    check(mover_.move(std::move(*piece), {definition}, nullptr, false));
    defined_.push_back(name.str());
    return module_.getNamedValue(name);
  }

  llvm::Module& module_;
  llvm::IRMover mover_;
  std::vector<std::string> defined_;
};

}  // namespace

bool isBuiltin(std::string_view name) {
  if (inLibrary(name)) return true;
  const auto signature = demangle(name);
  return signature && findExpansion(*signature);
}

void linkBuiltins(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) {
      relaxCalls(function);
    } else if (function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL && isBuiltin(function.getName())) {
      // The program's own overload must not capture the library's calls.
      function.setName(function.getName() + ".own");
    }
  }
  BuiltinLinker(module).run();
}

std::string_view builtinDeclarations() { return embedded::declarations().text(); }

}  // namespace poclstatic
