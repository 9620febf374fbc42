// The steps from the neutral module that every GPU's code generator takes.
#pragma once

#include <llvm/Support/CodeGen.h>

#include "compiler/builtins/signature.hpp"
#include "compiler/ir.hpp"
#include "runtime/module.hpp"

namespace llvm {
class MachineModuleInfoWrapperPass;
class TargetMachine;
}  // namespace llvm

namespace poclstatic::gpu {

/// Empty unless it is a built-in that returns a value.
std::optional<builtins::Signature> builtinSignature(const llvm::Function& function);
/// Makes asynchronous copies cooperative, accesses to pixels whole, and narrow differences wide.
void adaptLibrary(llvm::Module& module);

/// Drops the neutral target's conventions, and the promises about aliasing that kernels do not keep.
void normalise(llvm::Function& function);

/// A primitive's name without its prefix, or empty for any other function or call.
llvm::StringRef primitiveName(const llvm::Function& function);
llvm::StringRef primitiveName(const llvm::CallInst& call);
llvm::SmallVector<llvm::CallInst*> primitiveCalls(llvm::Function& function);
bool usesPrimitive(const llvm::Function& function);

/// A value of that type, made one element at a time. A scalar operand stands for a whole vector.
llvm::Value* mapElements(llvm::IRBuilderBase& builder, llvm::Type* type,
                         llvm::ArrayRef<llvm::Value*> operands,
                         llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> scalar);
/// Emits `for (i = first; i < end; i += step) body(i)`, and leaves the builder behind it.
void emitLoop(llvm::IRBuilderBase& builder, llvm::Value* first, llvm::Value* end, llvm::Value* step,
              llvm::function_ref<void(llvm::Value*)> body);

class Optimiser {
 public:
  explicit Optimiser(llvm::TargetMachine& machine);
  ~Optimiser();

  void run(llvm::Function& function, llvm::StringRef pipeline);
  void tidy(llvm::Function& function) { run(function, "sroa,early-cse,simplifycfg"); }
  /// The two halves of LLVM's -O3. Only the second unrolls loops in part.
  void simplify(llvm::Module& module);
  void finish(llvm::Module& module);
  void runAll(llvm::Module& module) {
    simplify(module);
    finish(module);
  }

 private:
  struct Managers;
  std::unique_ptr<Managers> managers_;
};

void requireWellFormed(const llvm::Module& module);
/// Takes over `machineCode`, if it is given.
std::string emit(llvm::TargetMachine& machine, llvm::Module& module, llvm::CodeGenFileType type,
                 llvm::MachineModuleInfoWrapperPass* machineCode = nullptr);

}  // namespace poclstatic::gpu
