#pragma once

// Small questions about values.

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

namespace poclstatic::cpu {

using InstructionTest = llvm::function_ref<bool(const llvm::Instruction&)>;

inline unsigned componentsOf(const llvm::Type* type) {
  return type->isVectorTy() ? llvm::cast<llvm::FixedVectorType>(type)->getNumElements() : 1;
}

inline bool isComposite(const llvm::Type* type) { return type->isVectorTy() || type->isAggregateType(); }

inline bool synchronises(const llvm::Instruction& access) { return access.isAtomic() || access.isVolatile(); }

/// Neither an intrinsic nor a primitive.
bool isRealCall(const llvm::Instruction& instruction);

/// The first multiple of a power of two from this address on.
llvm::Value* alignedUp(llvm::IRBuilderBase& builder, llvm::Value* address, uint64_t alignment);

/// The instructions that some roots are computed from. The search goes on through those that `pass`.
llvm::DenseSet<llvm::Instruction*> sourcesOf(llvm::SmallVector<llvm::Value*> roots, InstructionTest passes);
/// The same, without going through memory.
llvm::DenseSet<llvm::Instruction*> sourcesOf(llvm::SmallVector<llvm::Value*> roots);
/// What the addresses of a function's loads and stores are computed from.
llvm::DenseSet<llvm::Instruction*> sourcesOfAddresses(llvm::Function& function);

/// The instructions that `isRoot` picks, and all that is computed from them.
llvm::DenseSet<const llvm::Value*> dependentsOf(const llvm::Function& function, InstructionTest isRoot);

}  // namespace poclstatic::cpu
