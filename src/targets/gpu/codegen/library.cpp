// Where the shared built-in library, which is written for any target, would be slow on a GPU.
#include <llvm/IR/InstIterator.h>

#include "targets/gpu/codegen/passes.hpp"

namespace poclstatic::gpu {

using namespace llvm;

namespace {

/// Work-item i copies elements i, i + n and so on. The parameters are the target, the source, the count and,
/// unless the elements are bytes in a row, the two strides.
void copyTogether(Function& function, uint64_t elementSize) {
  function.dropAllReferences();
  function.setAttributes({});
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  Value* first = builder.getInt64(0);
  Value* items = builder.getInt64(1);
  for (const char* axis : {"0", "1", "2"}) {
    const auto query = [&](const char* name) {
      return builder.CreateCall(
          function.getParent()->getOrInsertFunction(std::string(name) + axis, builder.getInt64Ty()));
    };
    first = builder.CreateAdd(first, builder.CreateMul(query("__poclstatic_local_id_"), items));
    items = builder.CreateMul(items, query("__poclstatic_local_size_"));
  }
  emitLoop(builder, first, function.getArg(2), items, [&](Value* index) {
    const auto element = [&](unsigned side) {
      Value* position = function.arg_size() > 3 ? builder.CreateMul(index, function.getArg(3 + side)) : index;
      return builder.CreatePtrAdd(function.getArg(side),
                                  builder.CreateMul(position, builder.getInt64(elementSize)));
    };
    const Align alignment(std::min<uint64_t>(elementSize, 16));
    builder.CreateMemCpy(element(0), alignment, element(1), alignment, elementSize);
  });
  builder.CreateRetVoid();
}

/// The hardware has no arithmetic on bytes, and little on shorts.
void widenDifference(Function& function, bool isSigned) {
  function.dropAllReferences();
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  Type* wide = function.getReturnType()->getWithNewBitWidth(32);
  const auto operand = [&](unsigned index) {
    return builder.CreateIntCast(function.getArg(index), wide, isSigned);
  };
  Value* distance = builder.CreateBinaryIntrinsic(Intrinsic::abs, builder.CreateSub(operand(0), operand(1)),
                                                  builder.getFalse());
  builder.CreateRet(builder.CreateTrunc(distance, function.getReturnType()));
}

/// On the device a pixel is aligned to its size. Otherwise each of its bytes would be an access.
void alignPixels(Function& function) {
  for (Instruction& access : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(access) || getLoadStoreAddressSpace(&access) != globalSpace) continue;
    const uint64_t size = function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    setLoadStoreAlignment(&access, commonAlignment(Align(16), size));
  }
}

}  // namespace

void adaptLibrary(llvm::Module& module) {
  for (Function& function : module) {
    StringRef name = function.getName();
    if (const auto signature = builtinSignature(function);
        signature && signature->name == "abs_diff" && signature->parameters[0].bits < 32)
      widenDifference(function, signature->parameters[0].kind == builtins::Kind::Signed);
    uint64_t elementSize = 1;
    if (name.consume_front("__poclstatic_group_copy") &&
        (name.empty() || !name.drop_front().getAsInteger(10, elementSize)))
      copyTogether(function, elementSize);
  }
  Function* format = module.getFunction("__poclstatic_image_format");
  if (!format) return;
  for (User* query : format->users()) {
    alignPixels(*cast<CallInst>(query)->getFunction());
    for (User* user : query->users()) {
      if (auto* call = dyn_cast<CallInst>(user)) alignPixels(*call->getCalledFunction());
    }
  }
}

}  // namespace poclstatic::gpu
