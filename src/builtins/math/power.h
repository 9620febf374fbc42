// Powers. x^y is 2^(y * log2(x)), which magnifies the logarithm's error by up to the exponent
// range.
#pragma once

#include "exponential.h"
#include "logarithm.h"

/// An unevaluated sum. If `high` is not finite, `low` means nothing.
typedef struct {
  Real high;
  Real low;
} Logarithm;

/// Adds a * b. `high` must be 0 or no smaller than that product.
INLINE Logarithm plusProduct(Logarithm sum, Real a, Real b) {
  const Real high = mulAdd(a, b, sum.high);
  return (Logarithm){high, sum.low + mulAdd(a, b, sum.high - high)};
}

#define TWO_OVER_LN2 (2 * M_LOG2E)

/// The series is (2 * atanh(s) - 2 * s) / (s^3 * log(2)), in s^2, for 1 + f within a factor of sqrt(2) of 1.
INLINE Logarithm quickLogarithm2(Real x) {
  const Split parts = split(x, M_SQRT1_2);
  const Real s = parts.fraction / (2 + parts.fraction);
  const Real sum = mulAdd(s, mulAdd(s * s, POLYNOMIAL(s * s, powerSeries), TWO_OVER_LN2), parts.exponent);
  return (Logarithm){sum, -0.0f};
}

/// The same with the leading terms in twice the precision: one term for float, two for double.
INLINE Logarithm extendedLogarithm2(Real x) {
  if (ROUGH) return quickLogarithm2(x);
  const Split parts = split(x, M_SQRT1_2);
  const Real f = parts.fraction;
  const Real inverse = 1 / (2 + f);
  const Real s = f * inverse;
  const Real sTail = mulAdd(-s, f, mulAdd(-2, s, f)) * inverse;
  const Real square = s * s;
  const Real factorTail = TAIL(TWO_OVER_LN2, 0x1.777d0ffda0d24p-55);

  Logarithm sum = plusProduct((Logarithm){parts.exponent, -0.0f}, s, TWO_OVER_LN2);
  sum.low = mulAdd(sTail, mulAdd(square, TWO_OVER_LN2, TWO_OVER_LN2), sum.low);
  sum.low = mulAdd(s, IS_DOUBLE ? factorTail : mulAdd(square, POLYNOMIAL(square, powerSeries), factorTail),
                   sum.low);
  if (!IS_DOUBLE) return sum;

  const Real cube = s * square;
  const Real cubeTail = mulAdd(s, mulAdd(s, s, -square), mulAdd(s, square, -cube));
  sum.low = mulAdd(cubeTail, powerSeries[0], sum.low);
  sum.low = mulAdd(cube * square, HIGHER_TERMS(square, powerSeries), sum.low);
  return plusProduct(sum, cube, powerSeries[0]);
}

/// The logarithm times 1 + error, which corrects for an exponent that had to be rounded.
INLINE Logarithm stretched(Logarithm logarithm, Real error) {
  logarithm.low = mulAdd(logarithm.high, error, logarithm.low);
  return logarithm;
}

/// 2^(y * logarithm), and NaN if that product is 0 times infinity.
INLINE Power raise(Logarithm logarithm, Real y) {
  const Real shifted = mulAdd(y, logarithm.high + logarithm.low, SHIFTER);
  Real rest = mulAdd(y, logarithm.high, SHIFTER - shifted);
  // A quick logarithm has no low part.
  if (!__builtin_constant_p(logarithm.low)) rest = mulAdd(y, logarithm.low, rest);
  return (Power){POLYNOMIAL(rest, exp2Series), shifted, y * logarithm.high};
}

/// pow, given |x|^y.
INLINE Real signedPower(Power power, Real x, Real y) {
  Real result = normalPower(power);
  if (RARELY(!isNormalPower(power) | (signOf(x) != 0))) {
    const Real a = magnitude(x);
    const bool isInteger = truncated(y) == y;
    const bool isOdd = isInteger && truncated(0.5f * y) != 0.5f * y;
    result = choose(y == 0 || x == 1 || (a == 1 && isInteger), 1, anyPower(power));
    result = isOdd ? withSignOf(result, x) : result;
    result = x < 0 && a < INF && !isInteger ? NAN : result;
  }
  // Squares are common, and a constant exponent leaves only one of the two values.
  return choose(y == 2, x * x, result);
}

/// pown, given |x|^n.
INLINE Real integerPower(Power power, Real x, int n) {
  return flipped(evaluate(power), bitsOf(x) & (Bits)n << SIGN_POSITION);
}

/// Whether multiplying out x^n stays within 16 ulps.
INLINE bool isSmall(int n) { return n > -8 && n < 8; }

INLINE Real smallPower(Real x, int n) {
  const Real base = choose(n < 0, 1 / x, x);
  const Real square = base * base;
  const int count = n < 0 ? -n : n;
  return choose(count & 1, base, 1) * choose(count & 2, square, 1) * choose(count & 4, square * square, 1);
}

/// rootn, given |x|^(1/n).
INLINE Real integerRoot(Power power, Real x, int n) {
  return choose(n == 0 || (x < 0 && n % 2 == 0), NAN, integerPower(power, x, n));
}

OVERLOAD Value powr(Value x, Value y) { return evaluate(raise(extendedLogarithm2(x), y)); }

OVERLOAD Value pow(Value x, Value y) { return signedPower(raise(extendedLogarithm2(magnitude(x)), y), x, y); }

OVERLOAD Value pown(Value x, int n) {
  if (isSmall(n)) return smallPower(x, n);
  Logarithm logarithm = extendedLogarithm2(magnitude(x));
  const Real y = n;
  if (!IS_DOUBLE && !ROUGH) logarithm = stretched(logarithm, ((Real)(n & ~0xff) - y + (n & 0xff)) / y);
  return integerPower(raise(logarithm, y), x, n);
}

OVERLOAD Value rootn(Value x, int n) {
  const Real y = 1 / (Real)n;
  return integerRoot(raise(stretched(extendedLogarithm2(magnitude(x)), mulAdd(-y, n, 1)), y), x, n);
}
