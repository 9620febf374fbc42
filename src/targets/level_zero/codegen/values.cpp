// Values of the types that SPIR-V or the back end lacks. Each instruction is rewritten alone, between
// conversions from and to its old types, and those then cancel.
#include <llvm/Analysis/ValueTracking.h>

#include "targets/level_zero/codegen/passes.hpp"

namespace poclstatic::level_zero {

using namespace llvm;

namespace {

uint64_t memberCount(const Type* type) {
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

/// Visits the scalars and vectors in an aggregate, with their indices and offsets.
using VisitLeaf = function_ref<void(Type*, ArrayRef<unsigned>, uint64_t)>;
void forEachLeaf(const DataLayout& layout, Type* type, VisitLeaf visit, SmallVector<unsigned> path = {},
                 uint64_t offset = 0) {
  if (!type->isAggregateType()) return visit(type, path, offset);
  auto* structure = dyn_cast<StructType>(type);
  path.emplace_back();
  for (unsigned index = 0; index < memberCount(type); ++index) {
    Type* member = GetElementPtrInst::getTypeAtIndex(type, index);
    path.back() = index;
    forEachLeaf(layout, member, visit, path,
                offset + (structure ? layout.getStructLayout(structure)->getElementOffset(index)
                                    : index * layout.getTypeAllocSize(member)));
  }
}

Value* splitAggregate(IRBuilderBase& builder, Instruction& whole) {
  auto* store = dyn_cast<StoreInst>(&whole);
  Type* type = store ? store->getValueOperand()->getType() : whole.getType();
  if (!type->isAggregateType() || isa<InsertValueInst, CallInst>(whole)) return nullptr;
  Value* result = PoisonValue::get(type);
  forEachLeaf(whole.getDataLayout(), type, [&](Type* leafType, ArrayRef<unsigned> path, uint64_t offset) {
    const auto leafOf = [&](Value* value) { return builder.CreateExtractValue(value, path); };
    Value* leaf = nullptr;
    if (Value* pointer = getLoadStorePointerOperand(&whole)) {
      pointer = builder.CreatePtrAdd(pointer, builder.getInt64(offset));
      const Align alignment = commonAlignment(getLoadStoreAlignment(&whole), offset);
      if (store) {
        builder.CreateAlignedStore(leafOf(store->getValueOperand()), pointer, alignment, whole.isVolatile());
        return;
      }
      leaf = builder.CreateAlignedLoad(leafType, pointer, alignment, whole.isVolatile());
    } else if (auto* phi = dyn_cast<PHINode>(&whole)) {
      leaf = convertPhi(builder, *phi, leafType, leafOf);
      if (auto* earlier = dyn_cast<Instruction>(result)) builder.SetInsertPoint(earlier->getNextNode());
    } else if (auto* part = dyn_cast<ExtractValueInst>(&whole)) {
      leaf = builder.CreateExtractValue(part->getAggregateOperand(),
                                        to_vector(concat<const unsigned>(part->getIndices(), path)));
    } else if (isa<SelectInst>(whole)) {
      Value* chosen = leafOf(whole.getOperand(1));
      leaf = builder.CreateSelect(whole.getOperand(0), chosen, leafOf(whole.getOperand(2)));
    } else {
      leaf = builder.CreateFreeze(leafOf(whole.getOperand(0)));
    }
    result = builder.CreateInsertValue(result, leaf, path);
  });
  return result;
}

unsigned lengthOf(const Type* type) {
  return type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
}

Value* splitCast(IRBuilderBase& builder, Instruction& cast) {
  if (!isa<BitCastInst>(cast)) return nullptr;
  Value* source = cast.getOperand(0);
  Type* from = source->getType();
  Type* to = cast.getType();
  if (from->isVectorTy() == to->isVectorTy() && lengthOf(from) == lengthOf(to)) return nullptr;
  const unsigned fromBits = from->getScalarSizeInBits();
  const unsigned toBits = to->getScalarSizeInBits();
  Value* result = PoisonValue::get(to);
  for (unsigned index = 0; index < lengthOf(to); ++index) {
    const unsigned start = index * toBits;
    Value* bits = builder.getIntN(toBits, 0);
    for (unsigned at = start - start % fromBits; at < start + toBits; at += fromBits) {
      Value* piece = from->isVectorTy() ? builder.CreateExtractElement(source, at / fromBits) : source;
      piece = builder.CreateBitCast(piece, builder.getIntNTy(fromBits));
      piece =
          builder.CreateZExtOrTrunc(builder.CreateLShr(piece, start - std::min(at, start)), bits->getType());
      bits = builder.CreateOr(bits, builder.CreateShl(piece, at - std::min(at, start)));
    }
    bits = builder.CreateBitCast(bits, to->getScalarType());
    result = to->isVectorTy() ? builder.CreateInsertElement(result, bits, index) : bits;
  }
  return result;
}

bool isOdd(const Type* type) { return type->isIntegerTy() && !type->isIntegerTy(1) && !isUsualNumber(type); }

Type* widened(Type* type) {
  const unsigned width = type->getIntegerBitWidth();
  if (width > 64) refuse("integers of " + Twine(width) + " bits");
  return IntegerType::get(type->getContext(), std::max(8U, bit_ceil(width)));
}

Value* accessBytes(IRBuilderBase& builder, Instruction& access) {
  Type* type = getLoadStoreType(&access);
  Type* wide = widened(type);
  const bool stores = isa<StoreInst>(access);
  Value* bits = stores ? builder.CreateZExt(access.getOperand(0), wide) : ConstantInt::get(wide, 0);
  for (uint64_t at = 0; at < access.getDataLayout().getTypeStoreSize(type); ++at) {
    Value* pointer = builder.CreatePtrAdd(getLoadStorePointerOperand(&access), builder.getInt64(at));
    if (stores) {
      builder.CreateStore(builder.CreateTrunc(builder.CreateLShr(bits, 8 * at), builder.getInt8Ty()), pointer,
                          access.isVolatile());
    } else {
      Value* byte = builder.CreateLoad(builder.getInt8Ty(), pointer, access.isVolatile());
      bits = builder.CreateOr(bits, builder.CreateShl(builder.CreateZExt(byte, wide), 8 * at));
    }
  }
  return stores ? &access : builder.CreateTrunc(bits, type);
}

Value* widenCast(IRBuilderBase& builder, CastInst& cast) {
  Value* source = cast.getOperand(0);
  Type* type = cast.getType();
  if (!isOdd(source->getType()) && !isOdd(type)) return nullptr;
  const bool isSigned = isa<SExtInst, SIToFPInst, FPToSIInst>(cast);
  if (isOdd(source->getType())) source = builder.CreateIntCast(source, widened(source->getType()), isSigned);
  Type* wide = isOdd(type) ? widened(type) : type;
  Value* result = builder.CreateCast(CastInst::getCastOpcode(source, isSigned, wide, isSigned), source, wide);
  return isOdd(type) ? builder.CreateTrunc(result, type) : result;
}

/// Afterwards an odd integer is only ever made by a truncation, and used by an extension. A boolean is not
/// stored, ordered or computed with.
Value* widenOperation(IRBuilderBase& builder, Instruction& instruction) {
  const auto extend = [&](Value* value, bool isSigned = false) {
    return builder.CreateIntCast(value, widened(value->getType()), isSigned);
  };
  const auto isOddOrBoolean = [](const Type* type) { return isOdd(type) || type->isIntegerTy(1); };
  Type* type = instruction.getType();
  if (isa<LoadInst, StoreInst>(instruction))
    return isOddOrBoolean(getLoadStoreType(&instruction)) ? accessBytes(builder, instruction) : nullptr;
  if (auto* cast = dyn_cast<CastInst>(&instruction)) return widenCast(builder, *cast);
  if (auto* phi = dyn_cast<PHINode>(&instruction); phi && isOdd(type))
    return builder.CreateTrunc(convertPhi(builder, *phi, widened(type), extend), type);
  if (isa<SelectInst>(instruction) && isOdd(type)) {
    Value* chosen = extend(instruction.getOperand(1));
    return builder.CreateTrunc(
        builder.CreateSelect(instruction.getOperand(0), chosen, extend(instruction.getOperand(2))), type);
  }
  if (!isa<BinaryOperator, ICmpInst>(instruction) || !isOddOrBoolean(instruction.getOperand(0)->getType()) ||
      (instruction.isBitwiseLogicOp() && !isOdd(type)))
    return nullptr;
  const auto* comparison = dyn_cast<ICmpInst>(&instruction);
  const bool isSigned = comparison ? comparison->isSigned()
                                   : is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                                                  instruction.getOpcode());
  Value* x = extend(instruction.getOperand(0), isSigned);
  Value* y = extend(instruction.getOperand(1), isSigned);
  if (comparison) return builder.CreateICmp(comparison->getPredicate(), x, y);
  return builder.CreateTrunc(builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), x, y), type);
}

/// For any widths, since the back end's own version of this mixes up the types.
Value* cancelTruncation(IRBuilderBase& builder, Instruction& extension) {
  if (!isa<ZExtInst, SExtInst>(extension) || !isa<TruncInst>(extension.getOperand(0))) return nullptr;
  Value* source = extension.getOperand(0);
  const unsigned kept = source->getType()->getIntegerBitWidth();
  const unsigned width = extension.getType()->getIntegerBitWidth();
  while (auto* truncation = dyn_cast<TruncInst>(source)) source = truncation->getOperand(0);
  source = builder.CreateZExtOrTrunc(source, extension.getType());
  if (isa<ZExtInst>(extension)) return builder.CreateAnd(source, APInt::getLowBitsSet(width, kept));
  return builder.CreateAShr(builder.CreateShl(source, width - kept), width - kept);
}

}  // namespace

bool isUsualNumber(const Type* type) {
  return type->isHalfTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth()));
}

void splitComposites(Function& function) {
  rewrite(function, splitAggregate);
  rewrite(function, [](IRBuilderBase& /*builder*/, Instruction& instruction) -> Value* {
    auto* part = dyn_cast<ExtractValueInst>(&instruction);
    return part ? FindInsertedValue(part->getAggregateOperand(), part->getIndices()) : nullptr;
  });
  rewrite(function, splitCast);
}

void widenOddIntegers(Function& function) { rewrite(function, widenOperation); }

void cancelTruncations(Function& function) { rewrite(function, cancelTruncation); }

}  // namespace poclstatic::level_zero
