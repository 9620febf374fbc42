// The forms of float that trade accuracy or range for speed.

#include <cmath>

#include "accuracy.hpp"

namespace test::math {
namespace {

auto xWithin(double low, double high) {
  return [=](const Input& input) { return input.x >= low && input.x <= high; };
}

bool isModeratePower(const Input& input) {
  return input.x > 1e-30 && std::abs(input.y * std::log2(input.x)) < 120;
}

}  // namespace

TEST_CASE_METHOD(MathFixture, "half_ functions") {
  const auto angles = [](const Input& input) {
    return !std::isfinite(input.x) || std::abs(input.x) <= 0x1p16;
  };
  for (const Case& tested : std::vector<Case>{
           {"half_exp(x)", ofX(mpfr_exp), 8192},
           {"half_exp2(x)", ofX(mpfr_exp2), 8192},
           {"half_exp10(x)", ofX(mpfr_exp10), 8192},
           {"half_log(x)", ofX(mpfr_log), 8192},
           {"half_log2(x)", ofX(mpfr_log2), 8192},
           {"half_log10(x)", ofX(mpfr_log10), 8192},
           {"half_powr(x, y)", powr, 8192},
           {"half_sin(x)", ofX(mpfr_sin), 8192, 0, angles},
           {"half_cos(x)", ofX(mpfr_cos), 8192, 0, angles},
           {"half_tan(x)", ofX(mpfr_tan), 8192, 0, angles},
           {"half_divide(x, y)", ofXAndY(mpfr_div), 8192},
           {"half_recip(x)", REFERENCE(1 / Precise(x)), 8192},
           {"half_sqrt(x)", ofX(mpfr_sqrt), 8192},
           {"half_rsqrt(x)", reciprocalRoot, 8192},
       }) {
    checkAccuracy(tested, floatFormat);
  }
}

TEST_CASE_METHOD(MathFixture, "half_sin and half_cos stay within 1 beyond their range") {
  const std::vector<Input> inputs{{0x1.9dcp+22}, {-0x1.9fp+22}, {0x1p+60}, {0x1.fp+127}};
  CHECK(evaluate("fabs(half_sin(x)) <= 1 && fabs(half_cos(x)) <= 1", floatFormat, inputs) ==
        std::vector(inputs.size(), 1.0));
}

TEST_CASE_METHOD(MathFixture, "native_ functions keep the documented accuracy", "[cpu]") {
  for (const Case& tested : std::vector<Case>{
           {"native_exp(x)", ofX(mpfr_exp), 32, 0, xWithin(-87, 88)},
           {"native_exp(x)", REFERENCE(0), 0, 0, xWithin(-infinity, -88)},
           {"native_exp(x)", REFERENCE(infinity), 0, 0, xWithin(89, infinity)},
           {"native_exp2(x)", ofX(mpfr_exp2), 3, 0, xWithin(-126, 127)},
           {"native_exp10(x)", ofX(mpfr_exp10), 40, 0, xWithin(-37, 38)},
           {"native_log(x)", ofX(mpfr_log), 3},
           {"native_log2(x)", ofX(mpfr_log2), 3},
           {"native_log10(x)", ofX(mpfr_log10), 3},
           {"native_powr(x, y)", powr, 400, 0, isModeratePower},
           {"native_sin(x)", ofX(mpfr_sin), 2, 0, xWithin(-0x1p18, 0x1p18), 1},
           {"native_cos(x)", ofX(mpfr_cos), 2, 0, xWithin(-0x1p18, 0x1p18), 1},
           {"native_tan(x)", ofX(mpfr_tan), 5, 0, xWithin(-0x1p18, 0x1p18), 0x1p-126},
           {"native_divide(x, y)", ofXAndY(mpfr_div), 2.5},
           {"native_recip(x)", REFERENCE(1 / Precise(x)), 2.5},
           {"native_sqrt(x)", ofX(mpfr_sqrt), 3},
           {"native_rsqrt(x)", reciprocalRoot, 2},
       }) {
    checkAccuracy(tested, floatFormat);
  }
}

TEST_CASE_METHOD(MathFixture, "native_ functions are close on moderate arguments") {
  const auto moderate = [](const Input& input) {
    return input.x >= 0x1p-4 && input.x <= 8 && std::abs(input.y) >= 0x1p-4 && std::abs(input.y) <= 8;
  };
  for (const auto& [expression, reference] : std::vector<std::pair<const char*, Reference>>{
           {"native_exp(x)", ofX(mpfr_exp)},
           {"native_exp2(x)", ofX(mpfr_exp2)},
           {"native_exp10(x)", ofX(mpfr_exp10)},
           {"native_log(x)", ofX(mpfr_log)},
           {"native_log2(x)", ofX(mpfr_log2)},
           {"native_log10(x)", ofX(mpfr_log10)},
           {"native_powr(x, y)", powr},
           {"native_sin(x)", ofX(mpfr_sin)},
           {"native_cos(x)", ofX(mpfr_cos)},
           {"native_tan(x / 8)", REFERENCE(call(mpfr_tan, Precise(x / 8)))},
           {"native_divide(x, y)", ofXAndY(mpfr_div)},
           {"native_recip(x)", REFERENCE(1 / Precise(x))},
           {"native_sqrt(x)", ofX(mpfr_sqrt)},
           {"native_rsqrt(x)", reciprocalRoot},
       }) {
    checkAccuracy({expression, reference, 8192, 0, moderate, 1}, floatFormat);
  }
}

TEST_CASE_METHOD(MathFixture, "relaxed functions keep the documented accuracy") {
  const auto angles = xWithin(-0x1p18, 0x1p18);
  const auto integerPowers = [](const Input& input) { return isModeratePower({std::abs(input.x), input.n}); };
  const auto oddRoots = [](const Input& input) {
    return std::fmod(input.n, 2) != 0 && isModeratePower({std::abs(input.x), 1});
  };
  for (const Case& tested : std::vector<Case>{
           {"sin(x)", ofX(mpfr_sin), 2, 0, angles, 1},
           {"cos(x)", ofX(mpfr_cos), 2, 0, angles, 1},
           {"sincos(x, &real)", ofX(mpfr_sin), 2, 0, angles, 1},
           {"sincos(x, &real), real", ofX(mpfr_cos), 2, 0, angles, 1},
           {"pow(x, y)", ofXAndY(mpfr_pow), 400, 0, isModeratePower},
           {"pow(x, (T)3)", REFERENCE(Precise(x) * x * x), 400, 0, xWithin(-1e10, -1e-10)},
           {"powr(x, y)", powr, 400, 0, isModeratePower},
           {"pown(x, n)", ofXAndN(mpfr_pow_si), 400, 0, integerPowers},
           {"rootn(x, n)", ofXAndN(mpfr_rootn_si), 400, 0, oddRoots},
       }) {
    checkAccuracy(tested, floatFormat, "-cl-fast-relaxed-math");
  }
}

TEST_CASE_METHOD(MathFixture, "functions stay accurate on normal numbers when subnormals are flushed") {
  const auto small = [](const Input& input) {
    return std::abs(input.x) > 1e-30 && std::abs(input.x) < 80 && std::abs(input.y) > 1e-30;
  };
  for (const Case& tested : std::vector<Case>{
           {"exp(x)", ofX(mpfr_exp), 3, 0, small},
           {"sinh(x)", ofX(mpfr_sinh), 4, 0, small},
           {"log1p(x)", ofX(mpfr_log1p), 2, 0, small},
           {"hypot(x, y)", ofXAndY(mpfr_hypot), 4, 0, small},
           {"fmod(x, y)", ofXAndY(mpfr_fmod), 0, 0, small},
       }) {
    checkAccuracy(tested, floatFormat, "-cl-denorms-are-zero");
  }
}

TEST_CASE_METHOD(MathFixture,
                 "a subnormal argument counts as itself or as zero when subnormals are flushed") {
  const std::vector<Input> inputs{{0x1.8p-130, 0x1p-128}, {-0x1p-140, 0x1p-149}};
  for (const char* expression :
       {"as_int(fabs(frexp(x, &integer))) * (long)integer", "ilogb(x)", "logb(x)", "ldexp(x, 200)",
        "as_int(fmax(x, y)) & INT_MAX", "as_int(minmag(x, y)) & INT_MAX", "as_int(nextafter(x, 1.0f))",
        "cbrt(x)", "log(fabs(x))"}) {
    const std::vector<double> results = evaluate(expression, floatFormat, inputs, "-cl-denorms-are-zero");
    const std::vector<double> kept = evaluate(expression, floatFormat, inputs);
    const std::vector<double> flushed = evaluate(expression, floatFormat, {{0.0, 0.0}, {-0.0, 0.0}});
    for (size_t i = 0; i < inputs.size(); ++i) {
      CAPTURE(expression, i, results[i]);
      CHECK((results[i] == kept[i] || results[i] == flushed[i]));
    }
  }
}

TEST_CASE_METHOD(MathFixture, "remquo rounds its quotient when the remainder is flushed") {
  const std::vector<Input> inputs{{0x1.3p-125, 0x1.8p-126}};
  CHECK(evaluate("remquo(x, y, &integer), integer", floatFormat, inputs, "-cl-denorms-are-zero") ==
        std::vector{2.0});
}

}  // namespace test::math
