// The native_, fast_ and relaxed forms of float. They give up range and special values before accuracy,
// because programs written for GPUs count on about 20 good bits.
#pragma once

#include "geometric.h"
#include "power.h"
#include "root.h"
#include "trigonometric.h"

/// 2^(x * factor). Results below 2^-126.5 are 0, and those above 2^127.5 infinite.
INLINE float quickExponential(float x, float factor) {
  const float bounded = atLeast(atMost(x, (BIAS + 1) / factor), -BIAS / factor);
  const float shifted = mulAdd(bounded, factor, SHIFTER + BIAS);
  const float rest = mulAdd(bounded, factor, SHIFTER + BIAS - shifted);
  return POLYNOMIAL(rest, exp2Series) * realOf(bitsOf(shifted) << FRACTION_BITS);
}

INLINE float quickSine(float x, int quarterTurns) {
  const float shifted = quarterTurns ? mulAdd(x, M_1_PI, 0.5f) + SHIFTER : mulAdd(x, M_1_PI, SHIFTER);
  const float count = shifted - SHIFTER - 0.5f * quarterTurns;
  return wideSine(flipped(mulAdd(count, -PI_TAIL, mulAdd(count, -M_PI_F, x)), paritySign(shifted)));
}

INLINE float quickPower(float x, float y) { return quickExponential(y * quickLogarithm2(x).high, 1); }

OVERLOAD float native_exp(float x) { return quickExponential(x, M_LOG2E_F); }
OVERLOAD float native_exp2(float x) { return quickExponential(x, 1); }
OVERLOAD float native_exp10(float x) { return quickExponential(x, LOG2_OF_10); }
OVERLOAD float native_log(float x) { return logarithm(x); }
OVERLOAD float native_log2(float x) { return logarithm2(x); }
OVERLOAD float native_log10(float x) { return logarithm10(x); }
OVERLOAD float native_powr(float x, float y) { return quickPower(x, y); }
OVERLOAD float native_sin(float x) { return quickSine(x, 0); }
OVERLOAD float native_cos(float x) { return quickSine(x, 1); }
OVERLOAD float native_tan(float x) { return reducedTangent(reduceSmallAngleToQuarter(x)); }
OVERLOAD float native_divide(float x, float y) { return x / y; }
OVERLOAD float native_recip(float x) { return 1 / x; }
OVERLOAD float native_sqrt(float x) { return squareRoot(x); }
OVERLOAD float native_rsqrt(float x) { return reciprocalRoot(x); }

OVERLOAD float RELAXED(sin)(float x) { return native_sin(x); }
OVERLOAD float RELAXED(cos)(float x) { return native_cos(x); }
OVERLOAD float RELAXED(powr)(float x, float y) { return evaluate(raise(quickLogarithm2(x), y)); }

OVERLOAD float RELAXED(sincos)(float x, __private float* cosine) {
  return sineAndCosine(reduceSmallAngleToQuarter(x), cosine);
}

OVERLOAD float RELAXED(pow)(float x, float y) {
  return signedPower(raise(quickLogarithm2(magnitude(x)), y), x, y);
}

OVERLOAD float RELAXED(pown)(float x, int n) {
  if (isSmall(n)) return smallPower(x, n);
  return integerPower(raise(quickLogarithm2(magnitude(x)), n), x, n);
}

OVERLOAD float RELAXED(rootn)(float x, int n) {
  return integerRoot(raise(quickLogarithm2(magnitude(x)), 1.0f / n), x, n);
}

#define FAST_GEOMETRIC(width)                                                                 \
  OVERLOAD float fast_length(float##width p) { return native_sqrt(dot(p, p)); }               \
  OVERLOAD float fast_distance(float##width p, float##width q) { return fast_length(p - q); } \
  OVERLOAD float##width fast_normalize(float##width p) {                                      \
    return p * choose(dot(p, p) < MIN_NORMAL, 1, normalReciprocalRoot(dot(p, p)));            \
  }

FAST_GEOMETRIC()
FAST_GEOMETRIC(2)
FAST_GEOMETRIC(3)
FAST_GEOMETRIC(4)
