#include "compiler/builtins/elementwise.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace poclstatic::builtins {
namespace {

unsigned widthOf(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

bool corresponds(const llvm::Function& overload, const llvm::Function& scalar) {
  if (overload.getReturnType()->getScalarType() != scalar.getReturnType()) return false;
  const unsigned width = widthOf(overload.getReturnType());
  return llvm::equal(overload.args(), scalar.args(), [&](const auto& wide, const auto& narrow) {
    if (narrow.getType()->isPointerTy()) return wide.getType()->isPointerTy();
    return wide.getType() == narrow.getType() ||
           (wide.getType()->getScalarType() == narrow.getType() && widthOf(wide.getType()) == width);
  });
}

bool isPlainNumber(const llvm::Value* value) {
  return value->getType()->isIntegerTy() || value->getType()->isFloatingPointTy();
}

bool hasVectorForm(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::ReturnInst>(instruction)) return true;
  if (!isPlainNumber(&instruction)) return false;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const llvm::Intrinsic::ID id = call->getIntrinsicID();
    return llvm::isTriviallyVectorizable(id) && llvm::all_of(call->args(), [&](const llvm::Use& argument) {
             return llvm::isa<llvm::Constant>(argument) ||
                    !llvm::isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
           });
  }
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                   llvm::FreezeInst>(instruction) &&
         llvm::all_of(instruction.operand_values(), isPlainNumber);
}

bool canWiden(const llvm::Function& scalar) {
  return scalar.size() == 1 && !scalar.hasFnAttribute(llvm::Attribute::NoInline) &&
         llvm::all_of(scalar.args(), [](const auto& argument) { return isPlainNumber(&argument); }) &&
         llvm::all_of(scalar.front(), hasVectorForm);
}

void widen(llvm::IRBuilder<>& builder, llvm::Function& overload, llvm::Function& scalar) {
  const unsigned width = widthOf(overload.getReturnType());
  llvm::DenseMap<const llvm::Value*, llvm::Value*> widened;
  const auto splat = [&](llvm::Value* value) {
    return value->getType()->isVectorTy() ? value : builder.CreateVectorSplat(width, value);
  };
  const auto wide = [&](llvm::Value* value) { return splat(widened.lookup_or(value, value)); };
  for (const auto& [narrow, argument] : llvm::zip(scalar.args(), overload.args())) {
    widened[&narrow] = splat(&argument);
  }
  for (llvm::Instruction& instruction : scalar.front()) {
    if (instruction.isTerminator()) {
      builder.CreateRet(wide(instruction.getOperand(0)));
      break;
    }
    llvm::Type* type = llvm::FixedVectorType::get(instruction.getType(), width);
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      const llvm::Intrinsic::ID id = call->getIntrinsicID();
      llvm::SmallVector<llvm::Value*, 4> arguments;
      for (llvm::Use& argument : call->args()) {
        const bool staysScalar =
            llvm::isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
        arguments.push_back(staysScalar ? argument.get() : wide(argument));
      }
      widened[call] = builder.CreateIntrinsic(type, id, arguments,
                                              llvm::isa<llvm::FPMathOperator>(call) ? call : nullptr);
    } else {
      llvm::Instruction* copy = instruction.clone();
      for (llvm::Use& operand : copy->operands()) operand = wide(operand);
      copy->mutateType(type);
      widened[&instruction] = builder.Insert(copy);
    }
  }
}

void callPerElement(llvm::IRBuilder<>& builder, llvm::Function& overload, llvm::Function& scalar,
                    llvm::Type* pointee) {
  const unsigned width = widthOf(overload.getReturnType());
  const auto insert = [&](llvm::Value* whole, llvm::Value* element, unsigned index) {
    return width == 1 ? element : builder.CreateInsertElement(whole, element, index);
  };
  llvm::Value* result = llvm::PoisonValue::get(overload.getReturnType());
  llvm::Value* slot = pointee ? builder.CreateAlloca(pointee) : nullptr;
  llvm::Value* second =
      pointee ? llvm::PoisonValue::get(llvm::FixedVectorType::get(pointee, width)) : nullptr;
  llvm::Value* destination = nullptr;
  for (unsigned index = 0; index < width; ++index) {
    llvm::SmallVector<llvm::Value*, 4> arguments;
    for (const auto& [narrow, argument] : llvm::zip(scalar.args(), overload.args())) {
      if (argument.getType()->isPointerTy()) {
        destination = &argument;
        arguments.push_back(builder.CreateAddrSpaceCast(slot, narrow.getType()));
      } else if (argument.getType()->isVectorTy()) {
        arguments.push_back(builder.CreateExtractElement(&argument, index));
      } else {
        arguments.push_back(&argument);
      }
    }
    llvm::CallInst* call = builder.CreateCall(&scalar, arguments);
    call->setCallingConv(scalar.getCallingConv());
    result = insert(result, call, index);
    if (destination) second = insert(second, builder.CreateLoad(pointee, slot), index);
  }
  if (destination) builder.CreateStore(second, destination);
  builder.CreateRet(result);
}

}  // namespace

bool defineElementwise(llvm::Function& overload, llvm::Function& scalar, llvm::Type* pointee) {
  if (scalar.getReturnType()->isVoidTy() || !corresponds(overload, scalar)) return false;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(overload.getContext(), "", &overload));
  if (overload.getReturnType()->isVectorTy() && canWiden(scalar)) {
    widen(builder, overload, scalar);
  } else {
    callPerElement(builder, overload, scalar, pointee);
  }
  return true;
}

}  // namespace poclstatic::builtins
