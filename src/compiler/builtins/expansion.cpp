#include "compiler/builtins/expansion.hpp"

#include <llvm/IR/Module.h>

namespace poclstatic::builtins {

llvm::Value* Site::call(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*, 8> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  auto callee = call_.getModule()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false));
  llvm::CallInst* call = CreateCall(callee, arguments);
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return call;
}

llvm::Value* Site::bitsOf(llvm::Value* value) {
  llvm::Type* type = value->getType();
  return CreateBitCast(value, type->getWithNewType(getIntNTy(type->getScalarSizeInBits())));
}

llvm::Type* typeOf(llvm::LLVMContext& context, const Parameter& parameter) {
  llvm::Type* element = llvm::Type::getIntNTy(context, parameter.bits);
  if (parameter.kind == Kind::Float) {
    element = parameter.bits == 16   ? llvm::Type::getHalfTy(context)
              : parameter.bits == 32 ? llvm::Type::getFloatTy(context)
                                     : llvm::Type::getDoubleTy(context);
  }
  return parameter.width == 1 ? element : llvm::FixedVectorType::get(element, parameter.width);
}

Expansion findExpansion(const Signature& signature) {
  for (const auto find : {findConversion, findTransfer, findRelational, findAtomic}) {
    if (Expansion expansion = find(signature)) return expansion;
  }
  return {};
}

}  // namespace poclstatic::builtins
