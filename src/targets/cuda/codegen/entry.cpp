#include "builtins/images/layout.h"
#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

constexpr Align parameterAlignment = Align::Constant<16>();

bool isBuffer(const ArgumentInfo& argument) {
  return argument.kind == ArgumentKind::GlobalPointer || argument.kind == ArgumentKind::ConstantPointer;
}

/// Bytes have no ABI to disagree about.
void passAsBytes(Argument& parameter, size_t size) {
  LLVMContext& context = parameter.getContext();
  size = std::max<size_t>(size, 1);
  parameter.addAttr(Attribute::getWithByValType(context, ArrayType::get(Type::getInt8Ty(context), size)));
  parameter.addAttr(Attribute::getWithAlignment(context, commonAlignment(parameterAlignment, size)));
}

Value* copyOf(IRBuilderBase& builder, Argument& bytes, Align alignment) {
  Type* type = bytes.getParamByValType();
  AllocaInst* copy = builder.CreateAlloca(type);
  copy->setAlignment(alignment);
  bytes.replaceAllUsesWith(copy);
  builder.CreateMemCpy(copy, alignment, &bytes, bytes.getParamAlign(),
                       copy->getDataLayout().getTypeAllocSize(type));
  return copy;
}

Value* knownValue(IRBuilderBase& builder, const Argument& original, const Facts& facts) {
  const auto known =
      find_if(facts.values, [&](const Facts::Value& value) { return value.argument == original.getArgNo(); });
  if (known == facts.values.end() || original.hasByValAttr()) return nullptr;
  Type* type = original.getType();
  if (type->isVectorTy()) return nullptr;
  Type* integer = builder.getIntNTy(original.getParent()->getDataLayout().getTypeSizeInBits(type));
  return builder.CreateBitOrPointerCast(builder.CreateTrunc(builder.getInt64(known->bits), integer), type);
}

Value* unpack(IRBuilderBase& builder, Argument& parameter, const Argument& original, const ArgumentInfo& info,
              const Facts& facts) {
  if (isBuffer(info)) {
    if (facts.aligned)
      parameter.addAttr(Attribute::getWithAlignment(builder.getContext(), parameterAlignment));
    return builder.CreateAddrSpaceCast(&parameter, builder.getPtrTy());
  }
  if (info.kind == ArgumentKind::Image) {
    passAsBytes(parameter, sizeof(pixels::ImageDescriptor));
    return copyOf(builder, parameter, Align::Of<pixels::ImageDescriptor>());
  }
  passAsBytes(parameter, info.size);
  if (original.hasByValAttr())
    return copyOf(builder, parameter, std::max(parameterAlignment, original.getParamAlign().valueOrOne()));
  if (info.kind == ArgumentKind::LocalPointer) {
    // The mask lets the optimiser see the alignment.
    Value* offset = builder.CreateLoad(builder.getInt64Ty(), &parameter);
    return dynamicShared(builder, builder.CreateAnd(offset, 0x7fff'fff0));
  }
  if (Value* known = knownValue(builder, original, facts)) return known;
  return builder.CreateAlignedLoad(original.getType(), &parameter, parameter.getParamAlign());
}

}  // namespace

Value* dynamicShared(IRBuilderBase& builder, Value* offset) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  constexpr StringLiteral name = "dynamic_shared";
  const bool followsVariables = any_of(
      localVariables(module), [&](const GlobalVariable* variable) { return variable->getName() != name; });
  GlobalVariable* start = module.getNamedGlobal(name);
  if (!start) {
    start = new GlobalVariable(module, ArrayType::get(builder.getInt8Ty(), 0), false,
                               GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                               GlobalValue::NotThreadLocal, localSpace);
    start->setAlignment(Align(16));
  }
  // After the kernel's own variables, the driver aligns it to no more than that.
  if (followsVariables) {
    Value* gap = builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty())),
                                   sharedAlignment - 16);
    offset = builder.CreateAdd(offset, gap);
  }
  return builder.CreatePtrAdd(builder.CreateAddrSpaceCast(start, builder.getPtrTy()), offset);
}

void passByReference(Function& function) {
  IRBuilder<> builder(&function.front().front());
  for (Argument& parameter : function.args()) {
    if (!parameter.hasByValAttr()) continue;
    copyOf(builder, parameter, std::max(parameterAlignment, parameter.getParamAlign().valueOrOne()));
    parameter.removeAttr(Attribute::ByVal);
    for (User* call : function.users())
      cast<CallInst>(call)->removeParamAttr(parameter.getArgNo(), Attribute::ByVal);
  }
}

Function* makeEntry(Function& kernel, const KernelInfo& info, const Facts& facts) {
  IRBuilder<> builder(kernel.getContext());
  SmallVector<Type*> types;
  for (const ArgumentInfo& argument : info.arguments)
    types.push_back(builder.getPtrTy(isBuffer(argument) ? globalSpace : 0));
  types.push_back(builder.getPtrTy());
  kernel.setName("kernel");
  kernel.removeFnAttr(Attribute::NoInline);
  Function* entry = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                     Function::ExternalLinkage, entryName, kernel.getParent());
  entry->setCallingConv(CallingConv::PTX_Kernel);
  entry->setDoesNotThrow();
  entry->setConvergent();
  passAsBytes(*std::prev(entry->arg_end()), sizeof(GridParameters));

  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", entry));
  SmallVector<Value*> arguments;
  for (const auto [parameter, original, argument] : zip(entry->args(), kernel.args(), info.arguments))
    arguments.push_back(unpack(builder, parameter, original, argument, facts));
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
  return entry;
}

}  // namespace poclstatic::cuda
