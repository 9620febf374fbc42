#include "targets/cpu/vectoriser/widen_instruction.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cpu/vectoriser/prefetch.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"
#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

bool hasComponents(const Value* value) { return isComposite(value->getType()); }

Instruction* copyWith(const Instruction& instruction, function_ref<Value*(Value*)> operandFor) {
  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands()) operand.set(operandFor(operand));
  copy->dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa, LLVMContext::MD_invariant_load});
  return copy;
}

/// The one scalar of a uniform instruction, or the first lane of an affine one.
Value* emitLead(Instruction& instruction, const Mask& mask, unsigned row, TileValues& values) {
  Builder& builder = values.builder;
  const auto emit = [&]() -> Value* {
    // The first lane may be off, and then nothing that was promised about the operands holds.
    const bool trusted = mask.leads || (!values.shapes.variesByLane(&instruction) && values.tile.rows == 1);
    const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
    if (!trusted && disjoint && disjoint->isDisjoint()) {
      return builder.CreateAdd(values.lead(instruction.getOperand(0), row),
                               values.lead(instruction.getOperand(1), row));
    }
    Instruction* copy = copyWith(instruction, [&](Value* operand) { return values.lead(operand, row); });
    if (!trusted) copy->dropPoisonGeneratingAnnotations();
    return builder.Insert(copy);
  };
  if (isSafeToSpeculativelyExecute(&instruction) && !isa<LoadInst>(instruction)) return emit();
  return values.choose(values.anyActive(mask, &instruction, row), emit, [] { return nullptr; });
}

/// No vector unit divides integers, but the quotient of narrow ones is exact in floating point.
Value* emitDivision(const Piece& piece) {
  Builder& builder = piece.values.builder;
  const auto opcode = static_cast<Instruction::BinaryOps>(piece.instruction.getOpcode());
  Value* dividend = piece.operand(0);
  Value* divisor = piece.operand(1);
  Type* type = dividend->getType();
  if (isa<ConstantInt>(piece.instruction.getOperand(1)) && isSafeToSpeculativelyExecute(&piece.instruction)) {
    return builder.CreateBinOp(opcode, dividend, divisor);
  }
  if (type->getScalarSizeInBits() > 32) {
    divisor = builder.CreateSelect(piece.active(), divisor, ConstantInt::get(type, 1));
    return builder.CreateBinOp(opcode, dividend, divisor);
  }
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Type* real =
      type->getWithNewType(type->getScalarSizeInBits() > 16 ? builder.getDoubleTy() : builder.getFloatTy());
  const auto toReal = [&](Value* number) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, number, real);
  };
  Value* ratio = builder.CreateFDiv(toReal(dividend), toReal(divisor));
  Value* quotient = builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, ratio, type);
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

Value* emitIntrinsic(const Piece& piece, IntrinsicInst& call) {
  TileValues& values = piece.values;
  SmallVector<Value*, 3> operands;
  for (const auto& [index, operand] : enumerate(call.args())) {
    const bool staysScalar = isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), index, nullptr);
    if (staysScalar && values.shapes.variesByLane(operand)) return emitPerLane(piece);
    operands.push_back(staysScalar ? values.lead(operand, piece.row) : piece.operand(index));
  }
  return values.builder.CreateIntrinsic(values.partType(call.getType()), call.getIntrinsicID(), operands,
                                        isa<FPMathOperator>(call) ? &call : nullptr);
}

/// One for each cache line of a row.
void emitPrefetch(Instruction& prefetch, TileValues& values) {
  constexpr int64_t line = 64;
  Value* address = prefetch.getOperand(0);
  if (!values.hasLead(address)) return;
  const int64_t span =
      std::clamp<int64_t>(values.shapes.alongLanes(address).stride * values.tile.lanes(), 1, 16 * line);
  for (unsigned row = 0; row < values.rowsOf(address); ++row) {
    for (int64_t offset = 0; offset < span; offset += line) {
      Instruction* copy = prefetch.clone();
      copy->setOperand(
          0, values.builder.CreatePtrAdd(values.lead(address, row), values.builder.getInt64(offset)));
      values.builder.Insert(copy);
    }
  }
}

Value* emitPart(const Piece& piece, const MemoryTraits& memory) {
  Instruction& instruction = piece.instruction;
  TileValues& values = piece.values;
  Builder& builder = values.builder;
  if (isa<AtomicRMWInst>(instruction)) return emitAtomic(piece);
  if (!hasVectorForm(instruction)) return emitPerLane(piece);
  if (isa<LoadInst, StoreInst>(instruction)) return emitAccess(piece, memory);
  if (instruction.isIntDivRem()) return emitDivision(piece);
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) return emitIntrinsic(piece, *call);

  const auto constantIndex = [&] {
    return cast<ConstantInt>(instruction.operands().end()[-1])->getZExtValue();
  };
  const auto leadOrPart = [&](Value* operand) {
    return values.shapes.variesByLane(operand) ? values.part(operand, piece.row, piece.reg)
                                               : values.lead(operand, piece.row);
  };
  if (isa<ExtractElementInst>(instruction))
    return builder.CreateExtractValue(piece.operand(0), constantIndex());
  if (isa<InsertElementInst>(instruction)) {
    return builder.CreateInsertValue(piece.operand(0), piece.operand(1), constantIndex());
  }
  if (auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
    return builder.CreateExtractValue(piece.operand(0), extract->getIndices());
  }
  if (auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
    return builder.CreateInsertValue(piece.operand(0), piece.operand(1), insert->getIndices());
  }
  if (isa<SelectInst>(instruction)) {
    return values.blend(leadOrPart(instruction.getOperand(0)), piece.operand(1), piece.operand(2));
  }
  // An address keeps its uniform operands scalar, which is what lets a gather use a base register.
  Instruction* copy = copyWith(instruction, [&](Value* operand) {
    return isa<GetElementPtrInst>(instruction) ? leadOrPart(operand)
                                               : values.part(operand, piece.row, piece.reg);
  });
  copy->mutateType(values.partType(instruction.getType()));
  if (!piece.mask.full && !isa<FPMathOperator>(copy)) copy->dropPoisonGeneratingFlags();
  return builder.Insert(copy);
}

}  // namespace

bool hasVectorForm(const Instruction& instruction) {
  if (isa<LoadInst, StoreInst>(instruction)) {
    const Type* element = getLoadStoreType(&instruction)->getScalarType();
    const unsigned bits = element->getScalarSizeInBits();
    return !instruction.isAtomic() &&
           (element->isPointerTy() || (bits >= 8 && bits <= 64 && isPowerOf2_32(bits)));
  }
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    const auto* index = dyn_cast<ConstantInt>(instruction.operands().end()[-1]);
    return index && index->getValue().ult(
                        cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements());
  }
  if (isa<ExtractValueInst, InsertValueInst>(instruction)) return true;
  if (isa<SelectInst>(instruction)) return !hasComponents(instruction.getOperand(0));
  if (any_of(instruction.operands(), hasComponents) || instruction.getType()->isVectorTy()) return false;
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    return isTriviallyVectorizable(call->getIntrinsicID()) || isa<WithOverflowInst>(call);
  }
  return isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, FreezeInst, GetElementPtrInst>(instruction);
}

Value* emitPerLane(const Piece& piece) {
  Instruction& instruction = piece.instruction;
  TileValues& values = piece.values;
  Builder& builder = values.builder;
  Type* type = instruction.getType();
  Value* initial = instruction.use_empty() ? nullptr : Constant::getNullValue(values.partType(type));
  // A lane is cheaper to load from memory than to extract from a register.
  SmallDenseMap<Value*, AllocaInst*, 4> parked;
  for (Value* operand : instruction.operand_values()) {
    const bool isWord = operand->getType()->isPointerTy() ||
                        is_contained({8U, 16U, 32U, 64U}, operand->getType()->getScalarSizeInBits());
    if (!values.shapes.variesByLane(operand) || hasComponents(operand) || !isWord) continue;
    Value* part = values.part(operand, piece.row, piece.reg);
    builder.CreateStore(part, parked[operand] = values.newVariable(part->getType()));
  }
  const auto runLane = [&](Value* lane, Value* results) {
    Value* result = builder.Insert(copyWith(instruction, [&](Value* operand) -> Value* {
      Type* own = operand->getType();
      if (!values.shapes.variesByLane(operand)) return values.lead(operand, piece.row);
      if (AllocaInst* lanes = parked.lookup(operand))
        return builder.CreateLoad(own, builder.CreateGEP(own, lanes, lane));
      return values.extractLane(values.part(operand, piece.row, piece.reg), own, lane);
    }));
    return results ? values.insertLane(results, result, lane) : nullptr;
  };
  const auto unrolled = [&] {
    Value* results = initial;
    for (unsigned lane = 0; lane < values.tile.width; ++lane)
      results = runLane(builder.getInt32(lane), results);
    return results;
  };
  Value* bits = values.bitsOf(piece.active());
  Value* lanes = builder.CreateZExt(bits, builder.getInt64Ty());
  const auto loop = [&]() -> Value* {
    AllocaInst* left = values.newVariable(lanes->getType());
    AllocaInst* results = initial ? values.newVariable(initial->getType()) : nullptr;
    builder.CreateStore(lanes, left);
    if (results) builder.CreateStore(initial, results);
    BasicBlock* body = values.newBlock();
    builder.CreateBr(body);
    builder.SetInsertPoint(body);
    Value* waiting = values.read(left);
    Value* lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, waiting, builder.getTrue());
    Value* updated = runLane(lane, results ? values.read(results) : nullptr);
    if (results) builder.CreateStore(updated, results);
    Value* rest = builder.CreateAnd(waiting, builder.CreateSub(waiting, builder.getInt64(1)));
    builder.CreateStore(rest, left);
    BasicBlock* after = values.newBlock();
    builder.CreateCondBr(builder.CreateIsNull(rest), after, body);
    builder.SetInsertPoint(after);
    return updated;
  };
  const auto some = [&] {
    return values.choose(builder.CreateIsNotNull(lanes), loop, [] { return nullptr; });
  };
  // Only an update of memory that needs no lock is quick enough for the loop to matter.
  const bool isQuick = isa<AtomicRMWInst>(instruction) && !initial &&
                       instruction.getOperand(0)->getType()->getPointerAddressSpace() == localSpace;
  if (!isQuick || piece.mask.leads != piece.mask.full) return some();
  return values.choose(builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType())), unrolled,
                       some);
}

void widenInstruction(Instruction& instruction, const Mask& mask, TileValues& values,
                      const MemoryTraits& memory) {
  if (isPrefetch(instruction)) return emitPrefetch(instruction, values);
  if (const auto primitive = primitiveOf(&instruction); primitive && isCrossLane(primitive->kind)) {
    Value* result = emitCrossLane({instruction, values, mask, 0, 0});
    values.hasParts(&instruction) ? values.setPart(&instruction, 0, 0, result)
                                  : values.setLead(&instruction, 0, result);
    return;
  }
  if (mask.full && transposes(instruction, values.shapes, memory)) {
    for (unsigned reg = 0; reg < values.tile.registers; ++reg)
      emitTransposed(instruction, values, mask, reg, memory);
    return;
  }
  for (unsigned row = 0; row < values.rowsOf(&instruction); ++row) {
    if (values.hasLead(&instruction))
      values.setLead(&instruction, row, emitLead(instruction, mask, row, values));
    if (!values.hasParts(&instruction)) continue;
    for (unsigned reg = 0; reg < values.tile.registers; ++reg) {
      values.setPart(&instruction, row, reg, emitPart({instruction, values, mask, row, reg}, memory));
    }
  }
}

}  // namespace poclstatic::cpu
