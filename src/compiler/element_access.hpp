#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace poclstatic {

/// A load or store of `array[index]`, where the array is private and short and the index is not a constant.
class ElementAccess {
 public:
  static std::optional<ElementAccess> of(llvm::Instruction& access, llvm::AllocaInst& array);

  uint64_t arrayLength() const { return count_; }
  /// Replaces it with a choice among the elements, which can then live in registers.
  void unroll();

 private:
  ElementAccess(llvm::Instruction& access, llvm::AllocaInst& array, uint64_t count, int64_t first)
      : access_(&access), array_(&array), type_(getLoadStoreType(&access)), count_(count), first_(first) {}

  llvm::Value* element(llvm::IRBuilderBase& builder, uint64_t number) const;
  llvm::Value* load(llvm::IRBuilderBase& builder, uint64_t number) const;
  llvm::Value* load(llvm::IRBuilderBase& builder, llvm::Value* index, uint64_t depth) const;
  llvm::Value* isAt(llvm::IRBuilderBase& builder, llvm::Value* index, uint64_t number) const;

  llvm::Instruction* access_;
  llvm::AllocaInst* array_;
  llvm::Type* type_;
  uint64_t count_;
  int64_t first_;  // the element that index zero means
};

}  // namespace poclstatic
