// The logarithms. Each splits x into 2^e * (1 + f), and sums 2 * atanh(s) for s = f / (2 + f).
#pragma once

#include "real.h"

typedef struct {
  Real exponent;
  Real fraction;
} Split;

INLINE Split splitNormal(Real x, Real lowest) {
  const Bits offset = bitsOf(x) - bitsOf(lowest);
  return (Split){(SignedBits)offset >> FRACTION_BITS, realOf(bitsOf(x) - (offset & ~FRACTION_MASK)) - 1};
}

/// lowest <= 1 + f < 2 * lowest. A logarithm that is not finite is returned as the exponent.
INLINE Split split(Real x, Real lowest) {
  Split parts = splitNormal(x, lowest);
  if (RARELY(!isWithin(x, MIN_NORMAL, INF))) {
    parts = splitNormal(x * powerOfTwo(FRACTION_BITS), lowest);
    parts.exponent = x < MIN_NORMAL ? parts.exponent - FRACTION_BITS : x;
    parts.exponent = x == 0 ? -INF : parts.exponent;
    parts.exponent = x < 0 ? NAN : parts.exponent;
  }
  return parts;
}

/// With this range, log1p can form the fraction without rounding.
INLINE Split splitForLogarithm(Real x) { return split(x, 0.75f); }

/// log(1 + f) for -1/4 <= f <= 1/2. The series is (2 * atanh(s) - 2 * s) / s^3, in s^2.
INLINE Real logOfFraction(Real f) {
  const Real s = f / (2 + f);
  // As 2s = f - s * f, the rounding of s reaches only the smaller term.
  return mulAdd(s, mulAdd(s * s, POLYNOMIAL(s * s, logSeries), -f), f);
}

INLINE Real logOfParts(Split parts) { return mulAdd(parts.exponent, M_LN2, logOfFraction(parts.fraction)); }

INLINE Real logarithm(Real x) { return logOfParts(splitForLogarithm(x)); }

INLINE Real logarithm2(Real x) {
  const Split parts = splitForLogarithm(x);
  return mulAdd(logOfFraction(parts.fraction), M_LOG2E, parts.exponent);
}

INLINE Real logarithm10(Real x) {
  const Split parts = splitForLogarithm(x);
  // Both pieces of log10(2) are positive, so that an infinite exponent stays infinite.
  const Real small =
      mulAdd(logOfFraction(parts.fraction), M_LOG10E, parts.exponent * (Real)0x1.3509f79fef312p-18);
  return mulAdd(parts.exponent, 0x1.344p-2f, small);
}

/// Splits 1 + x without the error of rounding that sum.
INLINE Split splitOnePlus(Real x) {
  Split parts = splitForLogarithm(1 + x);
  const Real scale = powerOfTwo(bitsOf(SHIFTER - parts.exponent));
  parts.fraction =
      magnitude(parts.exponent) <= FRACTION_BITS + 1 ? mulAdd(x, scale, scale - 1) : parts.fraction;
  return parts;
}

OVERLOAD Value log(Value x) { return logarithm(x); }
OVERLOAD Value log2(Value x) { return logarithm2(x); }
OVERLOAD Value log10(Value x) { return logarithm10(x); }
OVERLOAD Value log1p(Value x) { return withSignOf(logOfParts(splitOnePlus(x)), x); }
