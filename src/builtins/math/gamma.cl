// The gamma functions, on SLEEF's.

#include "builtins/library.h"

__attribute__((const)) double __poclstatic_sleef_tgamma(double x);
__attribute__((const)) double __poclstatic_sleef_lgamma(double x);
__attribute__((const)) float __poclstatic_sleef_tgammaf(float x);
__attribute__((const)) float __poclstatic_sleef_lgammaf(float x);

#define SIGN_OF_GAMMA(Real)                                                 \
  HELPER int signOfGamma(Real x) {                                          \
    const Real below = __builtin_elementwise_floor(x);                      \
    const bool isOdd = __builtin_elementwise_floor(below / 2) * 2 != below; \
    return x <= 0 && x == below ? 0 : x < 0 && isOdd ? -1 : 1;              \
  }

SIGN_OF_GAMMA(float)
SIGN_OF_GAMMA(double)

/// SLEEF's pairs of numbers underflow before the result does, so this recurs from where they are sound.
static __attribute__((noinline, const)) double tinyGamma(double x) {
  if (signOfGamma(x) == 0) return NAN;
  if (x < -190) return 0.0 * signOfGamma(x);
  double product = 1;
  for (; x < -165; ++x) product *= x;
  return __poclstatic_sleef_tgamma(x) / product;
}

OVERLOAD double tgamma(double x) { return RARELY(x < -165) ? tinyGamma(x) : __poclstatic_sleef_tgamma(x); }
OVERLOAD float tgamma(float x) {
  return RARELY(x < -30) ? (float)tinyGamma(x) : __poclstatic_sleef_tgammaf(x);
}
OVERLOAD half tgamma(half x) { return tgamma((float)x); }

// SLEEF overflows early, where the leading terms of Stirling's formula are exact enough.
static __attribute__((noinline, const)) double hugeLogGamma(double x) { return x * (log(x) - 1); }

OVERLOAD double lgamma(double x) {
  return RARELY(x > 0x1p1000) ? hugeLogGamma(x) : __poclstatic_sleef_lgamma(x);
}

OVERLOAD float lgamma(float x) {
  return RARELY(x > 0x1p100f) ? (float)hugeLogGamma(x) : __poclstatic_sleef_lgammaf(x);
}

OVERLOAD half lgamma(half x) { return lgamma((float)x); }

#define LGAMMA_R(Value, Real)                             \
  OVERLOAD Value lgamma_r(Value x, __private int* sign) { \
    *sign = signOfGamma((Real)x);                         \
    return lgamma(x);                                     \
  }

LGAMMA_R(half, float)
LGAMMA_R(float, float)
LGAMMA_R(double, double)
