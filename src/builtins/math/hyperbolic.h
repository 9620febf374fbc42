// The hyperbolic functions and their inverses. The series are (sinh(r) - r) / r^3 and (cosh(r) - 1) / r^2
// for |r| <= log(2) / 2, in r^2.
#pragma once

#include "exponential.h"
#include "logarithm.h"

/// (e^a + sign * e^-a) / 2 by the addition theorem, which needs no division.
INLINE Real hyperbolic(Real a, Real sign) {
  const Reduction r = reduceByLn2(atMost(a, (BIAS + 2.4) * M_LN2));
  // A quarter of 2^k stays finite up to the overflow; a quarter of 2^-k stops at zero.
  const Real up = powerOfTwo(bitsOf(r.shifted) - 2);
  const SignedBits downBits = 2 * bitsOf(0.25f) - bitsOf(up);
  const Real down = sign * realOf(downBits > 0 ? downBits : 0);
  const Real square = r.rest * r.rest;
  const Real odd = (up - down) * ODD_POLYNOMIAL(r.rest, sinhSeries);
  return 2 * (up + down + mulAdd(up + down, square * POLYNOMIAL(square, coshSeries), odd));
}

OVERLOAD Value cosh(Value x) { return hyperbolic(magnitude(x), 1); }

OVERLOAD Value sinh(Value x) {
  const Real a = magnitude(x);
  return withSignOf(choose(a < 2 * MIN_NORMAL, a, hyperbolic(a, -1)), x);
}

OVERLOAD Value tanh(Value x) {
  const Real e = shiftedExponentialMinusOne(2 * atMost(magnitude(x), 20), 0);
  return withSignOf(e / (e + 2), x);
}

/// log(1 + excess), or log(2a) where that is the same and a square might overflow.
INLINE Real areaFunction(Real a, Real excess) {
  const bool isLarge = a > 0x1p60f;
  Split parts = splitOnePlus(isLarge ? a : excess);
  parts.exponent = isLarge ? parts.exponent + 1 : parts.exponent;
  return logOfParts(parts);
}

OVERLOAD Value asinh(Value x) {
  const Real a = magnitude(x);
  const Real root = squareRoot(mulAdd(a, a, 1));
  // What rounding took from the root, which matters only where the root is near 1.
  const Real lost = a < 1 ? mulAdd(a, a, mulAdd(-root, root, 1)) : 0;
  return withSignOf(areaFunction(a, a + mulAdd(lost, 0.5f, root - 1)), x);
}

OVERLOAD Value acosh(Value value) {
  const Real x = value;
  const Real excess = x < 1 ? NAN : x - 1;
  return areaFunction(x, excess + squareRoot(mulAdd(excess, excess, 2 * excess)));
}

OVERLOAD Value atanh(Value x) {
  const Real a = magnitude(x);
  return withSignOf(0.5f * logOfParts(splitOnePlus(2 * a / (1 - a))), x);
}
