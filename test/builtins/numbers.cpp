#include "numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace test {
namespace {

int maxExponent(const Type& type) { return (1 << (type.bits - type.precision - 1)) - 1; }
Bits signBit(const Type& type) { return Bits{1} << (type.bits - 1); }
Bits infinity(const Type& type) { return Bits(2 * maxExponent(type) + 1) << (type.precision - 1); }

/// Powers of two at which some type's range or precision ends, with their neighbours and ties.
std::vector<Bits> edges(const Type& type) {
  std::vector<Bits> patterns{0, 1, type.mask(), signBit(type), signBit(type) - 1};
  if (type.isFloat())
    patterns.insert(patterns.end(), {infinity(type), infinity(type) - 1, infinity(type) | signBit(type)});
  for (const int exponent :
       {-150, -149, -126, -25, -24, -14, -1, 0, 1, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, 128}) {
    if (!type.isFloat() && (exponent < 0 || exponent > static_cast<int>(type.bits))) continue;
    for (const long double factor : {1.0L, 1.5L, 1 + 0x1p-11L, 1 - 0x1p-12L, 1 + 0x1p-24L, 1 + 0x1p-53L}) {
      for (const int sign : {1, -1}) {
        const Bits pattern = type.encode(sign * std::ldexp(factor, exponent));
        for (const Bits near : {pattern - 1, pattern, pattern + 1}) patterns.push_back(near & type.mask());
      }
    }
  }
  return patterns;
}

std::string kernelFor(const Type& type, unsigned width, const std::vector<Function>& functions,
                      size_t count) {
  const std::string n = std::to_string(width);
  std::string source =
      filled("kernel void each(global $* x, global $* y, global $* z, global ulong* out) {\n", type.name) +
      "size_t i = get_global_id(0);\n" + type.vector(width) +
      (width == 1 ? " a = x[i], b = y[i], c = z[i];\n"
                  : filled(" a = vload$(i, x), b = vload$(i, y), c = vload$(i, z);\n", n));
  for (size_t index = 0; index < functions.size(); ++index) {
    const Function& function = functions[index];
    const std::string out =
        "((global " + function.result.name + "*)(out + " + std::to_string(index * count) + "))";
    source += width == 1 ? out + "[i] = " + function.expression + ";\n"
                         : "vstore" + n + "(" + function.expression + ", i, " + out + ");\n";
  }
  return source + "}";
}

}  // namespace

long double rounded(long double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::TowardZero: return std::trunc(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::Down: return std::floor(value);
    default: return std::rint(value);
  }
}

Wide Type::integer(Bits pattern) const {
  return pattern > highest() ? Wide{pattern} - mask() - 1 : Wide{pattern};
}

long double Type::value(Bits pattern) const {
  if (!isFloat()) return static_cast<long double>(integer(pattern));
  const Bits magnitude = pattern & ~signBit(*this);
  const long double sign = magnitude == pattern ? 1 : -1;
  if (magnitude >= infinity(*this)) return magnitude == infinity(*this) ? sign * INFINITY : NAN;
  const int binade = std::max(static_cast<int>(magnitude >> (precision - 1)) - 1, 0);
  const Bits significand = magnitude - (static_cast<Bits>(binade) << (precision - 1));
  return sign *
         std::ldexp(static_cast<long double>(significand), binade + 2 - maxExponent(*this) - precision);
}

Bits Type::encode(long double value, Rounding rounding) const {
  if (!isFloat()) return static_cast<Bits>(static_cast<Wide>(rounded(value, rounding))) & mask();
  if (std::isnan(value)) return signBit(*this) - 1;
  const Bits sign = std::signbit(value) ? signBit(*this) : 0;
  if (std::isinf(value)) return sign | infinity(*this);
  const int minExponent = 1 - maxExponent(*this);
  const int exponent = std::max(std::ilogb(value), minExponent);
  if (exponent > maxExponent(*this)) {
    const bool outward = std::fabs(rounded(std::copysign(0.75L, value), rounding)) == 1;
    return sign | (infinity(*this) - (outward ? 0 : 1));
  }
  const auto significand =
      static_cast<Bits>(std::fabs(rounded(std::ldexp(value, precision - 1 - exponent), rounding)));
  return sign | ((static_cast<Bits>(exponent - minExponent) << (precision - 1)) + significand);
}

std::vector<Bits> Type::samples(size_t count, unsigned seed) const {
  std::mt19937_64 random(seed);
  std::vector<Bits> patterns = edges(*this);
  // Seeds agree on the first few, so that equal arguments occur too.
  std::shuffle(patterns.begin() + 32, patterns.end(), random);
  while (patterns.size() < count) patterns.push_back(random() & mask());
  patterns.resize(count);
  return patterns;
}

std::span<const Type> allTypes() {
  static const std::vector<Type> types{
      {"char", 8, true},      {"uchar", 8, false},     {"short", 16, true},     {"ushort", 16, false},
      {"int", 32, true},      {"uint", 32, false},     {"long", 64, true},      {"ulong", 64, false},
      {"half", 16, true, 11}, {"float", 32, true, 24}, {"double", 64, true, 53}};
  return types;
}

std::span<const Type> integerTypes() { return allTypes().first(8); }
std::span<const Type> floatTypes() { return allTypes().subspan(8); }

const Type& typeNamed(std::string_view name) { return *std::ranges::find(allTypes(), name, &Type::name); }

const Type& integerType(unsigned bits, bool isSigned) {
  return *std::ranges::find_if(
      integerTypes(), [&](const Type& type) { return type.bits == bits && type.isSigned == isSigned; });
}

std::string filled(std::string_view pattern, const std::string& text) {
  std::string result;
  for (const char c : pattern) result += c == '$' ? text : std::string(1, c);
  return result;
}

Kernel NumberFixture::modernKernel(const std::string& source) const {
  return kernel("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source, "-cl-std=CL3.0");
}

Buffer<uint8_t> NumberFixture::pack(const Type& type, const std::vector<Bits>& patterns) const {
  const size_t size = type.bits / 8;
  std::vector<uint8_t> bytes(patterns.size() * size);
  for (size_t i = 0; i < patterns.size(); ++i) std::memcpy(&bytes[i * size], &patterns[i], size);
  return buffer(bytes);
}

Bits NumberFixture::unpack(const Type& type, const std::vector<uint8_t>& bytes, size_t offset) {
  Bits pattern = 0;
  std::memcpy(&pattern, &bytes[offset], type.bits / 8);
  return pattern;
}

void NumberFixture::checkFunctions(const Type& type, unsigned width,
                                   const std::vector<Function>& functions) const {
  constexpr size_t count = 1200;  // a multiple of every width
  const auto a = type.samples(count, 1);
  const auto b = type.samples(count, 2);
  const auto c = type.samples(count, 3);
  const auto out = zeros<uint8_t>(functions.size() * count * sizeof(Bits));
  run(modernKernel(kernelFor(type, width, functions, count)), {{count / width}}, pack(type, a), pack(type, b),
      pack(type, c), out);
  const auto bytes = read(out);
  for (size_t index = 0; index < functions.size(); ++index) {
    const auto& [expression, result, reference] = functions[index];
    Bits actual = 0;
    Bits expected = 0;
    size_t i = 0;
    for (; i < count; ++i) {
      actual = unpack(result, bytes, index * count * sizeof(Bits) + i * result.bits / 8);
      expected = reference(a[i], b[i], c[i]) & result.mask();
      if (std::isnan(result.value(actual)) && std::isnan(result.value(expected))) actual = expected;
      if (actual != expected || i + 1 == count) break;
    }
    INFO(expression << " of " << type.vector(width) << std::hex << ", bits " << a[i] << ' ' << b[i] << ' '
                    << c[i]);
    CHECK(actual == expected);
  }
}

}  // namespace test
