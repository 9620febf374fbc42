#include "targets/cpu/codegen/group_ids.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// Conversions to 32 bits or more keep a small id as it is.
Value* withoutCasts(Value* value) {
  while (isa<TruncInst, ZExtInst, SExtInst>(value) && value->getType()->getScalarSizeInBits() >= 32) {
    value = cast<CastInst>(value)->getOperand(0);
  }
  return value;
}

bool isQuery(Value* value, Primitive kind, unsigned axis) {
  const auto primitive = primitiveOf(withoutCasts(value));
  return primitive && primitive->kind == kind && primitive->index == axis;
}

bool isGroupStart(Value* value, unsigned axis, uint64_t size) {
  Value* left = nullptr;
  Value* right = nullptr;
  uint64_t shift = 0;
  value = withoutCasts(value);
  if (match(value, m_Shl(m_Value(left), m_ConstantInt(shift)))) {
    return isQuery(left, Primitive::GroupId, axis) && isPowerOf2_64(size) && shift == Log2_64(size);
  }
  if (!match(value, m_Mul(m_Value(left), m_Value(right)))) return false;
  if (!isQuery(left, Primitive::GroupId, axis)) std::swap(left, right);
  const bool isSize = match(right, m_SpecificInt(size)) || isQuery(right, Primitive::LocalSize, axis) ||
                      isQuery(right, Primitive::EnqueuedLocalSize, axis);
  return isSize && isQuery(left, Primitive::GroupId, axis);
}

Value* placeInRange(IRBuilderBase& builder, unsigned axis, Type* type) {
  const auto query = [&](Primitive kind) { return callPrimitive(builder, kind, axis, builder.getInt64Ty()); };
  Value* id = query(Primitive::GlobalId);
  return builder.CreateTrunc(builder.CreateNUWSub(id, query(Primitive::GlobalOffset)), type);
}

bool recogniseGlobalIds(Function& body, Assumptions& assumptions) {
  bool changed = false;
  for (Instruction& sum : instructions(body)) {
    if (sum.getOpcode() != Instruction::Add || !sum.getType()->isIntegerTy() ||
        sum.getType()->getIntegerBitWidth() < 32)
      continue;
    for (const unsigned side : {0, 1}) {
      const auto id = primitiveOf(withoutCasts(sum.getOperand(side)));
      if (!id || id->kind != Primitive::LocalId) continue;
      if (isGroupStart(sum.getOperand(1 - side), id->index,
                       assumptions.launch.context.localSize[id->index]) &&
          assumptions.assumeTrue(Fact::Kind::SmallIds) && assumptions.assumeTrue(Fact::Kind::UniformGroups) &&
          assumptions.assume(Fact::Kind::LocalSize, id->index)) {
        IRBuilder<> builder(&sum);
        sum.replaceAllUsesWith(placeInRange(builder, id->index, sum.getType()));
        changed = true;
      }
    }
  }
  return changed;
}

bool dissolveSingletons(Function& body, Assumptions& assumptions, uint64_t localVariableBytes) {
  const LaunchFacts& launch = assumptions.launch;
  const bool namesGroups = usesPrimitive(body, [](Primitive kind) {
    return is_contained(
        {Primitive::LocalId, Primitive::GroupId, Primitive::Barrier, Primitive::LocalVariable}, kind);
  });
  const bool needsGroups = usesPrimitive(body, [](Primitive kind) {
    return isCrossLane(kind) || is_contained({Primitive::SubGroupLocalId, Primitive::GroupScratch,
                                              Primitive::IsLocal, Primitive::IsPrivate},
                                             kind);
  });
  if (launch.context.localSize != Size3{1, 1, 1} || !namesGroups || needsGroups || launch.hasLocalArguments())
    return false;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (!assumptions.assume(Fact::Kind::LocalSize, axis)) return false;
  }

  for (Instruction* barrier : barriersOf(body)) barrier->eraseFromParent();
  // What was the group's is now one work-item's own.
  IRBuilder<> entry(&body.getEntryBlock().front());
  AllocaInst* locals = entry.CreateAlloca(ArrayType::get(entry.getInt8Ty(), localVariableBytes));
  locals->setAlignment(Align(arenaAlignment));
  lowerPrimitives(body, [&](PrimitiveCall primitive, CallInst& call, IRBuilderBase& builder) -> Value* {
    switch (primitive.kind) {
      case Primitive::LocalId: return builder.getInt64(0);
      case Primitive::GroupId: return placeInRange(builder, primitive.index, call.getType());
      case Primitive::LocalVariable:
        return builder.CreateAddrSpaceCast(
            builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), locals, primitive.index), call.getType());
      default: return nullptr;
    }
  });
  return true;
}

}  // namespace

void dissolveGroups(Function& body, Assumptions& assumptions, uint64_t localVariableBytes) {
  if (dissolveSingletons(body, assumptions, localVariableBytes) || recogniseGlobalIds(body, assumptions)) {
    tidyRegion(body);
    tidyFunction(body);
  }
}

}  // namespace poclstatic::cpu
