#pragma once

#include <llvm/IR/IRBuilder.h>

#include "targets/cuda/codegen/control_flow.hpp"
#include "targets/cuda/codegen/variation.hpp"

namespace poclstatic::cuda {

/// The lanes of a sub-group that come to a block together. The hardware lets lanes that have parted run on
/// apart, so it cannot be asked. Instead they vote at each branch that leads there.
class Members {
 public:
  /// The function's loops must be in simplified form. `all` has the sub-group's lanes.
  Members(llvm::Function& function, llvm::Value* all);

  /// Null if lanes may come by several ways, or out of different rounds of a loop.
  llvm::Value* at(llvm::BasicBlock* block);

 private:
  bool isTraceable(llvm::BasicBlock* block, llvm::SmallPtrSetImpl<llvm::BasicBlock*>& seen) const;
  llvm::Value* trace(llvm::BasicBlock* block);
  llvm::Value* taking(llvm::BasicBlock* from, llvm::BasicBlock* to);

  llvm::Value* all_;
  ControlFlow flow_;
  Variation lanes_;
  bool isReducible_;
  llvm::DenseMap<llvm::BasicBlock*, llvm::Value*> traced_;
};

}  // namespace poclstatic::cuda
