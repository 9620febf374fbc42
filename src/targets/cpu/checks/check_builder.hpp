#pragma once

#include <llvm/IR/IRBuilder.h>

#include "targets/cpu/checks/contract.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

/// The pieces that checks are made of. Everything that they pass is a number of 64 bits.
class CheckBuilder : public llvm::IRBuilder<> {
 public:
  using IRBuilder::IRBuilder;

  llvm::Value* query(Primitive kind, unsigned axis) { return callPrimitive(*this, kind, axis, getInt64Ty()); }
  llvm::SmallVector<llvm::Value*, 3> globalId();
  llvm::Value* linearLocalId();
  llvm::Value* groupSize();
  llvm::Value* subGroupSize();

  /// The address of a new C string.
  llvm::Constant* text(llvm::StringRef contents);
  /// Of the builder's source line.
  llvm::Constant* site(Site::Action action, const KernelInfo& kernel);

  /// Calls a function that touches none of the kernel's memory.
  llvm::CallInst* callOut(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments,
                          llvm::Type* result = nullptr);
  /// Moves to a new block that is run, before the present position, in the rare event of `condition`.
  void enterIf(llvm::Value* condition);
};

/// The built-in functions, whose first parameter is the fence's flags.
inline constexpr std::array groupBarrierNames{"_Z7barrierj", "_Z18work_group_barrierj",
                                              "_Z18work_group_barrierj12memory_scope"};
inline constexpr std::array subGroupBarrierNames{"_Z17sub_group_barrierj",
                                                 "_Z17sub_group_barrierj12memory_scope"};

/// The calls of a function that may not exist.
llvm::SmallVector<llvm::CallInst*> callsOf(llvm::Module& module, llvm::StringRef name);

/// As FILE:NUMBER, or empty.
std::string sourceLine(const llvm::DebugLoc& location);

}  // namespace poclstatic::cpu
