// What the passes build with.
#include "runtime/error.hpp"
#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

std::string_view mangledType(const Type* type) {
  if (type->isIntegerTy(1)) return "b";
  if (type->isPointerTy()) return "c";
  return mangled(type->isIntegerTy() ? builtins::Kind::Unsigned : builtins::Kind::Float,
                 type->getScalarSizeInBits());
}

}  // namespace

std::string_view mangled(builtins::Kind kind, unsigned bits) {
  const auto matches = [&](const builtins::NumberType& number) {
    return number.kind == kind && number.bits == bits;
  };
  return find_if(builtins::numberTypes, matches)->mangled;
}

Value* callSpirv(IRBuilderBase& builder, const Twine& name, Type* result, ArrayRef<Value*> operands) {
  const std::string plain = ("__spirv_" + name).str();
  std::string symbol = "_Z" + std::to_string(plain.size()) + plain + (operands.empty() ? "v" : "");
  SmallVector<Type*> types;
  for (const Value* operand : operands) {
    const Type* type = types.emplace_back(operand->getType());
    if (type->isPointerTy()) {
      symbol += "PU3AS" + std::to_string(type->getPointerAddressSpace());
      type = result->isVoidTy() ? operands.back()->getType() : result;
    }
    symbol += mangledType(type);
  }
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->setConvergent();
  return builder.CreateCall(callee, operands);
}

void rewrite(Function& function, function_ref<Value*(IRBuilderBase&, Instruction&)> replacement) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    IRBuilder<> builder(instruction);
    Value* value = replacement(builder, *instruction);
    if (!value) continue;
    if (!instruction->use_empty()) instruction->replaceAllUsesWith(value);
    instruction->eraseFromParent();
  }
}

Value* convertPhi(IRBuilderBase& builder, PHINode& phi, Type* type, function_ref<Value*(Value*)> convert) {
  builder.SetInsertPoint(&phi);
  PHINode* converted = builder.CreatePHI(type, phi.getNumIncomingValues());
  for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
    builder.SetInsertPoint(block->getTerminator());
    const int earlier = converted->getBasicBlockIndex(block);
    converted->addIncoming(earlier >= 0 ? converted->getIncomingValue(earlier) : convert(value), block);
  }
  builder.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
  return converted;
}

void refuse(const Twine& what) { fail(CL_BUILD_PROGRAM_FAILURE, ("the device has no " + what).str()); }

}  // namespace poclstatic::level_zero
