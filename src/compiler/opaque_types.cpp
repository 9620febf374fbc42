#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/passes.hpp"

namespace poclstatic {
namespace {

class PointerTypes final : public llvm::ValueMapTypeRemapper {
 public:
  llvm::Type* remapType(llvm::Type* type) override {
    if (type->getNumContainedTypes() == 0 && !type->isTargetExtTy()) return type;
    if (llvm::Type* known = mapped_.lookup(type)) return known;
    llvm::Type* result = convert(type);
    return mapped_[type] = result;
  }

  bool changes(llvm::Type* type) { return remapType(type) != type; }

 private:
  llvm::Type* convert(llvm::Type* type) {
    if (const auto* opaque = llvm::dyn_cast<llvm::TargetExtType>(type)) {
      const llvm::StringRef name = opaque->getName();
      const bool isMemory = name.contains("Image") || name == "spirv.Pipe";
      const unsigned other = name == "spirv.Sampler" ? constantSpace : privateSpace;
      return llvm::PointerType::get(type->getContext(), isMemory ? globalSpace : other);
    }
    llvm::SmallVector<llvm::Type*> parts;
    for (llvm::Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (type->subtypes() == llvm::ArrayRef(parts)) return type;
    if (type->isArrayTy()) return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
    if (type->isFunctionTy())
      return llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), type->isFunctionVarArg());
    return llvm::StructType::get(type->getContext(), parts, llvm::cast<llvm::StructType>(type)->isPacked());
  }

  llvm::DenseMap<llvm::Type*, llvm::Type*> mapped_;
};

llvm::Value* castBits(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Type* type) {
  const bool fromPointer = value->getType()->isPointerTy();
  if (type->isPointerTy())
    return fromPointer ? builder.CreateAddrSpaceCast(value, type) : builder.CreateIntToPtr(value, type);
  return fromPointer ? builder.CreatePtrToInt(value, type) : builder.CreateZExtOrTrunc(value, type);
}

void replace(llvm::Instruction& old, llvm::Value* replacement) {
  old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

bool mentionsOpaqueType(llvm::Function& function, PointerTypes& types) {
  return llvm::any_of(llvm::instructions(function), [&](llvm::Instruction& instruction) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    const auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    return types.changes(instruction.getType()) ||
           (variable && types.changes(variable->getAllocatedType())) ||
           (element && types.changes(element->getSourceElementType())) ||
           llvm::any_of(instruction.operands(),
                        [&](llvm::Value* value) { return types.changes(value->getType()); });
  });
}

llvm::Function& changeSignature(llvm::Function& old, llvm::FunctionType* type) {
  llvm::Function* function = llvm::Function::Create(type, old.getLinkage(), old.getAddressSpace());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->takeName(&old);
  function->stealArgumentListFrom(old);
  function->splice(function->end(), &old);
  for (llvm::Argument& argument : function->args())
    argument.mutateType(type->getParamType(argument.getArgNo()));
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  return *function;
}

// __builtin_astype between an opaque type and an integer was a bit cast.
void repairBitCasts(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::BitCastInst>(instruction)) continue;
    llvm::Value* source = instruction.getOperand(0);
    if (llvm::CastInst::castIsValid(llvm::Instruction::BitCast, source, instruction.getType())) continue;
    llvm::IRBuilder<> builder(&instruction);
    replace(instruction, castBits(builder, source, instruction.getType()));
  }
}

bool canAdapt(const llvm::FunctionType& from, const llvm::FunctionType& to) {
  return from.getNumParams() == to.getNumParams() &&
         llvm::all_of(llvm::zip(from.subtypes(), to.subtypes()), [](const auto& pair) {
           const auto [one, other] = pair;
           return one == other || (one->isIntOrPtrTy() && other->isIntOrPtrTy());
         });
}

void adaptCall(llvm::CallInst& call, llvm::Function& callee) {
  llvm::IRBuilder<> builder(&call);
  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& parameter : callee.args())
    arguments.push_back(castBits(builder, call.getArgOperand(parameter.getArgNo()), parameter.getType()));
  llvm::CallInst* adapted = builder.CreateCall(&callee, arguments);
  adapted->setAttributes(callee.getAttributes().removeFnAttributes(call.getContext()));
  replace(call, castBits(builder, adapted, call.getType()));
}

}  // namespace

void lowerOpaqueTypes(llvm::Module& module) {
  PointerTypes types;
  llvm::ValueToValueMapTy values;
  llvm::ValueMapper mapper(values, llvm::RF_IgnoreMissingLocals | llvm::RF_NoModuleLevelChanges, &types);
  for (llvm::Function& old : llvm::make_early_inc_range(module)) {
    auto* type = llvm::cast<llvm::FunctionType>(types.remapType(old.getFunctionType()));
    llvm::Function& function = type == old.getFunctionType() ? old : changeSignature(old, type);
    const bool changed = &function != &old;
    if (!changed && !mentionsOpaqueType(function, types)) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) mapper.remapInstruction(instruction);
    repairBitCasts(function);
  }
}

void lowerCasts(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    const bool isCast = function.isDeclaration() && (function.getName().contains("__poclstatic_cast") ||
                                                     function.getName() == "__translate_sampler_initializer");
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (!call) continue;
      if (isCast) {
        llvm::IRBuilder<> builder(call);
        replace(*call, castBits(builder, call->getArgOperand(0), call->getType()));
      } else if (call->getFunctionType() != function.getFunctionType()) {
        if (!canAdapt(*call->getFunctionType(), *function.getFunctionType()))
          llvm::report_fatal_error(llvm::Twine("'") + sourceName(function) +
                                   "' is declared with the wrong type");
        adaptCall(*call, function);
      }
    }
    if (isCast) function.eraseFromParent();
  }
}

}  // namespace poclstatic
