// Arc sine, cosine and tangent, in radians and in half turns. The series are (asin(r) - r) / r^3 for
// |r| <= 1/2 and (atan(r) - r) / r^3 for |r| <= tan(pi/8), in r^2.
#pragma once

#include "real.h"

typedef struct {
  Real radian;
  Real halfTurn;
} AngleUnit;

#define RADIANS ((AngleUnit){1, M_PI})
#define HALF_TURNS ((AngleUnit){M_1_PI, 1})

/// asin(a) up to 1/2, and acos(a) / 2 above.
INLINE Real smallArcSine(Real a, AngleUnit unit) {
  const Real square = a > 0.5f ? mulAdd(a, -0.5f, 0.5f) : a * a;
  const Real r = a > 0.5f ? squareRoot(square) : a;
  return mulAdd(r * square, POLYNOMIAL(square, arcSineSeries), r) * unit.radian;
}

INLINE Real arcSine(Real x, AngleUnit unit) {
  const Real small = smallArcSine(magnitude(x), unit);
  return withSignOf(magnitude(x) > 0.5f ? mulAdd(-2, small, unit.halfTurn / 2) : small, x);
}

INLINE Real arcCosine(Real x, AngleUnit unit) {
  const Real small = withSignOf(smallArcSine(magnitude(x), unit), x);
  return magnitude(x) > 0.5f ? mulAdd(2, small, x < 0 ? unit.halfTurn : 0) : unit.halfTurn / 2 - small;
}

/// Turns a point of the first quadrant back by 0, 45 or 90 degrees, so that one division serves.
INLINE Real firstQuadrantAngle(Real y, Real x, AngleUnit unit) {
  const bool isSteep = y > (Real)(M_SQRT2 + 1) * x;
  const bool isRaised = y > (Real)(M_SQRT2 - 1) * x;
  const Real r = (isSteep ? -x : isRaised ? y - x : y) / (isSteep ? y : isRaised ? y + x : x);
  const Real base = isSteep ? unit.halfTurn / 2 : isRaised ? unit.halfTurn / 4 : 0;
  return mulAdd(ODD_POLYNOMIAL(r, arcTangentSeries), unit.radian, base);
}

INLINE Real arcTangent(Real x, AngleUnit unit) {
  return withSignOf(firstQuadrantAngle(magnitude(x), 1, unit), x);
}

INLINE Real arcTangent2(Real y, Real x, AngleUnit unit) {
  Real height = magnitude(y);
  Real width = magnitude(x);
  const Real sum = height + width;
  if (RARELY(!isWithin(sum, MIN_NORMAL * powerOfTwo(FRACTION_BITS), INF))) {
    const bool bothInfinite = height == INF && width == INF;
    const Real scale = sum < 1 ? powerOfTwo(2 * FRACTION_BITS) : 0.25f;
    height = bothInfinite ? 1 : height * scale;
    width = bothInfinite || sum == 0 ? 1 : width * scale;
  }
  const Real angle = firstQuadrantAngle(height, width, unit);
  return withSignOf(signOf(x) ? unit.halfTurn - angle : angle, y);
}

OVERLOAD Value asin(Value x) { return arcSine(x, RADIANS); }
OVERLOAD Value acos(Value x) { return arcCosine(x, RADIANS); }
OVERLOAD Value atan(Value x) { return arcTangent(x, RADIANS); }
OVERLOAD Value atan2(Value y, Value x) { return arcTangent2(y, x, RADIANS); }
OVERLOAD Value asinpi(Value x) { return arcSine(x, HALF_TURNS); }
OVERLOAD Value acospi(Value x) { return arcCosine(x, HALF_TURNS); }
OVERLOAD Value atanpi(Value x) { return arcTangent(x, HALF_TURNS); }
OVERLOAD Value atan2pi(Value y, Value x) { return arcTangent2(y, x, HALF_TURNS); }
