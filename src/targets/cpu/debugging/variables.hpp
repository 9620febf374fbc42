#pragma once

#include <vector>

#include "targets/cpu/vectoriser/regions.hpp"

namespace llvm {
class DILocalVariable;
}

namespace poclstatic::cpu {

/// Carries a kernel's variables and lines through the code generator, for a debugger. A variable stays in
/// memory wherever the generator puts it, and an opaque call announces its address. At the end each call
/// becomes a store to a stack slot, which the debug information points through.
///
/// Call these in order.
class DebugVariables {
 public:
  /// Checks follow pointers in registers, so with `copiesPointers` the debugger is shown copies of them.
  void pin(llvm::Function& kernel, bool copiesPointers);
  /// Other work-items run during a barrier, and overwrite the slots.
  static void announceAfterBarriers(llvm::Function& body);
  /// A line may have code in several regions, and gdb sets one breakpoint for each inlined copy.
  void inlineRegions(const Regions& regions, const KernelInfo& kernel);
  void describe(llvm::Function& entry) const;

 private:
  void pinVariables(llvm::Function& function, bool copiesPointers);
  void adoptGlobals(llvm::Function& function);
  void announce(llvm::Function& function, llvm::Value* address, llvm::DILocalVariable* variable);

  std::vector<llvm::DILocalVariable*> variables_{nullptr};  // The first stands for the work-item's ids.
  llvm::DISubprogram* driver_ = nullptr;
};

}  // namespace poclstatic::cpu
