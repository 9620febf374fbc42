#include "targets/cpu/codegen/entry.hpp"

#include "runtime/error.hpp"
#include "targets/cpu/codegen/variant.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;

void bindLaunch(Function& entry, const KernelInfo& kernel, uint64_t localVariableBytes) {
  IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.SetInsertPoint(cast<Instruction>(builder.CreateFreeze(entry.getArg(0))));  // stays while calls go
  const auto read = [&](Type* type, Value* base, size_t offset) {
    return builder.CreateAlignedLoad(
        type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset), Align(1));
  };
  const auto inArena = [&](Type* type, Value* offset) {
    return builder.CreateAddrSpaceCast(builder.CreateInBoundsPtrAdd(entry.getArg(1), offset), type);
  };
  const auto field = [&](size_t offset) { return read(builder.getInt64Ty(), entry.getArg(0), offset); };
  const auto argument = [&](unsigned index, Type* type) -> Value* {
    const ArgumentInfo& info = kernel.arguments[index];
    Value* block = read(builder.getPtrTy(), entry.getArg(0), offsetof(LaunchContext, arguments));
    if (info.kind == ArgumentKind::Value && type->isPointerTy() &&
        type->getPointerAddressSpace() == privateSpace) {
      return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, info.offset);
    }
    if (info.kind != ArgumentKind::LocalPointer) return read(type, block, info.offset);
    Value* offset =
        builder.CreateAdd(field(offsetof(LaunchContext, localOffset)), builder.getInt64(localVariableBytes));
    for (const ArgumentInfo& earlier : ArrayRef(kernel.arguments).take_front(index)) {
      if (earlier.kind != ArgumentKind::LocalPointer) continue;
      Value* padded = builder.CreateAdd(read(builder.getInt64Ty(), block, earlier.offset),
                                        builder.getInt64(arenaAlignment - 1));
      offset = builder.CreateAdd(offset, builder.CreateAnd(padded, ~uint64_t{arenaAlignment - 1}));
    }
    return inArena(type, offset);
  };

  DenseMap<const Function*, Value*> bound;
  lowerPrimitives(entry, [&](PrimitiveCall primitive, CallInst& call, IRBuilderBase&) {
    Value*& value = bound[call.getCalledFunction()];
    if (value) return value;
    Type* type = call.getType();
    switch (primitive.kind) {
      case Primitive::Argument: return value = argument(primitive.index, type);
      case Primitive::ContextField: return value = read(type, entry.getArg(0), primitive.index);
      case Primitive::Arena: return value = entry.getArg(1);
      case Primitive::GroupState: return value = inArena(type, field(offsetof(LaunchContext, stateOffset)));
      case Primitive::GroupScratch:
        return value = inArena(type, field(offsetof(LaunchContext, scratchOffset)));
      case Primitive::LocalVariable:
        return value = inArena(type, builder.CreateAdd(field(offsetof(LaunchContext, localOffset)),
                                                       builder.getInt64(primitive.index)));
      default:
        fail(CL_INVALID_PROGRAM_EXECUTABLE, "the kernel calls " + call.getCalledFunction()->getName().str());
    }
  });
}

Function* declareEntry(llvm::Module& module) {
  Type* pointer = PointerType::get(module.getContext(), 0);
  auto* type = FunctionType::get(Type::getVoidTy(module.getContext()), {pointer, pointer, pointer}, false);
  Function* entry = Function::Create(type, Function::ExternalLinkage, entryName, module);
  entry->setDoesNotThrow();
  return entry;
}

}  // namespace poclstatic::cpu
