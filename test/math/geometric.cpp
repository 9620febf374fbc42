#include <algorithm>
#include <cmath>

#include "accuracy.hpp"

namespace test::math {
namespace {

Precise length(std::initializer_list<Precise> components) {
  Precise sum;
  for (const Precise& c : components) mpfr_fma(sum.get(), c.get(), c.get(), sum.get(), MPFR_RNDN);
  return call(mpfr_sqrt, sum);
}

/// The first component of the unit vector.
Precise direction(std::vector<double> p) {
  p.resize(4);
  if (std::ranges::any_of(p, [](double c) { return std::isinf(c); })) {
    for (double& c : p) c = std::isinf(c) ? std::copysign(1, c) : 0 * c;
  }
  const Precise size = length({p[0], p[1], p[2], p[3]});
  return mpfr_zero_p(size.get()) ? Precise(p[0]) : p[0] / size;
}

Precise smoothStep(const Input& input) {
  const Precise t = (Precise(std::clamp(input.z, input.x, input.y)) - input.x) / (Precise(input.y) - input.x);
  return t * t * (3 - 2 * t);
}

}  // namespace

TEST_CASE_METHOD(MathFixture, "common functions") {
  checkInEveryFormat({
      {"degrees(x)", REFERENCE(180 / call(mpfr_const_pi) * x), 2, 2},
      {"radians(x)", REFERENCE(call(mpfr_const_pi) / 180 * x), 2, 2},
      {"sign(x)", REFERENCE(std::isnan(x) ? 0
                            : x == 0      ? x
                                          : std::copysign(1, x))},
      {"step(x, y)", REFERENCE(y < x ? 0 : 1)},
      {"mix(x, y, fabs(z))", REFERENCE(x + (Precise(y) - x) * std::abs(z)), 2, 2, within(1), 1},
      {"smoothstep(x, y, z)", smoothStep, 4, 4,
       [](const Input& input) { return input.x < input.y && within(100)(input); }, 1},
  });
}

TEST_CASE_METHOD(MathFixture, "lengths and directions neither overflow nor underflow") {
  checkInEveryFormat({
      {"length(x)", REFERENCE(std::abs(x))},
      {"length((T2)(x, y))", REFERENCE(length({x, y})), 3.75, 1.25},
      {"length((T3)(x, y, z))", REFERENCE(length({x, y, z})), 4.25, 1.75},
      {"length((T4)(x, y, z, x))", REFERENCE(length({x, y, z, x})), 4.75, 2.25},
      {"distance((T2)(x, y), (T2)(z, x))", REFERENCE(length({Precise(x) - z, Precise(y) - x})), 6.5, 4},
      {"normalize(x)", REFERENCE(direction({x}))},
      {"normalize((T2)(x, y)).y", REFERENCE(direction({y, x})), 4, 3},
      {"normalize((T3)(x, y, z)).z", REFERENCE(direction({z, x, y})), 5, 4},
      {"normalize((T4)(x, y, z, x)).w", REFERENCE(direction({x, y, z, x})), 6, 5},
  });
}

TEST_CASE_METHOD(MathFixture, "products of vectors") {
  checkInEveryFormat({
      {"dot((T2)(x, y), (T2)(y, z))", REFERENCE(Precise(y) * (Precise(x) + z)), 3, 3, within(1), 1},
      {"dot((T4)(x, y, z, 1), (T4)(y, z, x, x))",
       REFERENCE(Precise(x) * y + Precise(y) * z + Precise(z) * x + x), 7, 7, within(1), 1},
      {"cross((T3)(x, y, z), (T3)(y, 1, x)).x", REFERENCE(Precise(y) * x - z), 3, 3, within(1), 1},
      {"cross((T3)(x, y, z), (T3)(y, 1, x)).y", REFERENCE(Precise(z) * y - Precise(x) * x), 3, 3, within(1),
       1},
      {"cross((T4)(x, y, z, 1), (T4)(y, 1, x, z)).z", REFERENCE(x - Precise(y) * y), 3, 3, within(1), 1},
      {"cross((T4)(x, y, z, x), (T4)(y, 1, x, z)).w", REFERENCE(0)},
  });
}

TEST_CASE_METHOD(MathFixture, "fast geometric functions") {
  const auto moderate = [](const Input& input) { return std::abs(input.x) > 1e-10 && within(1e10)(input); };
  for (const Case& tested : std::vector<Case>{
           {"fast_length((T3)(x, y, z))", REFERENCE(length({x, y, z})), 8192, 0, moderate},
           {"fast_distance((T2)(x, y), (T2)(0, z))", REFERENCE(length({x, Precise(y) - z})), 8192, 0,
            moderate},
           {"fast_normalize((T3)(x, y, z)).x", REFERENCE(direction({x, y, z})), 8192, 0, moderate},
           {"fast_normalize((T2)(0 * x)).x", REFERENCE(0 * x), 0, 0, moderate},
           {"fast_length((T2)(0 * x))", REFERENCE(0), 0, 0, moderate},
       }) {
    checkAccuracy(tested, floatFormat);
  }
}

}  // namespace test::math
