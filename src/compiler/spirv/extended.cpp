// The OpenCL.std instructions, nearly all of which are OpenCL C built-ins of the same name.
#include <spirv/unified1/OpenCL.std.h>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

using namespace OpenCLLIB;

// By number, from Acos.
constexpr auto floatFunctions = std::to_array<const char*>({
    "acos",           "acosh",        "acospi",        "asin",          "asinh",
    "asinpi",         "atan",         "atan2",         "atanh",         "atanpi",
    "atan2pi",        "cbrt",         "ceil",          "copysign",      "cos",
    "cosh",           "cospi",        "erfc",          "erf",           "exp",
    "exp2",           "exp10",        "expm1",         "fabs",          "fdim",
    "floor",          "fma",          "fmax",          "fmin",          "fmod",
    "fract",          "frexp",        "hypot",         "ilogb",         "ldexp",
    "lgamma",         "lgamma_r",     "log",           "log2",          "log10",
    "log1p",          "logb",         "mad",           "maxmag",        "minmag",
    "modf",           "nan",          "nextafter",     "pow",           "pown",
    "powr",           "remainder",    "remquo",        "rint",          "rootn",
    "round",          "rsqrt",        "sin",           "sincos",        "sinh",
    "sinpi",          "sqrt",         "tan",           "tanh",          "tanpi",
    "tgamma",         "trunc",        "half_cos",      "half_divide",   "half_exp",
    "half_exp2",      "half_exp10",   "half_log",      "half_log2",     "half_log10",
    "half_powr",      "half_recip",   "half_rsqrt",    "half_sin",      "half_sqrt",
    "half_tan",       "native_cos",   "native_divide", "native_exp",    "native_exp2",
    "native_exp10",   "native_log",   "native_log2",   "native_log10",  "native_powr",
    "native_recip",   "native_rsqrt", "native_sin",    "native_sqrt",   "native_tan",
    "clamp",          "degrees",      "max",           "min",           "mix",
    "radians",        "step",         "smoothstep",    "sign",          "cross",
    "distance",       "length",       "normalize",     "fast_distance", "fast_length",
    "fast_normalize",
});
static_assert(floatFunctions.size() == Fast_normalize + 1);

struct IntegerFunction {
  Entrypoints opcode;
  const char* name;
  bool isUnsigned;
};

constexpr auto integerFunctions = std::to_array<IntegerFunction>({
    {SAbs_diff, "abs_diff", false}, {UAbs_diff, "abs_diff", true},  {SHadd, "hadd", false},
    {UHadd, "hadd", true},          {SRhadd, "rhadd", false},       {URhadd, "rhadd", true},
    {SClamp, "clamp", false},       {UClamp, "clamp", true},        {SMad_hi, "mad_hi", false},
    {UMad_hi, "mad_hi", true},      {SMad_sat, "mad_sat", false},   {UMad_sat, "mad_sat", true},
    {SMul_hi, "mul_hi", false},     {UMul_hi, "mul_hi", true},      {SMad24, "mad24", false},
    {UMad24, "mad24", true},        {SMul24, "mul24", false},       {UMul24, "mul24", true},
    {Rotate, "rotate", true},       {Bitselect, "bitselect", true}, {Select, "select", false},
});

/// What optimisers make of plain code, and so also of integers of odd widths, which OpenCL C lacks.
struct Intrinsic {
  Entrypoints opcode;
  llvm::Intrinsic::ID id;
};

constexpr auto intrinsics = std::to_array<Intrinsic>({
    {SMax, llvm::Intrinsic::smax},
    {UMax, llvm::Intrinsic::umax},
    {SMin, llvm::Intrinsic::smin},
    {UMin, llvm::Intrinsic::umin},
    {SAdd_sat, llvm::Intrinsic::sadd_sat},
    {UAdd_sat, llvm::Intrinsic::uadd_sat},
    {SSub_sat, llvm::Intrinsic::ssub_sat},
    {USub_sat, llvm::Intrinsic::usub_sat},
    {SAbs, llvm::Intrinsic::abs},
    {Clz, llvm::Intrinsic::ctlz},
    {Ctz, llvm::Intrinsic::cttz},
});

/// The index of the first operand, after the set and the number.
constexpr size_t first = 2;

llvm::SmallVector<Argument, 4> arguments(Translation& t, bool isUnsigned) {
  llvm::SmallVector<Argument, 4> list;
  for (size_t i = first; i < t.wordCount(); ++i) {
    const Value value = t.value(t.word(i));
    list.push_back(value.ir->getType()->isPointerTy() ? pointerTo(t.pointee(*value.type).ir, value.ir)
                                                      : Argument(t.operand(i), isUnsigned));
  }
  return list;
}

llvm::Value* floatFunction(Translation& t, uint32_t number) {
  llvm::Type* type = t.operand(first)->getType();
  if (number == Ilogb) type = type->getWithNewType(t.builder.getInt32Ty());
  if (number == Nan) type = t.floatResult();
  if (llvm::is_contained({Distance, Length, Fast_distance, Fast_length}, number))
    type = type->getScalarType();
  return t.builtin(floatFunctions[number], type, arguments(t, number == Nan));
}

llvm::Value* shuffle(Translation& t, const char* name) {
  auto list = arguments(t, false);
  list.back().isUnsigned = true;
  llvm::Type* element = t.operand(first)->getType()->getScalarType();
  t.expect(isStandardNumber(element), "the operand must be a vector");
  return t.builtin(name, list.back().value->getType()->getWithNewType(element), list);
}

llvm::Value* upsample(Translation& t, bool isUnsigned) {
  llvm::Value* high = t.integers(first);
  llvm::Type* type = high->getType();
  return t.builtin("upsample", type->getWithNewBitWidth(2 * type->getScalarSizeInBits()),
                   {{high, isUnsigned}, asUnsigned(t.operand(first + 1, type))});
}

/// Appends the length; OpenCL C has no vloada_half for scalars.
std::string transferName(const char* stem, llvm::Type* type) {
  const unsigned count = componentCount(type);
  std::string name = stem;
  if (const size_t aligned = name.find("a_half"); count == 1 && aligned != std::string::npos)
    name.erase(aligned, 1);
  return count == 1 ? name : name + std::to_string(count);
}

llvm::Value* loadVector(Translation& t, const char* stem, bool fromHalf) {
  llvm::Type* type = t.resultType();
  t.expect(fromHalf ? type->getScalarType()->isFloatTy() : type->isVectorTy(), "the result type is wrong");
  llvm::Type* element = fromHalf ? t.builder.getHalfTy() : type->getScalarType();
  return t.builtin(transferName(stem, type), type,
                   {asUnsigned(t.integer(first, 64)), pointerTo(element, t.pointer(first + 1).ir, true)});
}

llvm::Value* storeVector(Translation& t, const char* stem, bool toHalf) {
  llvm::Value* data = t.operand(first);
  llvm::Type* element = toHalf ? t.builder.getHalfTy() : data->getType()->getScalarType();
  const char* rounding = t.wordCount() > first + 3 ? roundingSuffix(t.word(first + 3)) : "";
  return t.builtin(transferName(stem, data->getType()) + rounding, t.builder.getVoidTy(),
                   {data, asUnsigned(t.integer(first + 1, 64)), pointerTo(element, t.pointer(first + 2).ir)});
}

llvm::Value* print(Translation& t) {
  llvm::Type* format = t.builder.getPtrTy(constantSpace);
  llvm::SmallVector<llvm::Value*> values{t.operand(first, format)};
  for (size_t i = first + 1; i < t.wordCount(); ++i) {
    llvm::Value* value = t.operand(i);
    llvm::Type* type = value->getType();
    t.expect(type->isPointerTy() || isStandardNumber(type), "printf cannot print an operand of this type");
    values.push_back(type->isFloatingPointTy() ? t.builder.CreateFPExt(value, t.builder.getDoubleTy())
                                               : value);
  }
  return t.call(t.libraryFunction("printf", llvm::FunctionType::get(t.builder.getInt32Ty(), format, true)),
                values);
}

}  // namespace

Outcome translateExtended(Translation& t) {
  if (t.opcode() != spv::OpExtInst) return std::nullopt;
  const uint32_t number = t.word(1);
  if (number < floatFunctions.size()) return floatFunction(t, number);
  if (const auto* entry = lookUp(integerFunctions, number)) {
    return t.builtin(entry->name, t.operand(first)->getType(), arguments(t, entry->isUnsigned));
  }
  if (const auto* entry = lookUp(intrinsics, number)) {
    // The unary ones take a flag that would make an edge case poison.
    llvm::Value* value = t.integers(first);
    const bool isUnary = number == SAbs || number == Clz || number == Ctz;
    return t.builder.CreateBinaryIntrinsic(
        entry->id, value, isUnary ? t.builder.getFalse() : t.operand(first + 1, value->getType()));
  }
  switch (number) {
    case UAbs: return t.integers(first);
    case Popcount: return t.builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, t.integers(first));
    case U_Upsample: return upsample(t, true);
    case S_Upsample: return upsample(t, false);
    case Shuffle: return shuffle(t, "shuffle");
    case Shuffle2: return shuffle(t, "shuffle2");
    case Vloadn: return loadVector(t, "vload", false);
    case Vload_half:
    case Vload_halfn: return loadVector(t, "vload_half", true);
    case Vloada_halfn: return loadVector(t, "vloada_half", true);
    case Vstoren: return storeVector(t, "vstore", false);
    case Vstore_half:
    case Vstore_half_r:
    case Vstore_halfn:
    case Vstore_halfn_r: return storeVector(t, "vstore_half", true);
    case Vstorea_halfn:
    case Vstorea_halfn_r: return storeVector(t, "vstorea_half", true);
    case Printf: return print(t);
    case Prefetch: return nullptr;
    default: return std::nullopt;
  }
}

}  // namespace poclstatic::spirv
