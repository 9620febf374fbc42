// What combines the lanes of a vector: sub-group operations, and atomics on one address.
#include <llvm/Analysis/VectorUtils.h>

#include "targets/cpu/vectoriser/prefetch.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/widen_instruction.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

using Operation = function_ref<Value*(Value*, Value*)>;

Value* combine(Builder& builder, Combine how, Value* left, Value* right) {
  const bool real = left->getType()->isFPOrFPVectorTy();
  switch (how) {
    case Combine::Add: return real ? builder.CreateFAdd(left, right) : builder.CreateAdd(left, right);
    case Combine::Mul: return real ? builder.CreateFMul(left, right) : builder.CreateMul(left, right);
    case Combine::Min:
      return builder.CreateBinaryIntrinsic(real ? Intrinsic::minnum : Intrinsic::smin, left, right);
    case Combine::Max:
      return builder.CreateBinaryIntrinsic(real ? Intrinsic::maxnum : Intrinsic::smax, left, right);
    case Combine::UMin: return builder.CreateBinaryIntrinsic(Intrinsic::umin, left, right);
    case Combine::UMax: return builder.CreateBinaryIntrinsic(Intrinsic::umax, left, right);
    case Combine::And: return builder.CreateAnd(left, right);
    case Combine::Or: return builder.CreateOr(left, right);
    case Combine::Xor: break;
  }
  return builder.CreateXor(left, right);
}

/// Gives each lane the total of its cluster.
Value* reduce(TileValues& values, Value* lanes, unsigned cluster, Operation operation) {
  for (unsigned distance = cluster / 2; distance > 0; distance /= 2) {
    SmallVector<int, 16> partners;
    for (unsigned lane = 0; lane < values.tile.width; ++lane)
      partners.push_back(static_cast<int>(lane ^ distance));
    lanes = operation(lanes, values.builder.CreateShuffleVector(lanes, partners));
  }
  return lanes;
}

Value* shiftUp(TileValues& values, Value* lanes, Value* fill, unsigned distance) {
  const unsigned width = values.tile.width;
  return values.builder.CreateShuffleVector(fill, lanes, createSequentialMask(width - distance, width, 0));
}

Value* inclusiveScan(TileValues& values, Value* lanes, Value* identity, Operation operation) {
  for (unsigned distance = 1; distance < values.tile.width; distance *= 2) {
    lanes = operation(shiftUp(values, lanes, identity, distance), lanes);
  }
  return lanes;
}

Value* emitShuffle(const Piece& piece) {
  TileValues& values = piece.values;
  Builder& builder = values.builder;
  Value* source = piece.instruction.getOperand(0);
  Value* index = piece.instruction.getOperand(1);
  if (!values.shapes.variesByLane(source)) return values.lead(source, 0);
  const uint64_t lastLane = values.tile.width - 1;
  Value* lanes = builder.CreateFreeze(piece.operand(0));
  if (!values.shapes.variesByLane(index)) {
    return builder.CreateExtractElement(lanes, builder.CreateAnd(values.lead(index, 0), lastLane));
  }
  return values.permute(lanes, builder.CreateAnd(builder.CreateFreeze(piece.operand(1)), lastLane));
}

/// How an atomic's operands may be combined beforehand, and the operand that changes nothing.
std::optional<std::pair<Combine, APInt>> combinationOf(const AtomicRMWInst& atomic) {
  if (!atomic.getType()->isIntegerTy()) return std::nullopt;
  const unsigned bits = atomic.getType()->getIntegerBitWidth();
  switch (atomic.getOperation()) {
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return {{Combine::Add, APInt::getZero(bits)}};
    case AtomicRMWInst::Or: return {{Combine::Or, APInt::getZero(bits)}};
    case AtomicRMWInst::Xor: return {{Combine::Xor, APInt::getZero(bits)}};
    case AtomicRMWInst::And: return {{Combine::And, APInt::getAllOnes(bits)}};
    case AtomicRMWInst::Min: return {{Combine::Min, APInt::getSignedMaxValue(bits)}};
    case AtomicRMWInst::Max: return {{Combine::Max, APInt::getSignedMinValue(bits)}};
    case AtomicRMWInst::UMin: return {{Combine::UMin, APInt::getAllOnes(bits)}};
    case AtomicRMWInst::UMax: return {{Combine::UMax, APInt::getZero(bits)}};
    default: return std::nullopt;
  }
}

/// Sums of floats must be rounded one by one, but one exchange can publish them all.
void addInTurn(const Piece& piece, AtomicRMWInst& atomic) {
  TileValues& values = piece.values;
  Builder& builder = values.builder;
  Value* address = values.lead(atomic.getPointerOperand(), piece.row);
  Value* amounts = builder.CreateSelect(piece.active(), piece.operand(1),
                                        values.splat(ConstantFP::getNegativeZero(atomic.getType())));
  BasicBlock* attempt = values.newBlock();
  builder.CreateBr(attempt);
  builder.SetInsertPoint(attempt);
  Type* bits = builder.getIntNTy(atomic.getType()->getScalarSizeInBits());
  LoadInst* seen = builder.CreateAlignedLoad(bits, address, atomic.getAlign());
  seen->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  Value* sum = builder.CreateFAddReduce(builder.CreateBitCast(seen, atomic.getType()), amounts);
  Value* outcome =
      builder.CreateAtomicCmpXchg(address, seen, builder.CreateBitCast(sum, bits), atomic.getAlign(),
                                  atomic.getOrdering(), AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  BasicBlock* done = values.newBlock();
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, attempt);
  builder.SetInsertPoint(done);
}

/// A locked update waits for its cache line alone, so ask for all the lines first.
void requestLines(const Piece& piece) {
  TileValues& values = piece.values;
  Builder& builder = values.builder;
  Value* addresses = builder.CreateFreeze(piece.operand(0));
  for (uint64_t lane = 0; lane < values.tile.width; ++lane)
    createPrefetch(builder, builder.CreateExtractElement(addresses, lane), Intent::Write);
}

}  // namespace

Value* emitCrossLane(const Piece& piece) {
  TileValues& values = piece.values;
  Builder& builder = values.builder;
  const auto [kind, index] = primitiveOf(&piece.instruction).value_or(PrimitiveCall{});
  if (kind == Primitive::SubGroupBarrier) return nullptr;  // the lanes are in lockstep
  if (kind == Primitive::Shuffle) return emitShuffle(piece);
  if (kind == Primitive::Ballot) {
    Value* votes = builder.CreateLogicalAnd(piece.active(), builder.CreateIsNotNull(piece.operand(0)));
    return builder.CreateZExtOrTrunc(values.bitsOf(votes), piece.instruction.getType());
  }
  const auto operation = [&, how = static_cast<Combine>(index)](Value* left, Value* right) {
    return combine(builder, how, left, right);
  };
  Value* identity = piece.operand(1);
  Value* lanes = builder.CreateSelect(piece.active(), piece.operand(0), identity);
  Value* parameter = piece.operand(2);
  if (kind == Primitive::Scan) {
    Value* inclusive = inclusiveScan(values, lanes, identity, operation);
    return builder.CreateSelect(builder.CreateIsNull(parameter), shiftUp(values, inclusive, identity, 1),
                                inclusive);
  }
  Value* total = reduce(values, lanes, values.tile.width, operation);
  if (!values.hasParts(&piece.instruction)) return builder.CreateExtractElement(total, uint64_t{0});
  // With a constant cluster size all but one of these fold away.
  for (unsigned cluster = 1; cluster < values.tile.width; cluster *= 2) {
    Value* chosen = builder.CreateICmpEQ(parameter, ConstantInt::get(parameter->getType(), cluster));
    total = builder.CreateSelect(chosen, reduce(values, lanes, cluster, operation), total);
  }
  return total;
}

Value* emitAtomic(const Piece& piece) {
  TileValues& values = piece.values;
  Builder& builder = values.builder;
  auto& atomic = cast<AtomicRMWInst>(piece.instruction);
  if (values.shapes.variesByLane(atomic.getPointerOperand())) {
    if (atomic.getPointerAddressSpace() == globalSpace && piece.mask.full) requestLines(piece);
    return emitPerLane(piece);
  }
  Value* active = piece.active();
  const auto ifAnyIsActive = [&](function_ref<Value*()> emit) {
    return values.choose(builder.CreateIsNotNull(values.bitsOf(active)), emit, [] { return nullptr; });
  };
  if (atomic.getOperation() == AtomicRMWInst::FAdd && atomic.use_empty()) {
    return ifAnyIsActive([&] {
      addInTurn(piece, atomic);
      return nullptr;
    });
  }
  const auto combination = combinationOf(atomic);
  if (!combination) return emitPerLane(piece);

  const auto operation = [&](Value* left, Value* right) {
    return combine(builder, combination->first, left, right);
  };
  Value* identity = values.splat(builder.getInt(combination->second));
  Value* lanes = builder.CreateSelect(active, piece.operand(1), identity);
  const auto once = [&]() -> Value* {
    Value* sums = atomic.use_empty() ? reduce(values, lanes, values.tile.width, operation)
                                     : inclusiveScan(values, lanes, identity, operation);
    Instruction* single = atomic.clone();
    single->setOperand(0, values.lead(atomic.getPointerOperand(), piece.row));
    single->setOperand(1, builder.CreateExtractElement(sums, values.tile.width - 1));
    builder.Insert(single);
    if (atomic.use_empty()) return nullptr;
    Value* before = shiftUp(values, sums, identity, 1);
    return atomic.getOperation() == AtomicRMWInst::Sub ? builder.CreateSub(values.splat(single), before)
                                                       : operation(values.splat(single), before);
  };
  return ifAnyIsActive(once);
}

}  // namespace poclstatic::cpu
