#include "targets/cpu/checks/check_builder.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace poclstatic::cpu {

using namespace llvm;

SmallVector<Value*, 3> CheckBuilder::globalId() {
  return {query(Primitive::GlobalId, 0), query(Primitive::GlobalId, 1), query(Primitive::GlobalId, 2)};
}

Value* CheckBuilder::linearLocalId() {
  Value* id = query(Primitive::LocalId, 2);
  for (const unsigned axis : {1, 0}) {
    id = CreateMul(id, query(Primitive::LocalSize, axis));
    id = CreateAdd(id, query(Primitive::LocalId, axis));
  }
  return id;
}

Value* CheckBuilder::groupSize() {
  Value* size = query(Primitive::LocalSize, 0);
  for (const unsigned axis : {1, 2}) size = CreateMul(size, query(Primitive::LocalSize, axis));
  return size;
}

Value* CheckBuilder::subGroupSize() {
  return CreateZExt(callPrimitive(*this, Primitive::SubGroupMaxSize, 0, getInt32Ty()), getInt64Ty());
}

Constant* CheckBuilder::text(StringRef contents) {
  GlobalVariable* string = CreateGlobalString(contents);
  // Objects of one name are told apart by the name's address.
  string->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  return ConstantExpr::getPtrToInt(string, getInt64Ty());
}

Constant* CheckBuilder::site(Site::Action action, const KernelInfo& kernel) {
  return text(Site{action, kernel.name, sourceLine(getCurrentDebugLocation())}.encode());
}

CallInst* CheckBuilder::callOut(StringRef name, ArrayRef<Value*> arguments, Type* result) {
  const auto types = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
  FunctionCallee callee = GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result ? result : getVoidTy(), types, false));
  auto* function = cast<Function>(callee.getCallee());
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setMemoryEffects(result ? MemoryEffects::none() : MemoryEffects::inaccessibleMemOnly());
  function->addFnAttr(Attribute::NoMerge);
  CallInst* call = CreateCall(callee, arguments);
  call->setIsNoInline();  // which tells the planner to disregard it
  return call;
}

void CheckBuilder::enterIf(Value* condition) {
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, GetInsertPoint(), false,
                                           MDBuilder(getContext()).createUnlikelyBranchWeights()));
}

SmallVector<CallInst*> callsOf(llvm::Module& module, StringRef name) {
  Function* function = module.getFunction(name);
  if (!function) return {};
  return map_to_vector(function->users(), [](User* user) { return cast<CallInst>(user); });
}

std::string sourceLine(const DebugLoc& location) {
  if (!location || location.getLine() == 0) return {};
  return (location->getFilename() + ":" + Twine(location.getLine())).str();
}

}  // namespace poclstatic::cpu
