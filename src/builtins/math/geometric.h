// The geometric functions, and hypot. A point has room for four components, of which `count` are in use.
#pragma once

#include "root.h"

typedef VECTOR(REAL, 4) Point;
typedef VECTOR(VALUE, 2) Value2;
typedef VECTOR(VALUE, 3) Value3;
typedef VECTOR(VALUE, 4) Value4;

HELPER Point pointOf(Value p) { return (Point)(p, 0, 0, 0); }
HELPER Point pointOf(Value2 p) { return (Point)(p.x, p.y, 0, 0); }
HELPER Point pointOf(Value3 p) { return (Point)(p.x, p.y, p.z, 0); }
HELPER Point pointOf(Value4 p) { return (Point)(p.x, p.y, p.z, p.w); }

INLINE Value4 valuesOf(Point p) { return __builtin_convertvector(p, Value4); }

INLINE Real dotProduct(Point p, Point q, int count) {
  Real sum = p.x * q.x;
  if (count > 1) sum = mulAdd(p.y, q.y, sum);
  if (count > 2) sum = mulAdd(p.z, q.z, sum);
  if (count > 3) sum = mulAdd(p.w, q.w, sum);
  return sum;
}

/// Whether a sum of squares has neither overflowed nor lost bits to underflow.
INLINE bool isSound(Real squares) {
  return isWithin(squares, MIN_NORMAL * powerOfTwo(FRACTION_BITS + 1), INF);
}

/// The power of two that makes an unsound sum of squares sound, when applied to the components.
INLINE Real rescuingScale(Real squares) {
  return squares < 1 ? powerOfTwo(BIAS / 2 + 3 * FRACTION_BITS / 2 + 3) : powerOfTwo(-(BIAS / 2 + 3));
}

INLINE Real rescuedLength(Point p, int count) {
  const Real scale = rescuingScale(dotProduct(p, p, count));
  return squareRoot(dotProduct(p * scale, p * scale, count)) * (1 / scale);
}

INLINE Real lengthOf(Point p, int count) {
  if (count == 1) return magnitude(p.x);
  const Real squares = dotProduct(p, p, count);
  Real length = squareRoot(squares);
  if (sizeof(Value) == sizeof(Real) && RARELY(!isSound(squares))) length = rescuedLength(p, count);
  return length;
}

INLINE Real infinitePart(Real x) { return withSignOf(magnitude(x) == INF, x); }

INLINE Point directionOf(Point p, int count) {
  if (count == 1) return choose(magnitude(p.x) > 0, withSignOf(1, p.x), p.x);
  Real squares = dotProduct(p, p, count);
  if (RARELY(!isSound(squares))) {
    p *= rescuingScale(squares);
    if (RARELY(dotProduct(p, p, count) == INF)) {
      p = (Point)(infinitePart(p.x), infinitePart(p.y), infinitePart(p.z), infinitePart(p.w));
    }
    squares = dotProduct(p, p, count);
    squares = squares == 0 ? 1 : squares;
  }
  return p * normalReciprocalRoot(squares);
}

#define GEOMETRIC(Vector, count, components)                                                       \
  OVERLOAD Value dot(Vector p, Vector q) { return dotProduct(pointOf(p), pointOf(q), count); }     \
  OVERLOAD Value length(Vector p) { return lengthOf(pointOf(p), count); }                          \
  OVERLOAD Value distance(Vector p, Vector q) { return lengthOf(pointOf(p) - pointOf(q), count); } \
  OVERLOAD Vector normalize(Vector p) { return valuesOf(directionOf(pointOf(p), count)).components; }

GEOMETRIC(Value, 1, x)
GEOMETRIC(Value2, 2, xy)
GEOMETRIC(Value3, 3, xyz)
GEOMETRIC(Value4, 4, xyzw)

// Rounding both products keeps the cross product of a vector with itself zero.
INLINE Value3 crossProduct(Point p, Point q) { return valuesOf(p.yzxw * q.zxyw - p.zxyw * q.yzxw).xyz; }

OVERLOAD Value3 cross(Value3 p, Value3 q) { return crossProduct(pointOf(p), pointOf(q)); }
OVERLOAD Value4 cross(Value4 p, Value4 q) { return (Value4)(crossProduct(pointOf(p), pointOf(q)), 0); }

OVERLOAD Value hypot(Value x, Value y) {
  const Point p = (Point)(x, y, 0, 0);
  Real length = squareRoot(dotProduct(p, p, 2));
  if (RARELY(!isSound(dotProduct(p, p, 2)))) {
    length = choose(magnitude(x) == INF || magnitude(y) == INF, INF, rescuedLength(p, 2));
  }
  return length;
}
