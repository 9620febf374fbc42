#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace poclstatic {

/// Everything that is done with a private array's address.
struct ArrayUses {
  explicit ArrayUses(llvm::AllocaInst& array);

  llvm::SetVector<llvm::Instruction*> pointers;
  llvm::SetVector<llvm::Instruction*> accesses;
  llvm::SmallVector<llvm::IntrinsicInst*> markers;  // of its lifetime
  bool escapes = false;                             // so there may be other accesses
};

/// Zero unless the size is a constant.
uint64_t bytesOf(const llvm::AllocaInst& array);
llvm::SmallVector<llvm::AllocaInst*> arraysOf(llvm::Function& kernel);

}  // namespace poclstatic
