// The roots that start from a bit pattern, which is nearly a logarithm.
#pragma once

#include "real.h"

/// 1 / sqrt(x) for a positive normal x, quicker than the two instructions. The first guess y puts
/// x * y^2 within [3/4, 27/32], and the series is (3/4 + e)^(-1/2) - 1 there.
INLINE Real normalReciprocalRoot(Real x) {
  Real y = realOf(bitsOf(1.25f * powerOfTwo(BIAS / 2)) - (bitsOf(x) >> 1));
  y = mulAdd(y, POLYNOMIAL(mulAdd(x * y, y, -0.75f), rsqrtSeries), y);
  if (!IS_DOUBLE) return y;
  const Real e = mulAdd(-x * y, y, 1);
  return mulAdd(y * e, mulAdd(e, 0.375f, 0.5f), y);
}

INLINE Real reciprocalRoot(Real x) {
  Real result = normalReciprocalRoot(x);
  if (RARELY(!isWithin(x, MIN_NORMAL, INF))) result = 1 / squareRoot(x);
  return result;
}

OVERLOAD Value rsqrt(Value x) { return reciprocalRoot(x); }

OVERLOAD Value cbrt(Value x) {
  Real a = magnitude(x);
  Real scale = 1;
  if (RARELY(!isWithin(a, MIN_NORMAL, INF))) {
    const bool isSubnormal = a > 0 && a < MIN_NORMAL;
    scale = isSubnormal ? 0x1p-18f : a;
    a = isSubnormal ? a * 0x1p54f : 1;
  }
  // The upper half of the pattern gives a^(-1/3) within 3.5%.
  const int shift = 8 * (sizeof(Real) - sizeof(int));
  const float pattern = (int)(bitsOf(a) >> shift);
  const float origin = (4.0 / 3 * BIAS - 0.0662) * (1 << (FRACTION_BITS - shift));
  Real y = realOf((Bits)(int)__builtin_fmaf(pattern, -1.0f / 3, origin) << shift);
  // With e = 1 - a * y^3, the binomial series refine y by (1 - e)^(-1/3) and the root by (1 - e)^(-2/3).
  Real e = mulAdd(-a * y, y * y, 1);
  y = mulAdd(y * e, mulAdd(e, mulAdd(e, 14.0 / 81, 2.0 / 9), 1.0 / 3), y);
  const Real root = a * y * y;
  if (ROUGH) return withSignOf(root * scale, x);
  e = mulAdd(-root, y, 1);
  const Real series = IS_DOUBLE ? mulAdd(e, mulAdd(e, 40.0 / 81, 5.0 / 9), 2.0 / 3) : (Real)(2.0 / 3);
  return withSignOf(mulAdd(root * e, series, root) * scale, x);
}
