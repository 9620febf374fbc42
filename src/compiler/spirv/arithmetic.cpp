// Arithmetic, comparisons and conversions.

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

using Ir = llvm::Instruction;
using Cmp = llvm::CmpInst;

struct BinaryOperation {
  spv::Op opcode;
  Ir::BinaryOps ir;
};

constexpr auto integerOperations = std::to_array<BinaryOperation>({
    {spv::OpIAdd, Ir::Add},
    {spv::OpISub, Ir::Sub},
    {spv::OpIMul, Ir::Mul},
    {spv::OpUDiv, Ir::UDiv},
    {spv::OpSDiv, Ir::SDiv},
    {spv::OpUMod, Ir::URem},
    {spv::OpSRem, Ir::SRem},
    {spv::OpShiftLeftLogical, Ir::Shl},
    {spv::OpShiftRightLogical, Ir::LShr},
    {spv::OpShiftRightArithmetic, Ir::AShr},
    {spv::OpBitwiseAnd, Ir::And},
    {spv::OpBitwiseOr, Ir::Or},
    {spv::OpBitwiseXor, Ir::Xor},
    {spv::OpLogicalAnd, Ir::And},
    {spv::OpLogicalOr, Ir::Or},
});

constexpr auto floatOperations = std::to_array<BinaryOperation>({
    {spv::OpFAdd, Ir::FAdd},
    {spv::OpFSub, Ir::FSub},
    {spv::OpFMul, Ir::FMul},
    {spv::OpFDiv, Ir::FDiv},
});

struct Comparison {
  spv::Op opcode;
  Cmp::Predicate predicate;
};

constexpr auto comparisons = std::to_array<Comparison>({
    {spv::OpIEqual, Cmp::ICMP_EQ},
    {spv::OpINotEqual, Cmp::ICMP_NE},
    {spv::OpLogicalEqual, Cmp::ICMP_EQ},
    {spv::OpLogicalNotEqual, Cmp::ICMP_NE},
    {spv::OpUGreaterThan, Cmp::ICMP_UGT},
    {spv::OpSGreaterThan, Cmp::ICMP_SGT},
    {spv::OpUGreaterThanEqual, Cmp::ICMP_UGE},
    {spv::OpSGreaterThanEqual, Cmp::ICMP_SGE},
    {spv::OpULessThan, Cmp::ICMP_ULT},
    {spv::OpSLessThan, Cmp::ICMP_SLT},
    {spv::OpULessThanEqual, Cmp::ICMP_ULE},
    {spv::OpSLessThanEqual, Cmp::ICMP_SLE},
    {spv::OpFOrdEqual, Cmp::FCMP_OEQ},
    {spv::OpFUnordEqual, Cmp::FCMP_UEQ},
    {spv::OpFOrdNotEqual, Cmp::FCMP_ONE},
    {spv::OpFUnordNotEqual, Cmp::FCMP_UNE},
    {spv::OpFOrdLessThan, Cmp::FCMP_OLT},
    {spv::OpFUnordLessThan, Cmp::FCMP_ULT},
    {spv::OpFOrdGreaterThan, Cmp::FCMP_OGT},
    {spv::OpFUnordGreaterThan, Cmp::FCMP_UGT},
    {spv::OpFOrdLessThanEqual, Cmp::FCMP_OLE},
    {spv::OpFUnordLessThanEqual, Cmp::FCMP_ULE},
    {spv::OpFOrdGreaterThanEqual, Cmp::FCMP_OGE},
    {spv::OpFUnordGreaterThanEqual, Cmp::FCMP_UGE},
    {spv::OpLessOrGreater, Cmp::FCMP_ONE},
    {spv::OpOrdered, Cmp::FCMP_ORD},
    {spv::OpUnordered, Cmp::FCMP_UNO},
});

struct Conversion {
  spv::Op opcode;
  bool fromFloat;
  bool toFloat;
  bool fromUnsigned;
  bool toUnsigned;
};

constexpr auto conversions = std::to_array<Conversion>({
    {spv::OpConvertFToU, true, false, false, true},
    {spv::OpConvertFToS, true, false, false, false},
    {spv::OpConvertSToF, false, true, false, false},
    {spv::OpConvertUToF, false, true, true, false},
    {spv::OpUConvert, false, false, true, true},
    {spv::OpSConvert, false, false, false, false},
    {spv::OpFConvert, true, true, false, false},
    {spv::OpSatConvertSToU, false, false, false, true},
    {spv::OpSatConvertUToS, false, false, true, false},
});

struct Classification {
  spv::Op opcode;
  const char* name;
};

constexpr auto classifications = std::to_array<Classification>({
    {spv::OpIsNan, "isnan"},
    {spv::OpIsInf, "isinf"},
    {spv::OpIsFinite, "isfinite"},
    {spv::OpIsNormal, "isnormal"},
    {spv::OpSignBitSet, "signbit"},
});

struct DotProduct {
  spv::Op opcode;
  bool leftSigned;
  bool rightSigned;
  bool accumulates;
};

constexpr auto dotProducts = std::to_array<DotProduct>({
    {spv::OpSDot, true, true, false},
    {spv::OpUDot, false, false, false},
    {spv::OpSUDot, true, false, false},
    {spv::OpSDotAccSat, true, true, true},
    {spv::OpUDotAccSat, false, false, true},
    {spv::OpSUDotAccSat, true, false, true},
});

llvm::Value* integerOperation(Translation& t, Ir::BinaryOps operation, llvm::Value* left,
                              llvm::Value* right) {
  auto* result = llvm::cast<Ir>(t.builder.CreateBinOp(operation, left, right));
  if (llvm::isa<llvm::OverflowingBinaryOperator>(result)) {
    result->setHasNoSignedWrap(t.decoration(spv::DecorationNoSignedWrap) != nullptr);
    result->setHasNoUnsignedWrap(t.decoration(spv::DecorationNoUnsignedWrap) != nullptr);
  }
  return result;
}

llvm::Value* integerOperation(Translation& t, Ir::BinaryOps operation) {
  llvm::Type* type = t.integerResult();
  llvm::Value* right = Ir::isShift(operation) ? t.integers(1) : t.operand(1, type);
  t.expect(componentCount(right->getType()) == componentCount(type), "the operands differ in length");
  return integerOperation(t, operation, t.operand(0, type), t.builder.CreateZExtOrTrunc(right, type));
}

/// The remainder that has the divisor's sign.
llvm::Value* signedModulus(Translation& t) {
  auto& builder = t.builder;
  llvm::Value* remainder = integerOperation(t, Ir::SRem);
  llvm::Value* divisor = t.operand(1);
  llvm::Value* wraps = builder.CreateIsNeg(builder.CreateXor(remainder, divisor));
  wraps = builder.CreateAnd(wraps, builder.CreateIsNotNull(remainder));
  return builder.CreateSelect(wraps, builder.CreateAdd(remainder, divisor), remainder);
}

llvm::Value* floatRemainder(Translation& t) {
  auto& builder = t.builder;
  llvm::Type* type = t.floatResult();
  llvm::Value* dividend = t.operand(0, type);
  llvm::Value* divisor = t.operand(1, type);
  // LLVM can fold its own instruction, but to run it would take the host's libm.
  llvm::Value* remainder =
      t.prologue ? t.builtin("fmod", type, {dividend, divisor}) : builder.CreateFRem(dividend, divisor);
  if (t.opcode() == spv::OpFRem) return remainder;
  llvm::Value* likeDivisor = builder.CreateCopySign(remainder, divisor);
  llvm::Value* agrees = builder.CreateFCmpOEQ(remainder, likeDivisor);
  return builder.CreateSelect(agrees, likeDivisor, builder.CreateFAdd(remainder, divisor));
}

llvm::Value* convert(Translation& t, const Conversion& conversion) {
  llvm::Value* source = conversion.fromFloat ? t.floats(0) : t.integers(0);
  llvm::Type* type = conversion.toFloat ? t.floatResult() : t.integerResult();
  t.expect(componentCount(source->getType()) == componentCount(type), "the result differs in length");
  const bool hasFloat = conversion.fromFloat || conversion.toFloat;
  const bool saturates =
      !conversion.toFloat && (t.decoration(spv::DecorationSaturatedConversion) ||
                              t.opcode() == spv::OpSatConvertSToU || t.opcode() == spv::OpSatConvertUToS);
  const Instruction* rounding = hasFloat ? t.decoration(spv::DecorationFPRoundingMode) : nullptr;
  if (!saturates && !rounding) {
    const auto cast =
        llvm::CastInst::getCastOpcode(source, !conversion.fromUnsigned, type, !conversion.toUnsigned);
    return t.builder.CreateCast(cast, source, type);
  }
  t.expect(isStandardNumber(type), "rounding and saturation are not supported for this result type");
  return t.builtin("convert_" + typeName(type, conversion.toUnsigned, "") + (saturates ? "_sat" : "") +
                       (rounding ? roundingSuffix(rounding->word(2)) : ""),
                   type, Argument(source, conversion.fromUnsigned));
}

llvm::Value* cast(Translation& t, Ir::CastOps operation, llvm::Value* source, llvm::Type* type) {
  t.expect(llvm::CastInst::castIsValid(operation, source, type),
           "the operand cannot be converted to the result type");
  return t.builder.CreateCast(operation, source, type);
}

llvm::Value* reinterpret(Translation& t) {
  llvm::Value* source = t.operand(0);
  llvm::Type* type = t.resultType();
  if (source->getType() == type) return source;
  const bool fromPointer = source->getType()->isPointerTy();
  if (fromPointer && type->isPointerTy()) return t.builder.CreateAddrSpaceCast(source, type);
  if (fromPointer) source = t.builder.CreatePtrToInt(source, t.builder.getInt64Ty());
  if (!type->isPointerTy()) return cast(t, Ir::BitCast, source, type);
  return t.builder.CreateIntToPtr(cast(t, Ir::BitCast, source, t.builder.getInt64Ty()), type);
}

llvm::Value* classify(Translation& t, const char* name) {
  llvm::Value* value = t.floats(0);
  llvm::Type* type = value->getType();
  llvm::Type* answer = type->isVectorTy()
                           ? type->getWithNewType(t.builder.getIntNTy(type->getScalarSizeInBits()))
                           : t.builder.getInt32Ty();
  return t.builder.CreateIsNotNull(t.builtin(name, answer, {value}));
}

llvm::Value* reduce(Translation& t, Ir::BinaryOps operation, llvm::Value* vector) {
  const auto parts = t.components(vector);
  llvm::Value* total = parts[0];
  for (llvm::Value* part : llvm::drop_begin(parts)) total = t.builder.CreateBinOp(operation, total, part);
  return total;
}

llvm::Value* floatDotProduct(Translation& t) {
  llvm::Value* left = t.floats(0);
  llvm::Value* right = t.operand(1, left->getType());
  if (componentCount(left->getType()) > 4) return reduce(t, Ir::FAdd, t.builder.CreateFMul(left, right));
  return t.builtin("dot", left->getType()->getScalarType(), {left, right});
}

llvm::Value* integerDotProduct(Translation& t, const DotProduct& kind) {
  llvm::Type* type = t.integerResult();
  t.expect(type->isIntegerTy(), "the result must be a scalar");
  const auto widen = [&](size_t index, bool isSigned) {
    llvm::Value* vector = t.operand(index, t.integers(0)->getType());
    if (!vector->getType()->isVectorTy()) {
      vector = cast(t, Ir::BitCast, vector, llvm::FixedVectorType::get(t.builder.getInt8Ty(), 4));
    }
    return t.builder.CreateIntCast(vector, vector->getType()->getWithNewType(type), isSigned);
  };
  llvm::Value* left = widen(0, kind.leftSigned);
  llvm::Value* sum = reduce(t, Ir::Add, t.builder.CreateMul(left, widen(1, kind.rightSigned)));
  if (!kind.accumulates) return sum;
  return t.builder.CreateBinaryIntrinsic(
      kind.leftSigned ? llvm::Intrinsic::sadd_sat : llvm::Intrinsic::uadd_sat, sum, t.operand(2, type));
}

/// The operations whose result is a struct of a low and a high part.
llvm::Value* extendedOperation(Translation& t) {
  auto& builder = t.builder;
  llvm::Value* left = t.integers(0);
  llvm::Type* type = left->getType();
  llvm::Value* right = t.operand(1, type);
  llvm::Value* low = nullptr;
  llvm::Value* high = nullptr;
  if (t.opcode() == spv::OpIAddCarry) {
    low = builder.CreateAdd(left, right);
    high = builder.CreateZExt(builder.CreateICmpULT(low, left), type);
  } else if (t.opcode() == spv::OpISubBorrow) {
    low = builder.CreateSub(left, right);
    high = builder.CreateZExt(builder.CreateICmpULT(left, right), type);
  } else {
    const bool isUnsigned = t.opcode() == spv::OpUMulExtended;
    low = builder.CreateMul(left, right);
    high = t.builtin("mul_hi", type, {{left, isUnsigned}, {right, isUnsigned}});
  }
  llvm::Value* pair =
      builder.CreateInsertValue(llvm::PoisonValue::get(llvm::StructType::get(type, type)), low, 0);
  return builder.CreateInsertValue(pair, high, 1);
}

llvm::Value* bitField(Translation& t, const char* name, size_t valueCount) {
  llvm::Type* type = t.integerResult();
  llvm::SmallVector<Argument, 4> arguments;
  for (size_t i = 0; i < valueCount; ++i) arguments.push_back(t.operand(i, type));
  arguments.push_back(asUnsigned(t.integer(valueCount, 32)));
  arguments.push_back(asUnsigned(t.integer(valueCount + 1, 32)));
  return t.builtin(name, type, arguments);
}

llvm::Value* select(Translation& t) {
  llvm::Value* condition = t.operand(0);
  llvm::Value* first = t.operand(1, t.resultType());
  llvm::Value* second = t.operand(2, t.resultType());
  const char* problem = llvm::SelectInst::areInvalidOperands(condition, first, second);
  if (problem) t.refuse(problem);
  return t.builder.CreateSelect(condition, first, second);
}

Outcome translateTabulated(Translation& t) {
  if (const auto* entry = lookUp(integerOperations, t.opcode())) return integerOperation(t, entry->ir);
  if (const auto* entry = lookUp(floatOperations, t.opcode())) {
    return t.builder.CreateBinOp(entry->ir, t.operand(0, t.floatResult()), t.operand(1, t.floatResult()));
  }
  if (const auto* entry = lookUp(comparisons, t.opcode())) {
    llvm::Value* left = Cmp::isFPPredicate(entry->predicate) ? t.floats(0) : t.integers(0);
    return t.builder.CreateCmp(entry->predicate, left, t.operand(1, left->getType()));
  }
  if (const auto* entry = lookUp(conversions, t.opcode())) return convert(t, *entry);
  if (const auto* entry = lookUp(classifications, t.opcode())) return classify(t, entry->name);
  if (const auto* entry = lookUp(dotProducts, t.opcode())) return integerDotProduct(t, *entry);
  return std::nullopt;
}

}  // namespace

Outcome translateArithmetic(Translation& t) {
  auto& builder = t.builder;
  switch (t.opcode()) {
    case spv::OpSNegate:
      return integerOperation(t, Ir::Sub, llvm::Constant::getNullValue(t.integerResult()),
                              t.operand(0, t.resultType()));
    case spv::OpFNegate: return builder.CreateFNeg(t.floats(0));
    case spv::OpNot:
    case spv::OpLogicalNot: return builder.CreateNot(t.integers(0));
    case spv::OpSMod: return signedModulus(t);
    case spv::OpFRem:
    case spv::OpFMod: return floatRemainder(t);
    case spv::OpVectorTimesScalar: {
      llvm::Value* vector = t.floats(0);
      t.expect(vector->getType()->isVectorTy(), "the first operand must be a vector");
      llvm::Value* scalar = t.operand(1, vector->getType()->getScalarType());
      return builder.CreateFMul(vector, builder.CreateVectorSplat(componentCount(vector->getType()), scalar));
    }
    case spv::OpDot: return floatDotProduct(t);
    case spv::OpIAddCarry:
    case spv::OpISubBorrow:
    case spv::OpUMulExtended:
    case spv::OpSMulExtended: return extendedOperation(t);
    case spv::OpAny: return reduce(t, Ir::Or, t.integers(0));
    case spv::OpAll: return reduce(t, Ir::And, t.integers(0));
    case spv::OpSelect: return select(t);
    case spv::OpBitCount: {
      llvm::Value* count = builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, t.integers(0));
      return builder.CreateZExtOrTrunc(count,
                                       count->getType()->getWithNewType(t.integerResult()->getScalarType()));
    }
    case spv::OpBitReverse: return builder.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, t.integers(0));
    case spv::OpBitFieldInsert: return bitField(t, "bitfield_insert", 2);
    case spv::OpBitFieldSExtract: return bitField(t, "bitfield_extract_signed", 1);
    case spv::OpBitFieldUExtract: return bitField(t, "bitfield_extract_unsigned", 1);
    case spv::OpBitcast: return reinterpret(t);
    case spv::OpConvertPtrToU: return cast(t, Ir::PtrToInt, t.operand(0), t.resultType());
    case spv::OpConvertUToPtr: return cast(t, Ir::IntToPtr, t.operand(0), t.resultType());
    case spv::OpPtrCastToGeneric:
    case spv::OpGenericCastToPtr: return cast(t, Ir::AddrSpaceCast, t.operand(0), t.resultType());
    case spv::OpExpectKHR: return t.operand(0);
    case spv::OpAssumeTrueKHR: return builder.CreateAssumption(t.operand(0, builder.getInt1Ty()));
    default: return translateTabulated(t);
  }
}

}  // namespace poclstatic::spirv
