#include <llvm/IR/InstIterator.h>

#include "compiler/builtins/link.hpp"
#include "compiler/passes.hpp"

namespace poclstatic {
namespace {

bool isProvided(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  return function.getIntrinsicID() != llvm::Intrinsic::not_intrinsic || name == "printf" ||
         name == "__translate_sampler_initializer" || isBuiltin(name);
}

std::string quoted(const llvm::GlobalValue& value) { return "'" + sourceName(value) + "'"; }

std::string findBadCall(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call) continue;
    const auto* callee = llvm::dyn_cast<llvm::Function>(call->getCalledOperand());
    if (call->isInlineAsm())
      return errorAt(function, quoted(function) + " uses inline assembly, which is not supported");
    if (!callee) return errorAt(function, quoted(function) + " calls a function through a pointer");
    if (!callee->isDeclaration() && call->getFunctionType() != callee->getFunctionType())
      return errorAt(*callee, quoted(*callee) + " has another type where " + quoted(function) + " calls it");
  }
  return {};
}

class RecursionSearch {
 public:
  std::string from(llvm::Function& function) {
    if (function.isDeclaration() || finished_.contains(&function)) return {};
    if (!path_.insert(&function)) return describeCycle(function);
    for (llvm::GlobalValue* value : references_.of(function)) {
      auto* callee = llvm::dyn_cast<llvm::Function>(value);
      if (std::string error = callee ? from(*callee) : ""; !error.empty()) return error;
    }
    finished_.insert(path_.pop_back_val());
    return {};
  }

 private:
  std::string describeCycle(const llvm::Function& function) const {
    std::string cycle;
    for (const auto* step = llvm::find(path_, &function); step != path_.end(); ++step)
      cycle += sourceName(**step) + " -> ";
    return errorAt(function, "OpenCL does not allow recursion: " + cycle + sourceName(function));
  }

  References references_;
  llvm::SetVector<const llvm::Function*> path_;
  llvm::DenseSet<const llvm::Function*> finished_;
};

}  // namespace

std::string findLinkErrors(llvm::Module& module) {
  std::string errors;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration()) errors += errorAt(variable, "undefined variable " + quoted(variable));
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration() && !isProvided(function))
      errors += errorAt(function, "undefined function " + quoted(function));
    if (function.hasFnAttribute(llvm::Attribute::Naked))
      errors += errorAt(function, quoted(function) + " is naked, and so would need inline assembly");
    errors += findBadCall(function);
  }
  RecursionSearch search;
  for (llvm::Function& function : module) {
    if (const std::string error = search.from(function); !error.empty()) return errors + error;
  }
  return errors;
}

}  // namespace poclstatic
