// convert_TYPE[_sat][_ROUNDING]. LLVM rounds to nearest only, so a directed rounding is the nearest value,
// moved by one step if it lies on the wrong side.
#include "compiler/builtins/conversions.hpp"

#include <llvm/ADT/StringSwitch.h>

#include <cmath>

namespace poclstatic::builtins {
namespace {

using llvm::Value;

std::optional<Parameter> consumeType(std::string_view& name) {
  for (const NumberType& type : numberTypes) {
    if (!consume(name, type.name)) continue;
    if (const auto width = consumeWidth(name)) return Parameter{type.kind, type.bits, *width};
    break;
  }
  return std::nullopt;
}

bool isSigned(const Parameter& type) { return type.kind == Kind::Signed; }

/// An integer type's largest value is 2 to this power, less 1.
unsigned valueBits(const Parameter& type) { return type.bits - (isSigned(type) ? 1 : 0); }

unsigned precisionOf(const llvm::Type* type) { return type->getFPMantissaWidth(); }

/// 2 to the power of valueBits.
Value* limitOf(const Parameter& integer, llvm::Type* type) {
  return llvm::ConstantFP::get(type, std::ldexp(1.0, static_cast<int>(valueBits(integer))));
}

Value* largestOf(const Parameter& integer, llvm::Type* type) {
  return llvm::ConstantInt::get(type, llvm::maxUIntN(valueBits(integer)));
}

Value* truncateToInteger(Site& site, Value* value, const Parameter& to) {
  llvm::Type* type = typeOf(site.getContext(), to);
  if (to.bits < 32) return site.CreateTrunc(site.CreateFPToSI(value, type->getWithNewBitWidth(32)), type);
  return isSigned(to) ? site.CreateFPToSI(value, type) : site.CreateFPToUI(value, type);
}

/// `above` and `below` say where `nearest` lies from the exact value.
Value* redirect(Site& site, Value* nearest, Value* above, Value* below, Rounding rounding) {
  Value* bits = site.bitsOf(nearest);
  Value* negative = site.CreateIsNeg(bits);
  // Adding 1 to the bits moves away from zero.
  Value* outward = site.CreateSelect(negative, llvm::ConstantInt::getSigned(bits->getType(), -1),
                                     llvm::ConstantInt::get(bits->getType(), 1));
  switch (rounding) {
    case Rounding::NearestEven: break;
    case Rounding::Up: bits = site.CreateSelect(below, site.CreateAdd(bits, outward), bits); break;
    case Rounding::Down: bits = site.CreateSelect(above, site.CreateSub(bits, outward), bits); break;
    case Rounding::TowardZero:
      bits =
          site.CreateAdd(bits, site.CreateSExt(site.CreateSelect(negative, below, above), bits->getType()));
      break;
  }
  return site.CreateBitCast(bits, nearest->getType());
}

Value* narrowFloat(Site& site, Value* value, llvm::Type* type, Rounding rounding) {
  Value* nearest = site.CreateFPTrunc(value, type);
  if (rounding == Rounding::NearestEven) return nearest;
  Value* back = site.CreateFPExt(nearest, value->getType());
  return redirect(site, nearest, site.CreateFCmpOGT(back, value), site.CreateFCmpOLT(back, value), rounding);
}

/// A float that rounds to half just as the double does: an inexact one has its last bit set.
Value* roundToOddFloat(Site& site, Value* value) {
  llvm::Type* type = value->getType()->getWithNewType(site.getFloatTy());
  Value* truncated = narrowFloat(site, value, type, Rounding::TowardZero);
  Value* inexact = site.CreateFCmpONE(site.CreateFPExt(truncated, value->getType()), value);
  Value* bits = site.bitsOf(truncated);
  return site.CreateBitCast(site.CreateOr(bits, site.CreateZExt(inexact, bits->getType())), type);
}

/// Clears the first bit of the magnitude that a float has no room for, so that the nearest is toward zero.
Value* clearRoundingBit(Site& site, Value* value, const Parameter& from, unsigned precision) {
  Value* size =
      isSigned(from) ? site.CreateBinaryIntrinsic(llvm::Intrinsic::abs, value, site.getFalse()) : value;
  Value* kept = site.CreateAnd(size, site.CreateNot(site.CreateLShr(size, precision)));
  return isSigned(from) ? site.CreateSelect(site.CreateIsNeg(value), site.CreateNeg(kept), kept) : kept;
}

Value* integerToFloat(Site& site, Value* value, const Parameter& from, llvm::Type* type, Rounding rounding) {
  if (type->getScalarType()->isHalfTy()) {
    // An integer that a float cannot hold is far beyond the range of half.
    llvm::Type* single = type->getWithNewType(site.getFloatTy());
    return narrowFloat(site, integerToFloat(site, value, from, single, Rounding::NearestEven), type,
                       rounding);
  }
  if (valueBits(from) <= precisionOf(type)) rounding = Rounding::NearestEven;
  if (rounding == Rounding::TowardZero) value = clearRoundingBit(site, value, from, precisionOf(type));
  Value* nearest = isSigned(from) ? site.CreateSIToFP(value, type) : site.CreateUIToFP(value, type);
  if (rounding == Rounding::NearestEven || rounding == Rounding::TowardZero) return nearest;
  Value* fits = site.CreateFCmpOLT(nearest, limitOf(from, type));
  Value* back = truncateToInteger(site, nearest, from);
  const auto greater = isSigned(from) ? llvm::CmpInst::ICMP_SGT : llvm::CmpInst::ICMP_UGT;
  Value* above = site.CreateLogicalOr(site.CreateNot(fits), site.CreateICmp(greater, back, value));
  Value* below = site.CreateLogicalAnd(fits, site.CreateICmp(greater, value, back));
  return redirect(site, nearest, above, below, rounding);
}

Value* roundToIntegral(Site& site, Value* value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return site.CreateUnaryIntrinsic(llvm::Intrinsic::roundeven, value);
    case Rounding::Up: return site.CreateUnaryIntrinsic(llvm::Intrinsic::ceil, value);
    case Rounding::Down: return site.CreateUnaryIntrinsic(llvm::Intrinsic::floor, value);
    case Rounding::TowardZero: break;
  }
  return value;
}

/// LLVM's saturating intrinsics would do, but x86 takes their vectors apart.
Value* saturateToInteger(Site& site, Value* value, const Parameter& to) {
  llvm::Type* type = value->getType();
  const double limit = std::ldexp(1.0, static_cast<int>(valueBits(to)));
  Value* lowest = llvm::ConstantFP::get(type, isSigned(to) ? -limit : 0.0);
  if (isSigned(to)) {
    value = site.CreateSelect(site.CreateFCmpORD(value, value), value, llvm::ConstantFP::getZero(type));
  }
  value = site.CreateSelect(site.CreateFCmpOGT(value, lowest), value, lowest);
  if (valueBits(to) <= precisionOf(type)) {
    Value* highest = llvm::ConstantFP::get(type, limit - 1);
    return truncateToInteger(site, site.CreateSelect(site.CreateFCmpOLT(value, highest), value, highest), to);
  }
  Value* result = truncateToInteger(site, value, to);
  return site.CreateSelect(site.CreateFCmpOLT(value, limitOf(to, type)), result,
                           largestOf(to, result->getType()));
}

Value* floatToInteger(Site& site, Value* value, const Parameter& to, bool saturate, Rounding rounding) {
  if (value->getType()->getScalarType()->isHalfTy()) {
    value = site.CreateFPExt(value, value->getType()->getWithNewType(site.getFloatTy()));
  }
  value = roundToIntegral(site, value, rounding);
  // Out of range, OpenCL promises some value where LLVM gives poison.
  return saturate ? saturateToInteger(site, value, to)
                  : site.CreateFreeze(truncateToInteger(site, value, to));
}

Value* integerToInteger(Site& site, Value* value, const Parameter& from, const Parameter& to, bool saturate) {
  llvm::Type* type = value->getType();
  if (saturate && isSigned(from) && (!isSigned(to) || to.bits < from.bits)) {
    Value* lowest = llvm::ConstantInt::getSigned(type, isSigned(to) ? llvm::minIntN(to.bits) : 0);
    value = site.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, lowest);
  }
  if (saturate && valueBits(to) < valueBits(from)) {
    const auto minimum = isSigned(from) ? llvm::Intrinsic::smin : llvm::Intrinsic::umin;
    value = site.CreateBinaryIntrinsic(minimum, value, largestOf(to, type));
  }
  return site.CreateIntCast(value, typeOf(site.getContext(), to), isSigned(from));
}

}  // namespace

std::optional<Rounding> parseRounding(std::string_view suffix, Rounding usual) {
  return llvm::StringSwitch<std::optional<Rounding>>(suffix)
      .Case("", usual)
      .Case("_rte", Rounding::NearestEven)
      .Case("_rtz", Rounding::TowardZero)
      .Case("_rtp", Rounding::Up)
      .Case("_rtn", Rounding::Down)
      .Default(std::nullopt);
}

std::optional<unsigned> consumeWidth(std::string_view& name) {
  const auto width = consumeNumber(name);
  if (!width) return 1;
  return llvm::is_contained({2U, 3U, 4U, 8U, 16U}, *width) ? width : std::nullopt;
}

Value* convertFloat(Site& site, Value* value, llvm::Type* type, Rounding rounding) {
  const unsigned from = value->getType()->getScalarSizeInBits();
  const unsigned to = type->getScalarSizeInBits();
  if (from <= to) return site.CreateFPExt(value, type);
  return narrowFloat(site, from == 64 && to == 16 ? roundToOddFloat(site, value) : value, type, rounding);
}

Expansion findConversion(const Signature& signature) {
  std::string_view name = signature.name;
  if (!consume(name, "convert_") || signature.parameters.size() != 1) return {};
  const Parameter from = signature.parameters[0];
  const auto to = consumeType(name);
  if (!to || !from.isNumber() || from.width != to->width) return {};
  const bool saturate = to->isInteger() && consume(name, "_sat");
  const auto rounding = parseRounding(name, to->isFloat() ? Rounding::NearestEven : Rounding::TowardZero);
  if (!rounding) return {};

  return [from, to = *to, saturate, rounding = *rounding](Site& site) {
    Value* value = site.argument(0);
    if (to.isInteger()) {
      return from.isFloat() ? floatToInteger(site, value, to, saturate, rounding)
                            : integerToInteger(site, value, from, to, saturate);
    }
    llvm::Type* type = typeOf(site.getContext(), to);
    return from.isFloat() ? convertFloat(site, value, type, rounding)
                          : integerToFloat(site, value, from, type, rounding);
  };
}

}  // namespace poclstatic::builtins
