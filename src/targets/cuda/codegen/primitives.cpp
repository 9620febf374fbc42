#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "runtime/error.hpp"
#include "targets/cuda/codegen/passes.hpp"
#include "targets/cuda/codegen/threads.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

bool seesGroups(StringRef name) {
  return any_of(std::array{"local_", "group_", "enqueued_", "sub_group_", "barrier"},
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// Such an atomic or fence orders only within a block, which must therefore be the whole group.
bool hasGroupScope(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    return instruction.isAtomic() && getAtomicSyncScopeID(&instruction) != SyncScope::System;
  });
}

/// Turns an address that was computed from a pointer back into one, which lets a descriptor live in
/// registers.
Value* asPointer(IRBuilderBase& builder, Value* address) {
  using namespace PatternMatch;
  Value* base = nullptr;
  Constant* offset = nullptr;
  if (match(address, m_AddLike(m_Value(base), m_ImmConstant(offset))))
    return builder.CreatePtrAdd(asPointer(builder, base), offset);
  return match(address, m_PtrToInt(m_Value(base))) ? base
                                                   : builder.CreateIntToPtr(address, builder.getPtrTy());
}

class Lowering {
 public:
  Lowering(Function& entry, const KernelInfo& info, const Facts& facts, Variant& variant)
      : entry_(entry),
        info_(info),
        facts_(facts),
        variant_(variant),
        builder_(entry.getContext()),
        idType_(builder_.getIntNTy(facts.smallIds ? 32 : 64)) {}

  void run() {
    const SmallVector<CallInst*> calls = gpu::primitiveCalls(entry_);
    variant_.usesGroups =
        any_of(*entry_.getParent(), hasGroupScope) ||
        any_of(calls, [](const CallInst* call) { return seesGroups(gpu::primitiveName(*call)); }) ||
        !localVariables(*entry_.getParent()).empty();
    hasFixedSize_ = variant_.usesGroups && facts_.localSize[0] != 0;
    const auto isScratch = [](const CallInst* call) { return gpu::primitiveName(*call) == "group_scratch"; };
    variant_.usesScratch = any_of(calls, isScratch);
    mayCoarsen_ = facts_.room > 1 &&
                  (!variant_.usesGroups || (hasFixedSize_ && facts_.smallIds && !variant_.usesScratch));

    for (CallInst* call : calls) {
      builder_.SetInsertPoint(call);
      if (!gpu::primitiveName(*call).starts_with("sub_group_"))
        replacePrimitive(builder_, *call, lower(*call));
    }
    lowerSubGroupCalls(entry_, subGroupSizeOf(info_));
    // Inlining copies only the code that a constant leaves reachable.
    for (User* user : givenFormat_) {
      InlineFunctionInfo inlining;
      if (auto* call = dyn_cast<CallInst>(user)) InlineFunction(*call, inlining);
    }
    boundBlocks();
  }

 private:
  Value* lower(CallInst& call) {
    const StringRef name = gpu::primitiveName(call);
    if (isDigit(name.back())) return alongAxis(name.drop_back(2), name.back() - '0');
    if (name == "barrier") return emitBarrier(builder_);
    if (name == "work_dim") return field(builder_.getInt32Ty(), offsetof(GridParameters, dimensions));
    if (name == "program_data") return globalPointer(offsetof(GridParameters, programData));
    if (name == "printf_buffer") return globalPointer(offsetof(GridParameters, printfBuffer));
    if (name == "group_scratch")
      return dynamicShared(builder_, field(builder_.getInt64Ty(), offsetof(GridParameters, scratchOffset)));
    if (name == "is_local" || name == "is_private") {
      return builder_.CreateIntrinsic(
          name == "is_local" ? Intrinsic::nvvm_isspacep_shared : Intrinsic::nvvm_isspacep_local,
          {asPointer(builder_, call.getArgOperand(0))});
    }
    if (name != "image_format" && name != "invariant_load")
      fail(CL_INVALID_PROGRAM_EXECUTABLE, "a GPU has no " + name.str());
    Value* pointer = asPointer(builder_, call.getArgOperand(0));
    if (Value* format = name == "image_format" ? knownFormat(*pointer) : nullptr) {
      givenFormat_.insert_range(call.users());
      return format;
    }
    return builder_.CreateLoad(call.getType(), pointer);
  }

  /// A descriptor is a variable that is copied from a parameter.
  Value* knownFormat(const Value& descriptor) {
    for (const Facts::Value& value : facts_.values) {
      const auto copies = [&](const User* user) { return user->getOperand(0) == &descriptor; };
      if (info_.arguments[value.argument].kind == ArgumentKind::Image &&
          any_of(entry_.getArg(value.argument)->users(), copies))
        return builder_.getInt64(value.bits);
    }
    return nullptr;
  }

  Argument& grid() const { return *std::prev(entry_.arg_end()); }
  LoadInst* field(Type* type, size_t offset) { return gridField(builder_, grid(), type, offset); }

  Value* globalPointer(size_t offset) {
    return builder_.CreateAddrSpaceCast(field(builder_.getPtrTy(globalSpace), offset), builder_.getPtrTy());
  }

  Value* sizeField(size_t offset, unsigned axis) {
    LoadInst* value = field(idType_, offset + axis * sizeof(size_t));
    if (facts_.smallIds)
      value->setMetadata(LLVMContext::MD_range,
                         MDBuilder(entry_.getContext()).createRange(APInt(32, 0), APInt(32, smallIdLimit)));
    return value;
  }

  Value* specialRegister(Intrinsic::ID id) {
    return builder_.CreateZExt(builder_.CreateIntrinsic(id, {}), idType_);
  }
  Value* add(Value* x, Value* y) { return builder_.CreateAdd(x, y, "", true, facts_.smallIds); }

  Value* multiply(Value* x, Value* y) { return builder_.CreateMul(x, y, "", true, facts_.smallIds); }

  bool isCoarse(unsigned axis) const { return mayCoarsen_ && axis == coarseAxis(facts_.dimensions); }

  Value* coarsePosition(Value* block, Value* size, Value* thread) {
    CallInst* call = builder_.CreateCall(
        entry_.getParent()->getOrInsertFunction(positionName, idType_, idType_, idType_, idType_),
        {block, size, thread});
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
    if (facts_.smallIds) call->addRangeRetAttr({APInt(32, 0), APInt(32, 2 * smallIdLimit)});
    return call;
  }

  Value* groupId(unsigned axis) {
    Value* block = blockNumber(builder_, grid(), idType_, axis);
    if (!variant_.usesGroups || !isCoarse(axis)) return block;
    return coarsePosition(block, builder_.getInt32(1), builder_.getInt32(0));
  }

  /// Without the offset.
  Value* position(unsigned axis) {
    Value* group = groupId(axis);
    Value* size = alongAxis("enqueued_local_size", axis);
    Value* thread = alongAxis("local_id", axis);
    if (!variant_.usesGroups && isCoarse(axis)) return coarsePosition(group, size, thread);
    return add(multiply(group, size), thread);
  }

  Value* alongAxis(StringRef name, unsigned axis) {
    if (axis >= facts_.dimensions)
      return ConstantInt::get(idType_, name.ends_with("size") || name == "group_count" ? 1 : 0);
    if (hasFixedSize_ && name.ends_with("local_size"))
      return ConstantInt::get(idType_, facts_.localSize[axis]);
    if (name == "global_id") return add(position(axis), alongAxis("global_offset", axis));
    if (name == "local_id") return specialRegister(threadIndex[axis]);
    if (name == "group_id") return groupId(axis);
    if (name == "local_size") return specialRegister(blockSize[axis]);
    if (name == "enqueued_local_size") return sizeField(offsetof(GridParameters, enqueuedLocalSize), axis);
    if (name == "global_size") return sizeField(offsetof(GridParameters, globalSize), axis);
    if (name == "group_count") return sizeField(offsetof(GridParameters, groupCount), axis);
    return facts_.smallIds ? ConstantInt::get(idType_, 0) : sizeField(offsetof(GridParameters, offset), axis);
  }

  /// The bound on a block's size is what keeps the assembler from using more registers than it can have.
  void boundBlocks() {
    if (hasFixedSize_)
      return entry_.addFnAttr(
          "nvvm.reqntid", join(map_range(facts_.localSize, [](size_t size) { return utostr(size); }), ","));
    entry_.addFnAttr("nvvm.maxntid", utostr(variant_.usesGroups ? maxWorkGroupSize : ungroupedBlockSize));
    if (variant_.usesGroups) return;

    BasicBlock& start = entry_.getEntryBlock();
    for (Instruction& variable : make_early_inc_range(start)) {
      if (isa<AllocaInst>(variable) && &variable != &start.front()) variable.moveBefore(start.begin());
    }
    BasicBlock* body = start.splitBasicBlock(start.getFirstNonPHIOrDbgOrAlloca());
    BasicBlock* outside = BasicBlock::Create(entry_.getContext(), "", &entry_);
    ReturnInst::Create(entry_.getContext(), outside);
    start.getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(&start);
    Value* inside = builder_.getTrue();
    for (unsigned axis = 0; axis < facts_.dimensions; ++axis)
      inside =
          builder_.CreateAnd(builder_.CreateICmpULT(position(axis), alongAxis("global_size", axis)), inside);
    builder_.CreateCondBr(inside, body, outside);
  }

  Function& entry_;
  const KernelInfo& info_;
  const Facts& facts_;
  Variant& variant_;
  IRBuilder<> builder_;
  Type* idType_;
  bool hasFixedSize_ = false;
  bool mayCoarsen_ = false;
  SetVector<User*> givenFormat_;
};

}  // namespace

void replacePrimitive(IRBuilderBase& builder, CallInst& call, Value* value) {
  if (!call.getType()->isVoidTy())
    call.replaceAllUsesWith(builder.CreateZExtOrBitCast(value, call.getType()));
  call.eraseFromParent();
}

void lowerPrimitives(Function& entry, const KernelInfo& info, const Facts& facts, Variant& variant) {
  Lowering(entry, info, facts, variant).run();
}

}  // namespace poclstatic::cuda
