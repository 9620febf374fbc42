#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

Type* passedType(Type* type) { return type->isPointerTy() ? Type::getInt64Ty(type->getContext()) : type; }

/// The builder would fold the conversion of a constant into an expression.
Value* convert(IRBuilderBase& builder, Value* value, Type* type) {
  if (value->getType() == type) return value;
  if (isa<ConstantData>(value) && type->isIntegerTy()) return ConstantInt::get(type, 0);
  return builder.Insert(CastInst::CreateBitOrPointerCast(value, type));
}

Value* passed(IRBuilderBase& builder, Value* value) {
  return convert(builder, value, passedType(value->getType()));
}

void passIntegers(Function& old) {
  const SmallVector<Type*> types(map_range(old.getFunctionType()->params(), passedType));
  Function* function = Function::Create(FunctionType::get(passedType(old.getReturnType()), types, false),
                                        Function::InternalLinkage, "", old.getParent());
  function->splice(function->end(), &old);
  IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (const auto [from, to] : zip(old.args(), function->args()))
    from.replaceAllUsesWith(convert(builder, &to, from.getType()));
  for (BasicBlock& block : *function) {
    auto* exit = dyn_cast<ReturnInst>(block.getTerminator());
    if (!exit || !exit->getReturnValue()) continue;
    builder.SetInsertPoint(exit);
    exit->setOperand(0, passed(builder, exit->getReturnValue()));
  }
  while (!old.use_empty()) {
    auto* call = cast<CallInst>(old.user_back());
    builder.SetInsertPoint(call);
    SmallVector<Value*> arguments;
    for (Value* argument : call->args()) arguments.push_back(passed(builder, argument));
    call->replaceAllUsesWith(convert(builder, builder.CreateCall(function, arguments), call->getType()));
    call->eraseFromParent();
  }
  old.eraseFromParent();
}

void expandConstants(Function& function) {
  SetVector<Constant*> expressions;
  for (Instruction& instruction : instructions(function)) {
    for (Value* operand : instruction.operands()) {
      if (auto* expression = dyn_cast<ConstantExpr>(operand)) expressions.insert(expression);
    }
  }
  if (expressions.empty()) return;
  convertUsersOfConstantsToInstructions(expressions.getArrayRef(), &function, false, true);
  expandConstants(function);
}

/// The first number in a type, if the type could be an array of such.
Type* unitOf(Type* whole, const DataLayout& layout) {
  Type* type = whole;
  while (type->getNumContainedTypes() != 0) type = type->getContainedType(0);
  const bool tiles =
      isUsualNumber(type) && layout.getTypeAllocSize(whole) % layout.getTypeAllocSize(type) == 0;
  return tiles ? type : Type::getInt8Ty(type->getContext());
}

Type* asArray(Type* type, const DataLayout& layout, uint64_t size) {
  Type* unit = unitOf(type, layout);
  return ArrayType::get(
      unit, std::max<uint64_t>(1, divideCeil(size, layout.getTypeAllocSize(unit).getFixedValue())));
}

/// One index, which counts numbers where it can, since that lets drivers keep small arrays in registers.
Value* flattenIndices(IRBuilderBase& builder, GetElementPtrInst& element) {
  const DataLayout& layout = element.getDataLayout();
  SmallMapVector<Value*, APInt, 4> strides;
  APInt offset(64, 0);
  element.collectOffset(layout, 64, strides, offset);
  Type* unit = unitOf(element.getResultElementType(), layout);
  const auto size = [&] { return static_cast<int64_t>(layout.getTypeAllocSize(unit)); };
  const auto isRagged = [&](const APInt& bytes) { return bytes.srem(size()) != 0; };
  if (isRagged(offset) || any_of(make_second_range(strides), isRagged)) unit = builder.getInt8Ty();
  Value* index = builder.getInt(offset.sdiv(size()));
  for (const auto& [value, stride] : strides) {
    Value* term = builder.CreateSExtOrTrunc(value, builder.getInt64Ty());
    if (stride != size()) term = builder.CreateMul(term, builder.getInt(stride.sdiv(size())));
    index = index == builder.getInt64(0) ? term : builder.CreateAdd(index, term);
  }
  return builder.Insert(GetElementPtrInst::Create(unit, element.getPointerOperand(), index));
}

Value* replaceVariable(IRBuilderBase& builder, const AllocaInst& old) {
  const std::optional<TypeSize> size = old.getAllocationSize(old.getDataLayout());
  if (!size) refuse("arrays of variable length");
  // The back end keeps a variable's alignment in a signed byte.
  const Align alignment = std::min(old.getAlign(), Align(64));
  const uint64_t slack = old.getAlign().value() - alignment.value();
  AllocaInst* variable =
      builder.CreateAlloca(asArray(old.getAllocatedType(), old.getDataLayout(), *size + slack));
  variable->setAlignment(alignment);
  if (slack == 0) return variable;
  return builder.CreatePtrAdd(variable,
                              builder.CreateAnd(builder.CreateNeg(passed(builder, variable)), slack));
}

Value* useIntegers(IRBuilderBase& builder, Instruction& instruction) {
  Type* type = instruction.getType();
  const auto pass = [&](Value* value) { return passed(builder, value); };
  if (auto* element = dyn_cast<GetElementPtrInst>(&instruction)) return flattenIndices(builder, *element);
  if (auto* variable = dyn_cast<AllocaInst>(&instruction)) return replaceVariable(builder, *variable);
  if (isa<StoreInst, ICmpInst>(instruction)) {
    instruction.setOperand(0, pass(instruction.getOperand(0)));
    if (isa<ICmpInst>(instruction)) instruction.setOperand(1, pass(instruction.getOperand(1)));
  } else if (!type->isPointerTy()) {
    return nullptr;
  } else if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return convert(builder,
                   builder.CreateAlignedLoad(passedType(type), load->getPointerOperand(), load->getAlign(),
                                             load->isVolatile()),
                   type);
  } else if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    return convert(builder, convertPhi(builder, *phi, passedType(type), pass), type);
  } else if (auto* cast = dyn_cast<CallInst>(&instruction)) {
    // Intel's compiler casts only pointers to bytes, and an index is what makes the back end see one.
    cast->setArgOperand(0, builder.Insert(GetElementPtrInst::Create(
                               builder.getInt8Ty(), cast->getArgOperand(0), builder.getInt64(0))));
  } else if (isa<SelectInst>(instruction)) {
    Value* chosen = pass(instruction.getOperand(1));
    return convert(builder,
                   builder.CreateSelect(instruction.getOperand(0), chosen, pass(instruction.getOperand(2))),
                   type);
  }
  return nullptr;
}

/// Null is null in every address space.
Value* cancelCasts(IRBuilderBase& /*builder*/, Instruction& cast) {
  if (!isa<AddrSpaceCastInst, PtrToIntInst>(cast)) return nullptr;
  Value* source = cast.getOperand(0);
  if (source->getType() == cast.getType()) return source;
  if (isa<ConstantData>(source)) return Constant::getNullValue(cast.getType());
  const auto* made = dyn_cast<IntToPtrInst>(source);
  return made && made->getOperand(0)->getType() == cast.getType() ? made->getOperand(0) : nullptr;
}

void simplifyPointers(Function& function) {
  expandConstants(function);
  rewrite(function, useIntegers);
  PointerType* global = PointerType::get(function.getContext(), globalSpace);
  const auto inUsedSpace = [&](Type* type) {
    return type->isPointerTy() && type->getPointerAddressSpace() == constantSpace ? global : type;
  };
  for (Instruction& instruction : instructions(function))
    instruction.mutateType(inUsedSpace(instruction.getType()));
  rewrite(function, cancelCasts);
  for (Instruction& instruction : instructions(function)) {
    IRBuilder<> builder(&instruction);
    for (Use& operand : instruction.operands()) {
      if (isa<ConstantData>(operand) && operand->getType()->isPointerTy())
        operand = convert(builder, builder.getInt64(0), inUsedSpace(operand->getType()));
    }
  }
}

}  // namespace

void simplifyPointers(llvm::Module& module) {
  for (GlobalVariable& variable : module.globals()) {
    const DataLayout& layout = module.getDataLayout();
    Type* type = variable.getValueType();
    variable.setAlignment(variable.getPointerAlignment(layout));
    variable.replaceInitializer(UndefValue::get(asArray(type, layout, layout.getTypeAllocSize(type))));
    variable.setLinkage(GlobalValue::InternalLinkage);
    variable.setName("variable.");
  }
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->hasLocalLinkage()) passIntegers(*function);
  }
  for (Function& function : module) simplifyPointers(function);
}

}  // namespace poclstatic::level_zero
