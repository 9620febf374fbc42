// The steps from the neutral module that every GPU's code generator takes.
#pragma once

#include <llvm/Support/CodeGen.h>

#include "compiler/builtins/signature.hpp"
#include "compiler/ir.hpp"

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

class Optimiser {
 public:
  explicit Optimiser(llvm::TargetMachine& machine);
  ~Optimiser();

  void run(llvm::Function& function, llvm::StringRef pipeline);
  void runAll(llvm::Module& module);

 private:
  struct Managers;
  std::unique_ptr<Managers> managers_;
};

void requireWellFormed(const llvm::Module& module);
/// Takes over `machineCode`, if it is given.
std::string emit(llvm::TargetMachine& machine, llvm::Module& module, llvm::CodeGenFileType type,
                 llvm::MachineModuleInfoWrapperPass* machineCode = nullptr);

}  // namespace poclstatic::gpu
