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

/// For a short quotient. Rounds it down, or to nearest.
INLINE Division shortDivision(Real a, Real b, bool toNearest) {
  const Real quotient = truncated(a / b);
  const Real rest = b == INF ? a : mulAdd(-quotient, b, a);
  if (!toNearest)
    return (Division){choose(rest < 0, quotient - 1, quotient), choose(rest < 0, rest + b, rest)};
  // A quotient that is one too large is the nearest already.
  const bool roundsUp = (2 * rest > b) | ((2 * rest == b) & (paritySign(quotient + SHIFTER) != 0));
  return (Division){choose(roundsUp, quotient + 1, quotient), choose(roundsUp, rest - b, rest)};
}

/// Takes from a such multiples of b as leave a short quotient with the same reported bits.
static __attribute__((noinline, const)) Real shortenDividend(Real a, Real b) {
  if (!(b > 0 && a < INF)) return NAN;
  const Real step = partsOf(b).significand * powerOfTwo(2 - QUOTIENT_BITS);
  while (a >= b * powerOfTwo(QUOTIENT_BITS)) {
    a = shortDivision(a, atLeast(step * realOf(bitsOf(a) & ~FRACTION_MASK), b * (1 << REPORTED_BITS)), false)
            .rest;
  }
  return a;
}

INLINE Division divideMagnitudes(Real x, Real y, bool toNearest) {
  Real a = magnitude(x);
  Real b = magnitude(y);
  Real unit = 1;
  // The remainders of a tiny divisor might be flushed to zero on the way, so it is scaled up.
  const bool isTiny = sizeof(Value) == sizeof(Real) && b < MIN_NORMAL * powerOfTwo(FRACTION_BITS);
  if (RARELY(isTiny | !(a < b * powerOfTwo(QUOTIENT_BITS)))) {
    const Real scale = isTiny ? powerOfTwo(2 * FRACTION_BITS) : 1;
    unit = 1 / scale;
    b *= scale;
    a = shortenDividend(shortenDividend(a, b) * scale, b);
  }
  const Division division = shortDivision(a, b, toNearest);
  return (Division){division.quotient, division.rest * unit};
}

OVERLOAD Value fmod(Value x, Value y) { return withSignOf(divideMagnitudes(x, y, false).rest, x); }
OVERLOAD Value remainder(Value x, Value y) { return flipped(divideMagnitudes(x, y, true).rest, signOf(x)); }

OVERLOAD Value remquo(Value x, Value y, __private int* quotient) {
  const Division division = divideMagnitudes(x, y, true);
  const int bits =
      division.rest != division.rest ? 0 : bitsOf(division.quotient + SHIFTER) % (1 << REPORTED_BITS);
  *quotient = signOf(x) != signOf(y) ? -bits : bits;
  return flipped(division.rest, signOf(x));
}
