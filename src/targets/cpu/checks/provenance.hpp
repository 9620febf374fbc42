#pragma once

#include <llvm/ADT/MapVector.h>

#include <array>

#include "targets/cpu/checks/check_builder.hpp"

namespace poclstatic::cpu {

/// Works out, as code, which object each pointer of a kernel was derived from and where in it it points.
/// It follows the pointer's arithmetic and not its value, so a pointer that strays into another object is
/// still outside its own, and a private array does not escape.
class Provenance {
 public:
  struct Origin {
    llvm::Value* offset;
    llvm::Value* size;
    llvm::Value* writableSize;
    llvm::Value* name;
    llvm::Value* isLocal;

    bool isKnown() const { return !llvm::isa<llvm::ConstantInt>(name); }
  };

  /// An origin, with the last steps of the offset kept apart.
  struct Place {
    Origin origin;
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> terms;

    llvm::Value* offset(llvm::IRBuilderBase& builder) const;
  };

  /// What the kernel's callees access has been inlined. It must not change while this exists, but by checks.
  Provenance(llvm::Function& kernel, const KernelInfo& info);

  Place locate(llvm::IRBuilderBase& builder, llvm::Value* pointer);

  /// `pointer` has been guarded, and its uses are now those of `result`.
  void replace(llvm::Value* pointer, llvm::Value* result);

  /// Optimisations would lose the names and bounds of variables, so these calls bracket them.
  static void markVariables(llvm::Module& module);
  static void unmarkVariables(llvm::Module& module);

 private:
  Origin of(llvm::Value* pointer);
  Origin derive(llvm::Value* pointer);
  Origin ofArgument(llvm::Argument& argument);
  Origin ofPhi(llvm::PHINode& phi);
  Origin ofInteger(llvm::Instruction& cast);
  Origin search(llvm::Instruction& pointer);
  Origin ofExtent(CheckBuilder& builder, llvm::Value* extent, llvm::Value* pointer);
  Origin whole(llvm::Value* size, const llvm::Twine& name, unsigned space);
  Origin unknown();

  llvm::Function& kernel_;
  const KernelInfo& info_;
  CheckBuilder entry_;
  llvm::DenseMap<const llvm::Value*, Origin> origins_;
};

}  // namespace poclstatic::cpu
