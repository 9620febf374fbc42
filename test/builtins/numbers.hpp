// OpenCL's scalar types, with values held as bit patterns, and a way to check functions of them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "support/opencl.hpp"

namespace test {

using Bits = uint64_t;
__extension__ using Wide = __int128;

enum class Rounding : uint8_t { NearestEven, TowardZero, Up, Down };

/// Rounds to a whole number.
long double rounded(long double value, Rounding rounding);

struct Type {
  std::string name;
  unsigned bits;
  bool isSigned;
  int precision = 0;  // 0 for integers

  bool isFloat() const { return precision != 0; }
  Bits mask() const { return ~Bits{0} >> (64 - bits); }
  Wide lowest() const { return isSigned ? -(Wide{1} << (bits - 1)) : 0; }
  Wide highest() const { return lowest() + mask(); }
  std::string vector(unsigned width) const { return width == 1 ? name : name + std::to_string(width); }

  Wide integer(Bits pattern) const;
  /// Exact for every type.
  long double value(Bits pattern) const;
  /// Integers wrap.
  Bits encode(long double value, Rounding rounding = Rounding::NearestEven) const;
  /// Edge cases first, then seeded random patterns.
  std::vector<Bits> samples(size_t count, unsigned seed) const;
};

std::span<const Type> allTypes();
std::span<const Type> integerTypes();
std::span<const Type> floatTypes();
const Type& typeNamed(std::string_view name);
const Type& integerType(unsigned bits, bool isSigned);

/// An expression in the arguments a, b and c, and its expected value for one element of each.
struct Function {
  std::string expression;
  Type result;
  std::function<Bits(Bits a, Bits b, Bits c)> expected;
};

struct NumberFixture : Fixture {
  /// Enables half, and builds as OpenCL C 3.0.
  Kernel modernKernel(const std::string& source) const;

  Buffer<uint8_t> pack(const Type& type, const std::vector<Bits>& patterns) const;
  static Bits unpack(const Type& type, const std::vector<uint8_t>& bytes, size_t offset);

  /// Runs all the functions in one kernel, on vectors of samples, and compares every element.
  void checkFunctions(const Type& type, unsigned width, const std::vector<Function>& functions) const;
};

/// Replaces each `$` with the text.
std::string filled(std::string_view pattern, const std::string& text);

}  // namespace test
