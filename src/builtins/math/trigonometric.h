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

/// Payne and Hanek's reduction by pi/2 of a large positive angle, in fixed point.
INLINE Reduction reduceHugeAngle(Real a) {
  // The binary digits of 2/pi, after 64 zeros.
  static constant ulong digits[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
      0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
      0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  const ulong significand = (bitsOf(a) & FRACTION_MASK) + FRACTION_MASK + 1;
  // Earlier digits contribute whole turns only.
  const uint first = (bitsOf(a) >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62;
  ulong window[3];
#pragma unroll
  for (uint i = 0; i < 3; ++i) {
    window[i] = digits[first / 64 + i] << first % 64 | digits[first / 64 + i + 1] >> 1 >> (63 - first % 64);
  }
  const ulong middle = significand * window[1];
  const ulong low = middle + mul_hi(significand, window[2]);
  const ulong turns = significand * window[0] + mul_hi(significand, window[1]) + (low < middle);

  const ulong sign = (long)(turns << 2) >> 63;
  const ulong upper = (turns << 2 | low >> 62) ^ sign;
  const uint zeros = __builtin_clzl(upper | 1);
  const ulong normalised = upper << zeros | (low << 2 ^ sign) >> 1 >> (63 - zeros);
  const ulong quarterPi = 0xc90fdaa22168c235;
  const Real rest = (Real)(long)(mul_hi(normalised, quarterPi) >> 1) * powerOfTwo(-62 - (int)zeros);
  return (Reduction){SHIFTER + (int)((turns >> 62) - sign), a < INF ? flipped(rest, sign & SIGN_MASK) : NAN};
}

static __attribute__((noinline, const)) VECTOR(REAL, 2) hugeAngleInQuarters(Real a) {
  const Reduction r = reduceHugeAngle(a);
  return (VECTOR(REAL, 2))(r.shifted, r.rest);
}

/// The angle within pi/2 that has the sine of a + quarterTurns * pi/2.
static __attribute__((noinline, const)) Real hugeAngleForSine(Real a, int quarterTurns) {
  const Reduction r = reduceHugeAngle(a);
  const Bits quadrant = bitsOf(r.shifted) + quarterTurns;
  const Real angle = quadrant & 1 ? (Real)M_PI_2 - magnitude(r.rest) + PI_TAIL / 2 : r.rest;
  return flipped(angle, quadrant >> 1 << SIGN_POSITION);
}

/// Rounding must not carry a result past 1.
INLINE Real wideSine(Real r) { return atLeast(atMost(ODD_POLYNOMIAL(r, wideSineSeries), 1), -1); }

/// x + quarterTurns * pi/2 in whole half turns, plus SHIFTER.
INLINE Real halfTurnsIn(Real x, int quarterTurns) {
  return quarterTurns ? mulAdd(x, M_1_PI, 0.5f) + SHIFTER : mulAdd(x, M_1_PI, SHIFTER);
}

/// sin(a + quarterTurns * pi/2) for a >= 0 and no or one quarter turn.
INLINE Real shiftedSine(Real a, int quarterTurns) {
  const Real shifted = halfTurnsIn(a, quarterTurns);
  Real r = flipped(minusHalfTurns(a, shifted - SHIFTER - 0.5f * quarterTurns), paritySign(shifted));
  if (!ROUGH && RARELY(a >= HUGE_ANGLE)) r = hugeAngleForSine(a, quarterTurns);
  return wideSine(r);
}

INLINE Real sine(Real x) { return flipped(shiftedSine(magnitude(x), 0), signOf(x)); }
INLINE Real cosine(Real x) { return shiftedSine(magnitude(x), 1); }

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
  Real c;
  const Real s = sineAndCosine(reduceToQuarter(magnitude(x)), &c);
  *cosine = c;
  return flipped(s, signOf(x));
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
