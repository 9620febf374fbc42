// Sine, cosine and tangent. The series are (sin(r) - r) / r^3 for |r| <= pi/2 (wide) and pi/4,
// (cos(r) - 1) / r^2 and the quotient tan(r) / r for |r| <= pi/4, all in r^2.
#pragma once

#include "exponential.h"

#define PI_TAIL TAIL(M_PI, 0x1.1a62633145c07p-53)
#define PI_SECOND_TAIL ((Real)(M_PI - (Real)M_PI - PI_TAIL + 0x1.1a62633145c07p-53 - 0x1.f1976b7ed8fbcp-109))

// Up to here, three pieces of pi leave enough good bits even next to a zero of the function.
#define HUGE_ANGLE (IS_DOUBLE ? 0x1p40f : 0x1p18f)

INLINE Real minusHalfTurns(Real x, Real count) {
  return mulAdd(count, -PI_SECOND_TAIL, mulAdd(count, -PI_TAIL, mulAdd(count, -M_PI, x)));
}

/// 64 binary digits of 2/pi, from a byte on. The digits begin at byte 8.
INLINE ulong digitsFrom(uint byte) {
  // One long number, least significant word first.
  static constant ulong digits[] = {
      0x56033046fc7b6bab, 0x6bfb5fb11f8d5d08, 0x3d0739f78a5292ea, 0x7527bac7ebe5f17b, 0x4f463f669e5fea2d,
      0x6d367ecf27cb09b7, 0xef2f118b5a0a6d1f, 0x1ff897ffde05980f, 0x9c845f8bbdf9283b, 0x3991d639835339f4,
      0xe99c7026b45f7e41, 0xe88235f52ebb4484, 0xfe1deb1cb129a73e, 0x06492eea09d1921c, 0xb7246e3a424dd2e0,
      0xfe5163abdebbc561, 0xdb6295993c439041, 0xfc2757d1f534ddc0, 0xa2f9836e4e441529, 0x0000000000000000};
  typedef ulong __attribute__((aligned(1))) Unaligned;
  return *(constant Unaligned*)((constant uchar*)digits + sizeof digits - 8 - byte);
}

/// The upper word of a product. A float's significand is too short to lift the digits' low half into it.
INLINE ulong upperProduct(ulong significand, ulong digits) {
  return IS_DOUBLE ? mul_hi(significand, digits) : significand * (digits >> 32) >> 32;
}

/// Payne and Hanek's reduction by pi/2 of a large positive angle, in fixed point.
INLINE Reduction reduceHugeAngle(Real a) {
  // Earlier digits contribute whole turns only.
  const uint first = (bitsOf(a) >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62;
  const uint byte = first / 8;
  const ulong significand = (ulong)((bitsOf(a) & FRACTION_MASK) + FRACTION_MASK + 1) << first % 8;
  ulong turns = significand * digitsFrom(byte) + upperProduct(significand, digitsFrom(byte + 8));
  long quarter = turns << 2;
  int zeros = 0;
  if (IS_DOUBLE) {
    // A double can lie so close to a multiple of pi/2 that a second word is needed.
    const ulong middle = significand * digitsFrom(byte + 8);
    const ulong low = middle + upperProduct(significand, digitsFrom(byte + 16));
    turns += low < middle;
    quarter = turns << 2 | low >> 62;
    zeros = __builtin_clzl((quarter ^ quarter >> 63) | 1) - 1;
    quarter = (ulong)quarter << zeros | low << 2 >> 1 >> (63 - zeros);
  }
  const Real halfTurns = quarter * powerOfTwo(-65 - zeros);
  const Real rest = mulAdd(halfTurns, M_PI, halfTurns * PI_TAIL);
  // The product turns an infinite angle into NaN.
  return (Reduction){SHIFTER + (int)((turns + (1UL << 61)) >> 62), mulAdd(a, 0, rest)};
}

static __attribute__((noinline, const)) VECTOR(REAL, 2) hugeAngleInQuarters(Real a) {
  const Reduction r = reduceHugeAngle(a);
  return (VECTOR(REAL, 2))(r.shifted, r.rest);
}

/// Rounding must not carry a result past 1.
INLINE Real wideSine(Real r) { return atLeast(atMost(ODD_POLYNOMIAL(r, wideSineSeries), 1), -1); }

INLINE Reduction reduceSmallAngleToQuarter(Real x) {
  // Half the shifter rounds to halves.
  const Real shifted = mulAdd(x, M_1_PI, SHIFTER / 2);
  return (Reduction){shifted, minusHalfTurns(x, shifted - SHIFTER / 2)};
}

INLINE Reduction reduceToQuarter(Real a) {
  Reduction r = reduceSmallAngleToQuarter(a);
  if (!ROUGH && RARELY(a >= HUGE_ANGLE)) {
    const VECTOR(REAL, 2) huge = hugeAngleInQuarters(a);
    r = (Reduction){huge.x, huge.y};
  }
  return r;
}

INLINE Real sineAndCosine(Reduction r, __private Real* cosine) {
  const Real square = r.rest * r.rest;
  const Real s = ODD_POLYNOMIAL(r.rest, sineSeries);
  const Real c = mulAdd(square, POLYNOMIAL(square, cosineSeries), 1);
  const Bits quadrant = bitsOf(r.shifted);
  const Bits sign = quadrant >> 1 << SIGN_POSITION;
  *cosine = flipped(quadrant & 1 ? -s : c, sign);
  return flipped(quadrant & 1 ? c : s, sign);
}

// Without a rare path there is no branch to keep two calls from sharing their work.
#if ROUGH
INLINE
#else
SHARED
#endif
VECTOR(REAL, 2) bothOf(Real x) {
  Real c;
  const Real s = sineAndCosine(reduceToQuarter(magnitude(x)), &c);
  return (VECTOR(REAL, 2))(flipped(s, signOf(x)), c);
}

INLINE Real sine(Real x) { return bothOf(x).x; }
INLINE Real cosine(Real x) { return bothOf(x).y; }

/// tan(r), or its reciprocal.
INLINE Real quarterTangent(Real r, bool invert) {
  const Real numerator = mulAdd(r * (r * r), HIGHER_TERMS(r * r, tangentNumerator), r);
  const Real denominator = POLYNOMIAL(r * r, tangentDenominator);
  return (invert ? denominator : numerator) / (invert ? numerator : denominator);
}

INLINE Real reducedTangent(Reduction r) {
  return flipped(quarterTangent(r.rest, bitsOf(r.shifted) & 1), paritySign(r.shifted));
}

INLINE Real tangent(Real x) { return flipped(reducedTangent(reduceToQuarter(magnitude(x))), signOf(x)); }

OVERLOAD Value sin(Value x) { return sine(x); }
OVERLOAD Value cos(Value x) { return cosine(x); }
OVERLOAD Value tan(Value x) { return tangent(x); }

OVERLOAD Value sincos(Value x, __private Value* cosine) {
  const VECTOR(REAL, 2) both = bothOf(x);
  *cosine = both.y;
  return both.x;
}

/// The exact distance from the nearest even integer.
INLINE Real withinOneTurn(Real x) { return mulAdd(-2, nearestInteger(0.5f * x), x); }

OVERLOAD Value sinpi(Value x) {
  const Real turn = withinOneTurn(x);
  const Real r = atMost(magnitude(turn), 1 - magnitude(turn));
  return withSignOf(wideSine(r * (Real)M_PI), r == 0 ? x : turn);
}

OVERLOAD Value cospi(Value x) { return wideSine((0.5f - magnitude(withinOneTurn(x))) * (Real)M_PI); }

OVERLOAD Value tanpi(Value value) {
  const Real x = value;
  const Real rest = x - nearestInteger(x);
  const Real a = magnitude(rest);
  const Real result = quarterTangent(atMost(a, 0.5f - a) * (Real)M_PI, a > 0.25f);
  const Real signOfZero = withinOneTurn(x) == 0 ? x : -x;
  return withSignOf(result, a == 0 ? signOfZero : rest);
}
