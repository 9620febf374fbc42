#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "runtime/error.hpp"
#include "targets/cuda/codegen/members.hpp"
#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

Value* combine(IRBuilderBase& builder, StringRef operation, Value* x, Value* y) {
  const bool real = x->getType()->isFloatingPointTy();
  if (operation.starts_with("add")) return real ? builder.CreateFAdd(x, y) : builder.CreateAdd(x, y);
  if (operation.starts_with("mul")) return real ? builder.CreateFMul(x, y) : builder.CreateMul(x, y);
  if (operation.starts_with("and")) return builder.CreateAnd(x, y);
  if (operation.starts_with("or")) return builder.CreateOr(x, y);
  if (operation.starts_with("xor")) return builder.CreateXor(x, y);
  const Intrinsic::ID least = real                         ? Intrinsic::minnum
                              : operation.starts_with("u") ? Intrinsic::umin
                                                           : Intrinsic::smin;
  const Intrinsic::ID greatest = real                         ? Intrinsic::maxnum
                                 : operation.starts_with("u") ? Intrinsic::umax
                                                              : Intrinsic::smax;
  operation.consume_front("u");
  return builder.CreateBinaryIntrinsic(operation.starts_with("min") ? least : greatest, x, y);
}

/// A warp, or an aligned part of one.
struct SubGroup {
  SubGroup(IRBuilderBase& builder, unsigned laneCount)
      : size(laneCount),
        lane(builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {})),
        first(size == warpSize ? builder.getInt32(0) : builder.CreateAnd(lane, -size)),
        lanes(builder.CreateShl(builder.getInt32(UINT32_MAX >> (warpSize - size)), first)) {}

  unsigned size;
  Value* lane;
  Value* first;
  Value* lanes;
};

/// The work-items of a sub-group that make one call together.
class Warp {
 public:
  Warp(IRBuilderBase& builder, const SubGroup& subGroup, Value* members)
      : builder_(builder),
        size_(subGroup.size),
        everyLane_(members == subGroup.lanes),
        lane_(subGroup.lane),
        first_(subGroup.first),
        members_(members) {}

  Value* lower(StringRef name, const CallInst& call) const {
    Value* value = call.getArgOperand(0);
    if (name == "ballot") return byLocalId(ballot(builder_.CreateIsNotNull(value)));
    if (name.starts_with("shuffle_")) return shuffle(value, laneOf(call.getArgOperand(1)));
    if (name.consume_front("reduce_")) return reduce(name, value, call.getArgOperand(2));
    require(name.consume_front("scan_"), CL_INVALID_PROGRAM_EXECUTABLE,
            "the kernel calls an unknown sub-group function");
    return scan(name, value, call.getArgOperand(1), call.getArgOperand(2));
  }

 private:
  Value* laneOf(Value* localId) const {
    return builder_.CreateOr(first_, builder_.CreateAnd(localId, size_ - 1));
  }
  Value* byLocalId(Value* lanes) const {
    return builder_.CreateLShr(builder_.CreateAnd(lanes, members_), first_);
  }

  Value* ballot(Value* condition) const {
    return builder_.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {members_, condition});
  }

  Value* shuffle(Value* value, Value* source) const {
    Type* bitsType = builder_.getIntNTy(value->getType()->getScalarSizeInBits());
    Value* bits = builder_.CreateBitCast(value, bitsType);
    Value* result = ConstantInt::get(bitsType, 0);
    for (unsigned shift = 0; shift < bitsType->getIntegerBitWidth(); shift += 32) {
      Value* word = builder_.CreateZExtOrTrunc(builder_.CreateLShr(bits, shift), builder_.getInt32Ty());
      word = builder_.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                      {members_, word, source, builder_.getInt32(warpSize - 1)});
      result =
          builder_.CreateOr(result, builder_.CreateShl(builder_.CreateZExtOrTrunc(word, bitsType), shift));
    }
    return builder_.CreateBitCast(result, value->getType());
  }

  Value* reduce(StringRef operation, Value* value, Value* clusterSize) const {
    Value* size =
        builder_.CreateSelect(builder_.CreateIsNull(clusterSize), builder_.getInt32(size_), clusterSize);
    size = builder_.CreateBinaryIntrinsic(Intrinsic::umin, size, builder_.getInt32(size_));
    Value* first = builder_.CreateAnd(lane_, builder_.CreateNeg(size));
    Value* ones = builder_.CreateLShr(builder_.getInt32(UINT32_MAX),
                                      builder_.CreateSub(builder_.getInt32(warpSize), size));
    Value* cluster = builder_.CreateAnd(ballot(builder_.getTrue()), builder_.CreateShl(ones, first));
    return shuffle(inclusiveScan(operation, value, cluster, first), highest(cluster));
  }

  Value* scan(StringRef operation, Value* value, Value* identity, Value* isInclusive) const {
    Value* inclusive = inclusiveScan(operation, value, members_, first_);
    Value* before = previous(members_);
    Value* exclusive =
        builder_.CreateSelect(builder_.CreateIsNeg(before), identity, shuffle(inclusive, before));
    return builder_.CreateSelect(builder_.CreateIsNull(isInclusive), exclusive, inclusive);
  }

  /// -1 if there is none.
  Value* highest(Value* lanes) const {
    return builder_.CreateSub(builder_.getInt32(warpSize - 1),
                              builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, lanes, builder_.getFalse()));
  }

  Value* previous(Value* lanes) const {
    return highest(builder_.CreateAnd(
        lanes, builder_.CreateNot(builder_.CreateShl(builder_.getInt32(UINT32_MAX), lane_))));
  }

  /// Each round doubles how far back a lane has looked. Across gaps, it learns where next from its source.
  Value* inclusiveScan(StringRef operation, Value* value, Value* lanes, Value* first) const {
    Value* source = everyLane_ ? nullptr : previous(lanes);
    for (unsigned distance = 1; distance < size_; distance *= 2) {
      if (everyLane_) source = builder_.CreateSub(lane_, builder_.getInt32(distance));
      Value* exists = builder_.CreateICmpSGE(source, first);
      value =
          builder_.CreateSelect(exists, combine(builder_, operation, shuffle(value, source), value), value);
      if (!everyLane_) source = builder_.CreateSelect(exists, shuffle(source, source), source);
    }
    return value;
  }

  IRBuilderBase& builder_;
  unsigned size_;
  bool everyLane_;
  Value* lane_;
  Value* first_;
  Value* members_;
};

}  // namespace

void markUniformCalls(Function& function) {
  if (function.getName().contains("sub_group_") && gpu::builtinSignature(function)) return;
  for (Instruction& instruction : instructions(function)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const auto signature =
        call && call->getCalledFunction() ? gpu::builtinSignature(*call->getCalledFunction()) : std::nullopt;
    StringRef name = signature ? StringRef(signature->name) : "";
    if (!name.consume_front("sub_group_") || !(is_contained({"any", "all", "broadcast"}, name) ||
                                               name.starts_with("reduce_") || name.starts_with("scan_")))
      continue;
    IRBuilder<> builder(&instruction);
    builder
        .CreateCall(
            function.getParent()->getOrInsertFunction("__poclstatic_sub_group_uniform", builder.getVoidTy()))
        ->setConvergent();
  }
}

void lowerSubGroupCalls(Function& entry, unsigned size) {
  const SmallVector<CallInst*> calls = gpu::primitiveCalls(entry);
  if (calls.empty()) return;
  IRBuilder<> builder(&*entry.front().getFirstNonPHIOrDbgOrAlloca());
  const SubGroup subGroup(builder, size);
  Members members(entry, subGroup.lanes);
  SmallPtrSet<const BasicBlock*, 4> promised;
  for (CallInst* call : calls) {
    builder.SetInsertPoint(call);
    StringRef name = gpu::primitiveName(*call);
    name.consume_front("sub_group_");
    const auto present = [&]() -> Value* {
      if (Value* traced = members.at(call->getParent())) return traced;
      if (promised.contains(call->getParent())) return subGroup.lanes;
      return builder.CreateAnd(subGroup.lanes, builder.CreateIntrinsic(Intrinsic::nvvm_activemask, {}));
    };
    Value* value = nullptr;
    if (name == "max_size") {
      value = builder.getInt32(size);
    } else if (name == "local_id") {
      value = builder.CreateAnd(subGroup.lane, size - 1);
    } else if (name == "uniform") {
      promised.insert(call->getParent());
    } else if (name == "barrier") {
      promised.insert(call->getParent());
      builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {present()});
    } else {
      value = Warp(builder, subGroup, present()).lower(name, *call);
    }
    replacePrimitive(builder, *call, value);
  }
}

}  // namespace poclstatic::cuda
