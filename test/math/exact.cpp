#include <cmath>

#include "accuracy.hpp"

namespace test::math {
namespace {

double greater(double x, double y) { return std::isnan(x) || x < y ? y : x; }
double lesser(double x, double y) { return std::isnan(x) || y < x ? y : x; }
bool hasNoNan(const Input& input) { return !std::isnan(input.x) && !std::isnan(input.y); }

Precise reportedQuotient(const Input& input) {
  Precise rest;
  long quotient = 0;
  mpfr_remquo(rest.get(), &quotient, Precise(input.x).get(), Precise(input.y).get(), MPFR_RNDN);
  return mpfr_nan_p(rest.get()) ? 0 : static_cast<double>(quotient % 128);
}

Precise binaryExponent(const Input& input) {
  int exponent = 0;
  return std::isfinite(std::frexp(input.x, &exponent)) ? exponent : 0;
}

Precise significand(const Input& input) {
  int exponent = 0;
  return std::frexp(input.x, &exponent);
}

}  // namespace

TEST_CASE_METHOD(MathFixture, "rounding to integers") {
  checkInEveryFormat({
      {"floor(x)", ofX(mpfr_rint_floor)},
      {"ceil(x)", ofX(mpfr_rint_ceil)},
      {"trunc(x)", ofX(mpfr_rint_trunc)},
      {"round(x)", ofX(mpfr_rint_round)},
      {"rint(x)", ofX(mpfr_rint_roundeven)},
      {"modf(x, &real)", ofX(mpfr_frac), 0, 0, [](const Input& input) { return !std::isinf(input.x); }},
      {"modf(copysign((T)INFINITY, x), &real)", REFERENCE(std::copysign(0, x)), 0, 0, hasNoNan},
      {"modf(x, &real), real", ofX(mpfr_rint_trunc)},
      {"fract(x, &real), real", ofX(mpfr_rint_floor)},
  });
  for (const Format& format : formats) {
    const Reference fraction = [&](const Input& input) -> Precise {
      if (input.x == 0 || std::isinf(input.x)) return std::copysign(0, input.x);
      const double rounded = format.round(Precise(input.x) - std::floor(input.x));
      return rounded == 1 ? 1 - std::ldexp(1, -format.precision) : rounded;
    };
    checkAccuracy({"fract(x, &real)", fraction}, format);
  }
}

TEST_CASE_METHOD(MathFixture, "correctly rounded arithmetic") {
  checkInEveryFormat({
      {"fma(x, y, z)", REFERENCE(Precise(x) * y + z)},
      {"fdim(x, y)", ofXAndY(mpfr_dim)},
      {"fmod(x, y)", ofXAndY(mpfr_fmod)},
      {"remainder(x, y)", ofXAndY(mpfr_remainder)},
      {"remquo(x, y, &integer)", ofXAndY(mpfr_remainder)},
      {"remquo(x, y, &integer), integer", reportedQuotient},
  });
  for (const Format& format : {floatFormat, doubleFormat}) {
    checkAccuracy({"mad(x, y, z)", REFERENCE(Precise(x) * y + z)}, format);
  }
}

TEST_CASE_METHOD(MathFixture, "square roots and quotients are correctly rounded where OpenCL says so") {
  for (const Case& tested : std::vector<Case>{{"sqrt(x)", ofX(mpfr_sqrt)}, {"x / y", ofXAndY(mpfr_div)}}) {
    for (const Format& format : formats)
      checkAccuracy(tested, format, "-cl-fp32-correctly-rounded-divide-sqrt");
  }
  checkAccuracy({"sqrt(x)", ofX(mpfr_sqrt), 3}, floatFormat);
}

TEST_CASE_METHOD(MathFixture, "square roots of float are correctly rounded without the option", "[cpu]") {
  checkAccuracy({"sqrt(x)", ofX(mpfr_sqrt)}, floatFormat);
}

TEST_CASE_METHOD(MathFixture, "fma of half rounds once") {
  // Each product lies midway between two halves, and the addend is lost in a sum of floats.
  const std::vector<Input> inputs{{3, 683, 0x1p-24}, {7, 293, -0x1p-24}, {-3, 683, -0x1p-24}};
  CHECK(evaluate("fma(x, y, z)", halfFormat, inputs) == std::vector<double>{2050, 2050, -2050});
}

TEST_CASE_METHOD(MathFixture, "signs, exponents and neighbours") {
  checkInEveryFormat({
      {"fabs(x)", REFERENCE(std::abs(x))},
      {"copysign(x, y)", REFERENCE(std::copysign(x, y)), 0, 0, hasNoNan},
      {"ldexp(x, n)",
       REFERENCE(call(mpfr_mul_2si, Precise(x), std::lround(std::fmin(std::fmax(n, -5000), 5000))))},
      {"frexp(x, &integer)", significand},
      {"frexp(x, &integer), integer", binaryExponent},
      {"logb(x)", REFERENCE(std::logb(x))},
      {"ilogb(x) == FP_ILOGB0 ? -2000 : ilogb(x) == INT_MAX ? 2000 : ilogb(x)",
       REFERENCE(x == 0             ? -2000
                 : std::isfinite(x) ? std::ilogb(x)
                                    : 2000)},
  });
  checkAccuracy({"nan((ushort)n)", REFERENCE(notANumber)}, halfFormat);
  checkAccuracy({"nan((uint)n)", REFERENCE(notANumber)}, floatFormat);
  checkAccuracy({"nan((ulong)n)", REFERENCE(notANumber)}, doubleFormat);
  for (const Format& format : formats) {
    const Reference neighbour = [&](const Input& input) -> Precise {
      const double x = input.x;
      const double next = std::nextafter(x, input.y);
      if (std::isnan(next) || x == input.y) return next;
      if (std::isinf(x)) return std::copysign(format.largest(), x);
      const double step =
          std::ldexp(next > x ? 1 : -1, format.lastPlace(std::fmin(std::abs(x), std::abs(next))));
      return x + step == 0 ? std::copysign(0, x) : x + step;
    };
    checkAccuracy({"nextafter(x, y)", neighbour}, format);
  }
}

TEST_CASE_METHOD(MathFixture, "minima and maxima") {
  checkInEveryFormat({
      {"fmax(x, y)", REFERENCE(greater(x, y))},
      {"fmin(x, y)", REFERENCE(lesser(x, y))},
      {"max(x, y)", REFERENCE(greater(x, y)), 0, 0, hasNoNan},
      {"min(x, y)", REFERENCE(lesser(x, y)), 0, 0, hasNoNan},
      {"maxmag(x, y)", REFERENCE(std::abs(x) > std::abs(y)   ? x
                                 : std::abs(y) > std::abs(x) ? y
                                                             : greater(x, y))},
      {"minmag(x, y)", REFERENCE(std::abs(x) < std::abs(y)   ? x
                                 : std::abs(y) < std::abs(x) ? y
                                                             : lesser(x, y))},
      {"clamp(x, y, z)", REFERENCE(lesser(greater(x, y), z)), 0, 0,
       [](const Input& input) { return input.y <= input.z; }},
  });
}

}  // namespace test::math
