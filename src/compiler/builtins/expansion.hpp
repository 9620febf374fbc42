#pragma once

#include <llvm/IR/IRBuilder.h>

#include <functional>

#include "compiler/builtins/signature.hpp"

namespace poclstatic::builtins {

/// Stands before a call to a built-in, to write the instructions that replace it.
class Site : public llvm::IRBuilder<> {
 public:
  explicit Site(llvm::CallInst& call) : IRBuilder(&call), call_(call) {}

  llvm::Value* argument(unsigned index) const { return call_.getArgOperand(index); }
  unsigned argumentCount() const { return call_.arg_size(); }
  llvm::Type* resultType() const { return call_.getType(); }

  /// Calls a function of the library or a primitive.
  llvm::Value* call(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);

  /// The same bits, as integers of the elements' size.
  llvm::Value* bitsOf(llvm::Value* value);
  llvm::Value* magnitude(llvm::Value* value) { return CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value); }

 private:
  llvm::CallInst& call_;
};

/// The type of a number, or of what a pointer points to.
llvm::Type* typeOf(llvm::LLVMContext& context, const Parameter& parameter);

/// Writes a built-in at a site and returns its result, if it has one.
using Expansion = std::function<llvm::Value*(Site&)>;

/// Families that are one rule over thousands of names are expansions. Each of these gives an empty one
/// for a signature outside its family.
Expansion findConversion(const Signature& signature);
Expansion findTransfer(const Signature& signature);
Expansion findRelational(const Signature& signature);
Expansion findAtomic(const Signature& signature);
/// Any of them.
Expansion findExpansion(const Signature& signature);

}  // namespace poclstatic::builtins
