// What the passes recognise calls by, and build with.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>

#include "targets/gpu/codegen/passes.hpp"

namespace poclstatic::gpu {

using namespace llvm;

std::optional<builtins::Signature> builtinSignature(const Function& function) {
  // The program's own functions have a dot in their names, or are kernels.
  if (function.getName().contains('.') || function.getReturnType()->isVoidTy()) return std::nullopt;
  return builtins::demangle(function.getName());
}

StringRef primitiveName(const Function& function) {
  StringRef name = function.getName();
  if (name.consume_front("_Z")) name = name.drop_while(isDigit);
  return function.isDeclaration() && name.consume_front("__poclstatic_") ? name : "";
}

StringRef primitiveName(const CallInst& call) {
  return call.getCalledFunction() ? primitiveName(*call.getCalledFunction()) : "";
}

SmallVector<CallInst*> primitiveCalls(Function& function) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallInst>(&instruction); call && !primitiveName(*call).empty())
      calls.push_back(call);
  }
  return calls;
}

bool usesPrimitive(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call && !primitiveName(*call).empty();
  });
}

Value* mapElements(IRBuilderBase& builder, Type* type, ArrayRef<Value*> operands,
                   function_ref<Value*(ArrayRef<Value*>)> scalar) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  if (!vector) return scalar(operands);
  Value* result = PoisonValue::get(type);
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    SmallVector<Value*, 2> elements;
    for (Value* operand : operands)
      elements.push_back(operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, index)
                                                          : operand);
    result = builder.CreateInsertElement(result, scalar(elements), index);
  }
  return result;
}

void emitLoop(IRBuilderBase& builder, Value* first, Value* end, Value* step,
              function_ref<void(Value*)> body) {
  BasicBlock* before = builder.GetInsertBlock();
  const auto newBlock = [&] { return BasicBlock::Create(builder.getContext(), "", before->getParent()); };
  BasicBlock* test = newBlock();
  BasicBlock* turn = newBlock();
  BasicBlock* after = newBlock();
  builder.CreateBr(test);
  builder.SetInsertPoint(test);
  PHINode* index = builder.CreatePHI(first->getType(), 2);
  index->addIncoming(first, before);
  builder.CreateCondBr(builder.CreateICmpULT(index, end), turn, after);
  builder.SetInsertPoint(turn);
  body(index);
  index->addIncoming(builder.CreateAdd(index, step), builder.GetInsertBlock());
  builder.CreateBr(test);
  builder.SetInsertPoint(after);
}

}  // namespace poclstatic::gpu
