// The vocabulary of the generic code. A precision's file first defines:
//   VALUE, ValueBits  the type that the built-ins take and return, and its bit pattern
//   IS_DOUBLE         whether Real, the type that they compute in, is double or float
//   ROUGH             whether 12 good bits are enough
// and the coefficients. Each series is a minimax fit to the function and interval named where it is used:
// Lawson's iteration at Chebyshev nodes in quadruple precision, weighted for the relative error of the
// result, with the coefficients rounded one by one and the others fitted again.
#pragma once

typedef VALUE Value;

#if IS_DOUBLE
#define REAL double
typedef ulong Bits;
typedef long SignedBits;
#define FRACTION_BITS 52
#define BIAS 1023
#else
#define REAL float
typedef uint Bits;
typedef int SignedBits;
#define FRACTION_BITS 23
#define BIAS 127
#endif
typedef REAL Real;

#define VECTOR_NAME(type, width) type##width
#define VECTOR(type, width) VECTOR_NAME(type, width)
#define INLINE static inline __attribute__((always_inline))

#define SIGN_POSITION (8 * sizeof(Real) - 1)
#define SIGN_MASK ((Bits)1 << SIGN_POSITION)
#define FRACTION_MASK (((Bits)1 << FRACTION_BITS) - 1)
#define INF ((Real)INFINITY)
#define MIN_NORMAL powerOfTwo(1 - BIAS)

// Adding this rounds a number to an integer, which then stands in the sum's low bits.
#define SHIFTER (1.5f * powerOfTwo(FRACTION_BITS))

// What rounding to Real leaves of a constant that is `value + rest` in doubles.
#define TAIL(value, rest) ((Real)((value) - (Real)(value) + (rest)))

INLINE Bits bitsOf(Real x) { return __builtin_astype(x, Bits); }
INLINE Real realOf(Bits bits) { return __builtin_astype(bits, Real); }
INLINE Real powerOfTwo(Bits exponent) { return realOf((exponent + BIAS) << FRACTION_BITS); }
INLINE SignedBits integerIn(Real shifted) { return bitsOf(shifted) - bitsOf(SHIFTER); }
/// The sign bit, if the shifted integer is odd.
INLINE Bits paritySign(Real shifted) { return bitsOf(shifted) << SIGN_POSITION; }

INLINE Real mulAdd(Real a, Real b, Real c) { return __builtin_elementwise_fma(a, b, c); }
INLINE Real squareRoot(Real x) { return __builtin_elementwise_sqrt(x); }
INLINE Real nearestInteger(Real x) { return __builtin_elementwise_rint(x); }
INLINE Real truncated(Real x) { return __builtin_elementwise_trunc(x); }
INLINE Real magnitude(Real x) { return __builtin_elementwise_abs(x); }
INLINE Real withSignOf(Real x, Real sign) { return __builtin_elementwise_copysign(x, sign); }
INLINE Bits signOf(Real x) { return bitsOf(x) & SIGN_MASK; }
INLINE Real flipped(Real x, Bits sign) { return realOf(bitsOf(x) ^ sign); }

/// Evaluates both values, so that no branch arises.
INLINE Real choose(bool condition, Real a, Real b) { return condition ? a : b; }

// Both let a NaN in x through.
INLINE Real atMost(Real x, Real limit) { return limit < x ? limit : x; }
INLINE Real atLeast(Real x, Real limit) { return limit > x ? limit : x; }

/// Whether low <= x < high, for positive bounds, in one comparison.
INLINE bool isWithin(Real x, Real low, Real high) {
  return bitsOf(x) - bitsOf(low) < bitsOf(high) - bitsOf(low);
}

/// Rounds once, for x near 1 and an exponent of up to one and a half times the format's range.
INLINE Real scaledInTwoSteps(Real x, SignedBits exponent) {
  const SignedBits first = exponent >> 1;
  return x * powerOfTwo(first) * powerOfTwo(exponent - first);
}

/// Horner's rule over every `stride`-th coefficient.
INLINE Real horner(Real x, constant Real* coefficients, int count, int stride) {
  const int last = (count - 1) / stride * stride;
  Real sum = coefficients[last];
#pragma unroll
  for (int i = last - stride; i >= 0; i -= stride) sum = mulAdd(sum, x, coefficients[i]);
  return sum;
}

/// A long series is summed as its even and its odd terms, which halves the chain of dependent operations.
/// Its constant is added last, where it costs the least accuracy.
INLINE Real polynomial(Real x, constant Real* coefficients, int count) {
  if (count < 10) return horner(x, coefficients, count, 1);
  const Real odd = horner(x * x, coefficients + 1, count - 1, 2);
  const Real even = horner(x * x, coefficients + 2, count - 2, 2);
  return mulAdd(mulAdd(even, x, odd), x, coefficients[0]);
}

#define COUNT(series) ((int)(sizeof(series) / sizeof(Real)))
#define POLYNOMIAL(x, series) polynomial(x, series, COUNT(series))
/// Without the first coefficient, and divided by x.
#define HIGHER_TERMS(x, series) polynomial(x, series + 1, COUNT(series) - 1)

/// x + x^3 * series(x^2)
#define ODD_POLYNOMIAL(x, series) mulAdd((x) * ((x) * (x)), POLYNOMIAL((x) * (x), series), x)
