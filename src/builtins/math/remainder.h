// The exact remainders of a division.
#pragma once

#include "exact.h"

// A rounded quotient below 2^QUOTIENT_BITS is at most one too large, and leaves an exact remainder.
#define QUOTIENT_BITS (FRACTION_BITS - 1)
// remquo reports this many bits of the quotient.
#define REPORTED_BITS 7

typedef struct {
  Real quotient;
  Real rest;
} Division;

INLINE Division shortDivision(Real a, Real b) {
  Real quotient = truncated(a / b);
  // The sign bit, since a negative remainder may have been flushed to zero.
  quotient = signOf(mulAdd(-quotient, b, a)) ? quotient - 1 : quotient;
  return (Division){quotient, mulAdd(-quotient, b, a)};
}

/// Takes from a such multiples of b as leave a short quotient with the same reported bits.
static __attribute__((noinline, const)) Real shortenDividend(Real a, Real b) {
  if (!(b > 0 && a < INF)) return NAN;
  const Real step = partsOf(b).significand * powerOfTwo(2 - QUOTIENT_BITS);
  while (a >= b * powerOfTwo(QUOTIENT_BITS)) {
    a = shortDivision(a, atLeast(step * realOf(bitsOf(a) & ~FRACTION_MASK), b * (1 << REPORTED_BITS))).rest;
  }
  return a;
}

INLINE Division divideMagnitudes(Real x, Real y) {
  Real a = magnitude(x);
  const Real b = magnitude(y);
  if (RARELY(!(a < b * powerOfTwo(QUOTIENT_BITS)))) a = shortenDividend(a, b);
  const Division division = shortDivision(a, b);
  return (Division){b == INF ? 0 : division.quotient, b == INF ? a : division.rest};
}

INLINE Division divideToNearest(Real x, Real y) {
  const Division down = divideMagnitudes(x, y);
  const Real twice = 2 * down.rest;
  const Real b = magnitude(y);
  const bool roundsUp = (twice > b) | ((twice == b) & (paritySign(down.quotient + SHIFTER) != 0));
  return (Division){roundsUp ? down.quotient + 1 : down.quotient, roundsUp ? down.rest - b : down.rest};
}

OVERLOAD Value fmod(Value x, Value y) { return withSignOf(divideMagnitudes(x, y).rest, x); }
OVERLOAD Value remainder(Value x, Value y) { return flipped(divideToNearest(x, y).rest, signOf(x)); }

OVERLOAD Value remquo(Value x, Value y, __private int* quotient) {
  const Division division = divideToNearest(x, y);
  const int bits =
      division.rest != division.rest ? 0 : bitsOf(division.quotient + SHIFTER) % (1 << REPORTED_BITS);
  *quotient = signOf(x) != signOf(y) ? -bits : bits;
  return flipped(division.rest, signOf(x));
}
