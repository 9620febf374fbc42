// The limits are the specification's, for float and double and then for half.

#include <cmath>

#include "accuracy.hpp"

namespace test::math {

TEST_CASE_METHOD(MathFixture, "exponentials and logarithms") {
  checkInEveryFormat({
      {"exp(x)", ofX(mpfr_exp), 3, 2},
      {"exp2(x)", ofX(mpfr_exp2), 3, 2},
      // Tighter than the specification, as piglit leaves little room for an error.
      {"exp10(x)", ofX(mpfr_exp10), 1.5, 2},
      {"expm1(x)", ofX(mpfr_expm1), 3, 2},
      {"log(x)", ofX(mpfr_log), 3, 2},
      {"log2(x)", ofX(mpfr_log2), 3, 2},
      {"log10(x)", ofX(mpfr_log10), 3, 2},
      {"log1p(x)", ofX(mpfr_log1p), 2, 2},
  });
}

TEST_CASE_METHOD(MathFixture, "powers and roots") {
  checkInEveryFormat({
      {"pow(x, y)", ofXAndY(mpfr_pow), 16, 4},
      {"powr(x, y)", powr, 16, 4},
      {"pown(x, n)", ofXAndN(mpfr_pow_si), 16, 4},
      {"rootn(x, n)", ofXAndN(mpfr_rootn_si), 16, 4},
      {"cbrt(x)", ofX(mpfr_cbrt), 2, 2},
      {"rsqrt(x)", reciprocalRoot, 2, 1},
      {"hypot(x, y)", ofXAndY(mpfr_hypot), 4, 2},
  });
}

TEST_CASE_METHOD(MathFixture, "trigonometric functions") {
  checkInEveryFormat({
      {"sin(x)", ofX(mpfr_sin), 4, 2},
      {"cos(x)", ofX(mpfr_cos), 4, 2},
      {"tan(x)", ofX(mpfr_tan), 5, 2.5},
      {"sincos(x, &real)", ofX(mpfr_sin), 4, 2},
      {"sincos(x, &real), real", ofX(mpfr_cos), 4, 2},
      {"sinpi(x)", ofX(mpfr_sinpi), 4, 2},
      {"cospi(x)", ofX(mpfr_cospi), 4, 2},
      {"tanpi(x)", ofX(mpfr_tanpi), 6, 2},
  });
}

TEST_CASE_METHOD(MathFixture, "inverse trigonometric functions") {
  checkInEveryFormat({
      {"asin(x)", ofX(mpfr_asin), 4, 2},
      {"acos(x)", ofX(mpfr_acos), 4, 2},
      {"atan(x)", ofX(mpfr_atan), 5, 2},
      {"atan2(x, y)", ofXAndY(mpfr_atan2), 6, 2},
      {"asinpi(x)", ofX(mpfr_asinpi), 5, 2},
      {"acospi(x)", ofX(mpfr_acospi), 5, 2},
      {"atanpi(x)", ofX(mpfr_atanpi), 5, 2},
      {"atan2pi(x, y)", ofXAndY(mpfr_atan2pi), 6, 2},
  });
}

TEST_CASE_METHOD(MathFixture, "hyperbolic functions") {
  checkInEveryFormat({
      {"sinh(x)", ofX(mpfr_sinh), 4, 2},
      {"cosh(x)", ofX(mpfr_cosh), 4, 2},
      {"tanh(x)", ofX(mpfr_tanh), 5, 2},
      {"asinh(x)", ofX(mpfr_asinh), 4, 2},
      {"acosh(x)", ofX(mpfr_acosh), 4, 2},
      {"atanh(x)", ofX(mpfr_atanh), 5, 2},
  });
}

TEST_CASE_METHOD(MathFixture, "error and gamma functions") {
  const Reference logGamma = [](const Input& input) {
    Precise result;
    int sign = 0;
    mpfr_lgamma(result.get(), &sign, Precise(input.x).get(), MPFR_RNDN);
    return result;
  };
  checkInEveryFormat({
      {"erf(x)", ofX(mpfr_erf), 16, 4},
      {"erfc(x)", ofX(mpfr_erfc), 16, 4},
      {"tgamma(x)", ofX(mpfr_gamma), 16, 4},
      // The specification sets no limit for these.
      {"lgamma(x)", logGamma, 16, 4, nullptr, 1},
      {"lgamma_r(x, &integer)", logGamma, 16, 4, nullptr, 1},
      {"lgamma_r(x, &integer), integer", REFERENCE(x <= 0 && x == std::floor(x)                ? 0
                                                   : x < 0 && std::fmod(std::floor(x), 2) != 0 ? -1
                                                                                               : 1)},
  });
}

TEST_CASE_METHOD(MathFixture, "results that must be exact") {
  struct Exact {
    const char* expression;
    std::vector<Input> inputs;
    double expected;
  };
  const std::vector<Input> zeros{{0.0}, {-0.0}};
  const std::vector<Exact> table{
      {"exp(x) == 1 && exp2(x) == 1 && exp10(x) == 1 && cosh(x) == 1 && erfc(x) == 1", zeros, 1},
      {"cos(x) == 1 && cospi(x) == 1 && (sincos(x, &real), real) == 1", zeros, 1},
      {"tanh(x) == 1 && erf(x) == 1 && erfc(-x) == 2 && expm1(-x) == -1", {{infinity}}, 1},
      {"pow(x, y)",
       {{notANumber, 0}, {1, notANumber}, {-1, infinity}, {-1, -infinity}, {7, 0}, {1, 1000}},
       1},
      {"atan2pi(x, y)", {{infinity, -infinity}}, 0.75},
      {"atan2pi(x, y)", {{1, 0}, {infinity, 1}}, 0.5},
      {"exp2(x) == y && log2(y) == x && pow((T)2, x) == y", {{10, 1024}, {-3, 0.125}, {-24, 0x1p-24}}, 1},
  };
  for (const auto& [expression, inputs, expected] : table) {
    for (const Format& format : formats) {
      CAPTURE(format.name, expression);
      CHECK(evaluate(expression, format, inputs) == std::vector(inputs.size(), expected));
    }
  }
}

TEST_CASE_METHOD(MathFixture, "sine and cosine never exceed 1") {
  for (const Format& format : formats) {
    std::vector<Input> inputs(4096);
    for (int i = 0; i < 4096; ++i) inputs[i] = {format.round(std::ldexp(i, -10 - format.precision / 2))};
    CAPTURE(format.name);
    CHECK(evaluate("cos(x) <= 1 && sin(x + (T)M_PI_2) <= 1 && cos(x + (T)M_PI) >= -1 && cospi(x) <= 1",
                   format, inputs) == std::vector(inputs.size(), 1.0));
  }
}

}  // namespace test::math
