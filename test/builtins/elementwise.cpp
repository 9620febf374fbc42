// Integer functions, relationals and conversions, against references in wider arithmetic.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "numbers.hpp"

namespace test {
namespace {

/// Each type meets scalars and one vector width, and the widths take turns.
unsigned someWidth(const Type& type) {
  constexpr std::array widths{2U, 3U, 4U, 8U, 16U};
  return widths[(&type - allTypes().data()) % widths.size()];
}

Bits wrap(Wide value) { return static_cast<Bits>(value); }

/// The product of two ulongs needs all 128 bits.
Wide product(Wide x, Wide y) {
  __extension__ using Unsigned = unsigned __int128;
  return static_cast<Wide>(static_cast<Unsigned>(x) * static_cast<Unsigned>(y));
}

std::vector<Function> integerFunctions(const Type& type, unsigned width) {
  const Type& plain = integerType(type.bits, false);
  const unsigned bits = type.bits;
  const auto saturated = [&type](Wide value) { return std::clamp(value, type.lowest(), type.highest()); };
  const auto of = [&type](auto reference) {
    return [&type, reference](Bits a, Bits b, Bits c) {
      return wrap(reference(type.integer(a), type.integer(b), type.integer(c)));
    };
  };
  std::vector<Function> functions{
      {"abs(a)", plain, of([](Wide a, Wide, Wide) { return a < 0 ? -a : a; })},
      {"abs_diff(a, b)", plain, of([](Wide a, Wide b, Wide) { return a < b ? b - a : a - b; })},
      {"add_sat(a, b)", type, of([=](Wide a, Wide b, Wide) { return saturated(a + b); })},
      {"sub_sat(a, b)", type, of([=](Wide a, Wide b, Wide) { return saturated(a - b); })},
      {"hadd(a, b)", type, of([](Wide a, Wide b, Wide) { return (a + b) >> 1; })},
      {"rhadd(a, b)", type, of([](Wide a, Wide b, Wide) { return (a + b + 1) >> 1; })},
      {"min(a, b)", type, of([](Wide a, Wide b, Wide) { return std::min(a, b); })},
      {filled("max(a, ($)5)", type.name), type, of([](Wide a, Wide, Wide) { return std::max<Wide>(a, 5); })},
      {"clamp(a, min(b, c), max(b, c))", type,
       of([](Wide a, Wide b, Wide c) { return std::clamp(a, std::min(b, c), std::max(b, c)); })},
      {"mul_hi(a, b)", type, of([=](Wide a, Wide b, Wide) { return product(a, b) >> bits; })},
      {"mad_hi(a, b, c)", type, of([=](Wide a, Wide b, Wide c) { return (product(a, b) >> bits) + c; })},
      {"mad_sat(a, b, c)", type, of([=, &type](Wide a, Wide b, Wide c) {
         return !type.isSigned && product(a, b) >> bits != 0 ? type.highest() : saturated(a * b + c);
       })},
      {"clz(a)", type, [=](Bits a, Bits, Bits) { return bits - std::bit_width(a); }},
      {"ctz(a)", type, [=](Bits a, Bits, Bits) { return std::min<Bits>(std::countr_zero(a), bits); }},
      {"popcount(a)", type, [](Bits a, Bits, Bits) { return std::popcount(a); }},
      {"rotate(a, b)", type,
       [=](Bits a, Bits b, Bits) { return a << b % bits | a >> (bits - b % bits) % bits; }},
      {"bit_reverse(a)", type,
       [=](Bits a, Bits, Bits) {
         Bits reversed = 0;
         for (unsigned i = 0; i < bits; ++i) reversed = reversed << 1 | (a >> i & 1);
         return reversed;
       }},
  };
  for (const auto& field : {std::pair{0U, bits}, {bits, 0U}, {3U, 4U}, {bits - 1, 1U}}) {
    const unsigned offset = field.first;
    const Wide size = Wide{1} << field.second;
    const std::string place = std::to_string(offset) + ", " + std::to_string(field.second) + ")";
    const auto extract = [=](Bits a) { return (Wide{a} >> offset) % size; };
    functions.push_back({"bitfield_extract_unsigned(a, " + place, plain,
                         [=](Bits a, Bits, Bits) { return wrap(extract(a)); }});
    functions.push_back(
        {"bitfield_extract_signed(a, " + place, integerType(bits, true),
         [=](Bits a, Bits, Bits) { return wrap(2 * extract(a) >= size ? extract(a) - size : extract(a)); }});
    functions.push_back({"bitfield_insert(a, b, " + place, type, [=](Bits a, Bits b, Bits) {
                           return wrap(a + ((b % size - extract(a)) << offset));
                         }});
  }
  if (bits < 64) {
    functions.push_back({"upsample(a, as_" + plain.vector(width) + "(b))",
                         integerType(2 * bits, type.isSigned),
                         [=](Bits a, Bits b, Bits) { return a << bits | b; }});
  }
  if (bits == 32) {
    functions.push_back(
        {"mul24(a >> 8, b >> 8)", type, of([](Wide a, Wide b, Wide) { return (a >> 8) * (b >> 8); })});
    functions.push_back({"mad24(a >> 8, b >> 8, c)", type,
                         of([](Wide a, Wide b, Wide c) { return (a >> 8) * (b >> 8) + c; })});
  }
  return functions;
}

std::vector<Function> relationals(const Type& type, unsigned width) {
  using Real = long double;
  const Real smallest = type.value(Bits{1} << (type.precision - 1));
  const std::vector<std::pair<std::string, std::function<bool(Real, Real)>>> tests{
      {"isequal(a, b)", std::equal_to{}},
      {"isnotequal(a, b)", std::not_equal_to{}},
      {"isgreater(a, b)", std::greater{}},
      {"isgreaterequal(a, b)", std::greater_equal{}},
      {"isless(a, b)", std::less{}},
      {"islessequal(a, b)", std::less_equal{}},
      {"islessgreater(a, b)", [](Real a, Real b) { return std::islessgreater(a, b); }},
      {"isordered(a, b)", [](Real a, Real b) { return !std::isunordered(a, b); }},
      {"isunordered(a, b)", [](Real a, Real b) { return std::isunordered(a, b); }},
      {"isnan(a)", [](Real a, Real) { return std::isnan(a); }},
      {"isinf(a)", [](Real a, Real) { return std::isinf(a); }},
      {"isfinite(a)", [](Real a, Real) { return std::isfinite(a); }},
      {"isnormal(a)", [=](Real a, Real) { return std::isfinite(a) && std::fabs(a) >= smallest; }},
  };
  const Type& result = integerType(width == 1 ? 32 : type.bits, true);
  const Bits truth = width == 1 ? 1 : result.mask();
  std::vector<Function> functions{
      {"signbit(a)", result, [=, &type](Bits a, Bits, Bits) { return truth * (a >> (type.bits - 1)); }}};
  for (const auto& test : tests) {
    functions.push_back({test.first, result, [=, &type](Bits a, Bits b, Bits) {
                           return test.second(type.value(a), type.value(b)) ? truth : 0;
                         }});
  }
  return functions;
}

std::vector<Function> conversions(const Type& from, unsigned width) {
  const std::vector<std::pair<std::string, Rounding>> modes{{"_rte", Rounding::NearestEven},
                                                            {"_rtz", Rounding::TowardZero},
                                                            {"_rtp", Rounding::Up},
                                                            {"_rtn", Rounding::Down}};
  std::vector<Function> functions;
  for (const Type& to : allTypes()) {
    const auto add = [&](const std::string& suffix, Rounding rounding) {
      const std::string name = "convert_" + to.vector(width) + (to.isFloat() ? "" : "_sat") + suffix;
      functions.push_back({name + "(a)", to, [&from, &to, rounding](Bits a, Bits, Bits) {
                             const long double value = from.value(a);
                             if (to.isFloat()) return to.encode(value, rounding);
                             return std::isnan(value)
                                        ? 0
                                        : to.encode(std::clamp<long double>(value, to.lowest(), to.highest()),
                                                    rounding);
                           }});
    };
    add("", to.isFloat() ? Rounding::NearestEven : Rounding::TowardZero);
    if (from.isFloat() || to.isFloat()) {
      for (const auto& [suffix, rounding] : modes) add(suffix, rounding);
    } else {
      functions.push_back({"convert_" + to.vector(width) + "(a)", to,
                           [&from](Bits a, Bits, Bits) { return wrap(from.integer(a)); }});
    }
  }
  return functions;
}

TEST_CASE_METHOD(NumberFixture, "integer functions and bit operations") {
  for (const Type& type : integerTypes()) {
    for (const unsigned width : {1U, someWidth(type)})
      checkFunctions(type, width, integerFunctions(type, width));
  }
}

TEST_CASE_METHOD(NumberFixture, "integer dot products") {
  std::vector<Function> functions;
  for (const std::string signs : {"uu", "ss", "us", "su"}) {
    const Type& left = integerType(8, signs[0] == 's');
    const Type& right = integerType(8, signs[1] == 's');
    const Type& result = integerType(32, signs != "uu");
    const auto sum = [&left, &right](Bits a, Bits b) {
      Wide total = 0;
      for (int shift = 0; shift < 32; shift += 8)
        total += left.integer(a >> shift & 255) * right.integer(b >> shift & 255);
      return total;
    };
    const auto dot = [=](Bits a, Bits b, Bits) { return wrap(sum(a, b)); };
    const auto accumulate = [=, &result](Bits a, Bits b, Bits c) {
      return wrap(std::clamp(sum(a, b) + result.integer(c), result.lowest(), result.highest()));
    };
    for (const std::string& call : {"(as_" + left.vector(4) + "(a), as_" + right.vector(4) + "(b)",
                                    "_4x8packed_" + signs + "_" + result.name + "(a, b"}) {
      functions.push_back({"dot" + call + ")", result, dot});
      functions.push_back({"dot_acc_sat" + call + ", as_" + result.name + "(c))", result, accumulate});
    }
  }
  checkFunctions(typeNamed("uint"), 1, functions);
}

TEST_CASE_METHOD(NumberFixture, "comparisons and classifications") {
  for (const Type& type : floatTypes()) {
    for (const unsigned width : {1U, someWidth(type)}) checkFunctions(type, width, relationals(type, width));
  }
}

TEST_CASE_METHOD(NumberFixture, "select tests a scalar for zero and a vector's elements for their sign") {
  for (const Type& type : allTypes()) {
    for (const unsigned width : {1U, someWidth(type)}) {
      const Bits tested = width == 1 ? type.mask() : Bits{1} << (type.bits - 1);
      checkFunctions(
          type, width,
          {{"select(a, b, as_" + integerType(type.bits, false).vector(width) + "(c))", type,
            [=](Bits a, Bits b, Bits c) { return (c & tested) != 0 ? b : a; }},
           {"bitselect(a, b, c)", type, [](Bits a, Bits b, Bits c) { return (a & ~c) | (b & c); }}});
    }
  }
}

TEST_CASE_METHOD(NumberFixture, "any, all and shuffles") {
  const Type& type = typeNamed("ulong");
  constexpr Bits signs = 0x8000800080008000;
  checkFunctions(
      type, 1,
      {{"any(as_short4(a))", type, [](Bits a, Bits, Bits) { return (a & signs) != 0; }},
       {"all(as_short4(a))", type, [](Bits a, Bits, Bits) { return (a & signs) == signs; }},
       {"any(as_long(a))", type, [](Bits a, Bits, Bits) { return a >> 63; }},
       {"as_uint(shuffle(as_short4(a), as_ushort4(b).lo))", type,
        [](Bits a, Bits b, Bits) {
          return (a >> b % 4 * 16 & 0xffff) | (a >> (b >> 16) % 4 * 16 & 0xffff) << 16;
        }},
       {"as_ulong(shuffle2(as_uchar8(a), as_uchar8(b), as_uchar8(c)))", type, [](Bits a, Bits b, Bits c) {
          Bits result = 0;
          for (int shift = 0; shift < 64; shift += 8) {
            const Bits index = c >> shift & 15;
            result |= ((index < 8 ? a : b) >> index % 8 * 8 & 255) << shift;
          }
          return result;
        }}});
}

TEST_CASE_METHOD(NumberFixture, "conversions, with every rounding and saturation") {
  for (const Type& type : allTypes()) {
    for (const unsigned width : {1U, someWidth(type)}) checkFunctions(type, width, conversions(type, width));
  }
}

TEST_CASE_METHOD(NumberFixture, "conversions without saturation are exact within range") {
  const Type& from = typeNamed("float");
  std::vector<Function> functions;
  for (const Type& to : integerTypes()) {
    functions.push_back(
        {"a >= 0 && a <= 127 ? convert_" + to.name + "_rtp(a) : 0", to, [&](Bits a, Bits, Bits) {
           const long double value = from.value(a);
           return value >= 0 && value <= 127 ? to.encode(value, Rounding::Up) : 0;
         }});
  }
  checkFunctions(from, 1, functions);
}

}  // namespace
}  // namespace test
