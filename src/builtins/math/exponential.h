// The exponentials. Each splits x into k * log(2) + r, and scales a series for |r| <= log(2) / 2 by 2^k.
#pragma once

#include "real.h"

typedef struct {
  Real shifted;  // k + SHIFTER
  Real rest;
} Reduction;

/// Takes the nearest multiple of `step + stepTail` from x.
INLINE Reduction reduceBy(Real x, Real inverse, Real step, Real stepTail) {
  const Real shifted = mulAdd(x, inverse, SHIFTER);
  const Real k = shifted - SHIFTER;
  const Real rest = mulAdd(k, -step, x);
  return (Reduction){shifted, ROUGH ? rest : mulAdd(k, -stepTail, rest)};
}

INLINE Reduction reduceByLn2(Real x) {
  return reduceBy(x, M_LOG2E, M_LN2, TAIL(M_LN2, 0x1.abc9e3b39803fp-56));
}

/// significand * 2^k for a significand near 1. Far out of range both are meaningless, and an estimate of k
/// decides.
typedef struct {
  Real significand;
  Real shifted;
  Real estimate;
} Power;

INLINE bool isNormalPower(Power p) { return magnitude(p.shifted - SHIFTER) < BIAS - 1; }

INLINE Real normalPower(Power p) {
  return realOf(bitsOf(p.significand) + (bitsOf(p.shifted) << FRACTION_BITS));
}

INLINE Real anyPower(Power p) {
  const Real result = scaledInTwoSteps(p.significand, integerIn(p.shifted));
  return choose(p.estimate < -1.5f * BIAS, 0, choose(p.estimate > 1.5f * BIAS, INF, result));
}

INLINE Real evaluate(Power p) {
  Real result = normalPower(p);
  if (RARELY(!isNormalPower(p))) result = anyPower(p);
  return result;
}

INLINE Real scaled(Real x, Real shifted) { return evaluate((Power){x, shifted, shifted - SHIFTER}); }

INLINE Real exponential(Real x) {
  const Reduction r = reduceByLn2(x);
  return scaled(POLYNOMIAL(r.rest, expSeries), r.shifted);
}

INLINE Real exponential2(Real x) {
  const Real shifted = x + SHIFTER;
  return scaled(POLYNOMIAL(x - (shifted - SHIFTER), exp2Series), shifted);
}

#define LOG10_OF_2 0x1.34413509f79ffp-2
#define LOG2_OF_10 (M_LN10 / M_LN2)

INLINE Real exponential10(Real x) {
  const Reduction r = reduceBy(x, LOG2_OF_10, LOG10_OF_2, TAIL(LOG10_OF_2, -0x1.9dc1da994fd21p-59));
  return scaled(POLYNOMIAL(r.rest, exp10Series), r.shifted);
}

/// (e^x - 1) * 2^shift, while 2^(k + shift) is normal. The series is (e^r - 1 - r) / r^2.
INLINE Real shiftedExponentialMinusOne(Real x, int shift) {
  const Reduction r = reduceByLn2(x);
  const Real scale = powerOfTwo(bitsOf(r.shifted) + shift);
  const Real small = mulAdd(r.rest * r.rest, POLYNOMIAL(r.rest, expm1Series), r.rest);
  return mulAdd(scale, small, scale - powerOfTwo(shift));
}

OVERLOAD Value exp(Value x) { return exponential(x); }
OVERLOAD Value exp2(Value x) { return exponential2(x); }
OVERLOAD Value exp10(Value x) { return exponential10(x); }

OVERLOAD Value expm1(Value value) {
  const Real x = value;
  const Real bounded = atLeast(atMost(x, (BIAS + 1.4) * M_LN2), -40);
  // Halving keeps 2^k finite up to the overflow, but would round the smallest arguments.
  return choose(magnitude(x) < 2 * MIN_NORMAL, x, 2 * shiftedExponentialMinusOne(bounded, -1));
}
