#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

/// Those that the back end turns into one instruction.
constexpr auto knownIntrinsics = std::to_array<Intrinsic::ID>({
    Intrinsic::abs,      Intrinsic::ceil, Intrinsic::copysign, Intrinsic::ctlz,      Intrinsic::ctpop,
    Intrinsic::cttz,     Intrinsic::fabs, Intrinsic::floor,    Intrinsic::fma,       Intrinsic::maxnum,
    Intrinsic::minnum,   Intrinsic::rint, Intrinsic::round,    Intrinsic::roundeven, Intrinsic::sadd_sat,
    Intrinsic::smax,     Intrinsic::smin, Intrinsic::sqrt,     Intrinsic::ssub_sat,  Intrinsic::trunc,
    Intrinsic::uadd_sat, Intrinsic::umax, Intrinsic::umin,     Intrinsic::usub_sat,
});

/// A move runs backwards if its target is the later.
void moveInLoop(IRBuilderBase& builder, MemIntrinsic& move) {
  const auto* copy = dyn_cast<MemTransferInst>(&move);
  const auto* knownLength = dyn_cast<ConstantInt>(move.getLength());
  Align unit = std::min(Align(4), move.getDestAlign().valueOrOne());
  if (copy) unit = std::min(unit, copy->getSourceAlign().valueOrOne());
  unit = commonAlignment(unit, knownLength ? knownLength->getZExtValue() : 1);
  Type* type = builder.getIntNTy(8 * unit.value());
  Value* count = builder.CreateLShr(builder.CreateZExt(move.getLength(), builder.getInt64Ty()), Log2(unit));

  Instruction* guarded = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), move.getIterator(), false);
  auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, guarded->getIterator());
  builder.SetInsertPoint(body);
  if (isa<MemMoveInst>(move)) {
    const auto addressIn = [&](Value* pointer) {
      return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(genericSpace));
    };
    Value* target = addressIn(move.getRawDest());
    Value* backwards = builder.CreateICmpUGT(target, addressIn(copy->getRawSource()));
    index = builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(index)), index);
  }
  Value* value =
      copy ? builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index), unit,
                                       move.isVolatile())
           : builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(move).getValue(), type),
                               ConstantInt::get(type, APInt::getSplat(8 * unit.value(), APInt(8, 1))));
  builder.CreateAlignedStore(value, builder.CreateGEP(type, move.getRawDest(), index), unit,
                             move.isVolatile());
}

/// Swaps halves, then quarters, and so on down to pieces of `smallest` bits.
Value* reverse(IRBuilderBase& builder, Value* value, unsigned smallest) {
  const unsigned width = value->getType()->getScalarSizeInBits();
  for (unsigned piece = width / 2; piece >= smallest; piece /= 2) {
    const APInt lows = APInt::getSplat(width, APInt::getLowBitsSet(2 * piece, piece));
    Value* raised = builder.CreateShl(builder.CreateAnd(value, lows), piece);
    value = builder.CreateOr(raised, builder.CreateAnd(builder.CreateLShr(value, piece), lows));
  }
  return value;
}

/// One side is shifted in two steps, so that no step is the whole width.
Value* funnelShift(IRBuilderBase& builder, IntrinsicInst& call, bool left) {
  const unsigned mask = call.getType()->getScalarSizeInBits() - 1;
  Value* amount = builder.CreateAnd(call.getArgOperand(2), mask);
  Value* rest = builder.CreateXor(amount, mask);
  Value* high =
      builder.CreateShl(builder.CreateShl(call.getArgOperand(0), left ? 0 : 1), left ? amount : rest);
  Value* low =
      builder.CreateLShr(builder.CreateLShr(call.getArgOperand(1), left ? 1 : 0), left ? rest : amount);
  return builder.CreateOr(high, low);
}

}  // namespace

void lowerMemoryIntrinsics(Function& function) {
  rewrite(function, [](IRBuilderBase& builder, Instruction& instruction) -> Value* {
    if (auto* move = dyn_cast<MemIntrinsic>(&instruction)) moveInLoop(builder, *move);
    return isa<IntrinsicInst>(instruction) && instruction.getType()->isVoidTy() ? &instruction : nullptr;
  });
}

void lowerArithmeticIntrinsics(Function& function) {
  rewrite(function, [](IRBuilderBase& builder, Instruction& instruction) -> Value* {
    if (isa<FreezeInst>(instruction)) {
      Value* value = instruction.getOperand(0);
      return isa<UndefValue>(value) ? Constant::getNullValue(value->getType()) : value;
    }
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call) return nullptr;
    const Intrinsic::ID id = call->getIntrinsicID();
    if (isUsualNumber(call->getType())) {
      if (is_contained(knownIntrinsics, id)) return nullptr;
      if (id == Intrinsic::fshl || id == Intrinsic::fshr)
        return funnelShift(builder, *call, id == Intrinsic::fshl);
      if (id == Intrinsic::bitreverse || id == Intrinsic::bswap)
        return reverse(builder, call->getArgOperand(0), id == Intrinsic::bswap ? 8 : 1);
      if (id == Intrinsic::fmuladd)
        return builder.CreateIntrinsic(call->getType(), Intrinsic::fma, SmallVector<Value*>(call->args()));
    }
    refuse(call->getCalledFunction()->getName());
  });
}

bool dividesExactly(const Function& function) {
  return any_of(instructions(function), [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const bool isRoot = call && (call->getIntrinsicID() == Intrinsic::sqrt ||
                                 call->getCalledOperand()->getName().starts_with("_Z4sqrt"));
    return (isRoot || instruction.getOpcode() == Instruction::FDiv) && instruction.getType()->isFloatTy() &&
           !instruction.hasMetadata(LLVMContext::MD_fpmath);
  });
}

}  // namespace poclstatic::level_zero
