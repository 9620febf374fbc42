#pragma once

// Runs OpenCL C expressions on special values and seeded samples, and measures their error against MPFR.

#include <array>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "precise.hpp"
#include "support/opencl.hpp"

namespace test::math {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

struct Format {
  const char* name;
  int precision;
  int maxExponent;

  /// Rounds to nearest, with subnormals and overflow.
  double round(const Precise& value) const;
  /// The exponent of the last place of a number.
  int lastPlace(double value) const;
  double largest() const;
};

constexpr Format halfFormat{"half", 11, 15};
constexpr Format floatFormat{"float", 24, 127};
constexpr Format doubleFormat{"double", 53, 1023};
inline constexpr std::array formats{halfFormat, floatFormat, doubleFormat};

/// The variables of an expression: x, y and z of type T, and the int n.
struct Input {
  double x = 0;
  double y = 0;
  double z = 0;
  double n = 0;
};

using Reference = std::function<Precise(const Input&)>;

/// The reference that is an expression of x, y, z and n, as doubles.
#define REFERENCE(...)                                \
  [](const Input& input) -> Precise {                 \
    [[maybe_unused]] const auto [x, y, z, n] = input; \
    return __VA_ARGS__;                               \
  }

template <typename Function>
Reference ofX(Function function) {
  return [=](const Input& input) { return call(function, Precise(input.x)); };
}

template <typename Function>
Reference ofXAndY(Function function) {
  return [=](const Input& input) { return call(function, Precise(input.x), Precise(input.y)); };
}

template <typename Function>
Reference ofXAndN(Function function) {
  return [=](const Input& input) { return call(function, Precise(input.x), static_cast<long>(input.n)); };
}

// MPFR's own versions of these differ from OpenCL's in a special value.
Precise powr(const Input& input);
Precise reciprocalRoot(const Input& input);

struct Case {
  /// May pass &real and &integer for a second result, and name the vector types T2 to T16.
  std::string expression;
  Reference reference;
  /// 0 demands correct rounding.
  double ulps = 0;
  double halfUlps = 0;
  /// Leaves out inputs.
  std::function<bool(const Input&)> domain = nullptr;
  /// Makes the error absolute for results below this magnitude.
  double errorFloor = 0;
};

/// The domain in which no variable but n exceeds a magnitude.
std::function<bool(const Input&)> within(double limit);

std::vector<Input> inputsOf(const Format& format);

struct MathFixture : Fixture {
  std::vector<double> evaluate(const std::string& expression, const Format& format,
                               const std::vector<Input>& inputs, const std::string& options = "") const;
  /// Zeros, infinities and NaNs of the reference must be matched exactly.
  void checkAccuracy(const Case& tested, const Format& format, const std::string& options = "") const;
  void checkInEveryFormat(const std::vector<Case>& cases) const;
};

/// Equal, signs of zeros included, or both NaN.
bool isSame(double a, double b);

}  // namespace test::math
