// The functions whose results are exact or correctly rounded.
#pragma once

#include "real.h"

OVERLOAD Value fabs(Value x) { return __builtin_elementwise_abs(x); }
OVERLOAD Value copysign(Value x, Value y) { return __builtin_elementwise_copysign(x, y); }
OVERLOAD Value sqrt(Value x) { return squareRoot(x); }
OVERLOAD Value rint(Value x) { return nearestInteger(x); }
OVERLOAD Value trunc(Value x) { return truncated(x); }
OVERLOAD Value floor(Value x) { return __builtin_elementwise_floor((Real)x); }
OVERLOAD Value ceil(Value x) { return __builtin_elementwise_ceil((Real)x); }
OVERLOAD Value mad(Value a, Value b, Value c) { return mulAdd(a, b, c); }

OVERLOAD Value round(Value x) {
  // Adding 1/2 itself would carry the number just below 1/2 up to 1.
  return truncated(x + withSignOf(realOf(bitsOf(0.5f) - 1), x));
}

// LLVM's maxnum and minnum may order zeros and treat signalling NaNs differently from one width to another.
OVERLOAD Value fmax(Value x, Value y) { return x != x ? y : atLeast(x, y); }
OVERLOAD Value fmin(Value x, Value y) { return x != x ? y : atMost(x, y); }
OVERLOAD Value fdim(Value x, Value y) { return x <= y ? 0 : (Real)x - y; }
OVERLOAD Value maxmag(Value x, Value y) {
  return choose(fabs(x) > fabs(y), x, choose(fabs(y) > fabs(x), y, fmax(x, y)));
}
OVERLOAD Value minmag(Value x, Value y) {
  return choose(fabs(x) < fabs(y), x, choose(fabs(y) < fabs(x), y, fmin(x, y)));
}

INLINE ValueBits bitsOfValue(Value x) { return __builtin_astype(x, ValueBits); }
INLINE Value valueOf(ValueBits bits) { return __builtin_astype(bits, Value); }

OVERLOAD Value nan(ValueBits code) { return valueOf(code | bitsOfValue(__builtin_nanf(""))); }

OVERLOAD Value nextafter(Value x, Value y) {
  const Value neighbour = valueOf(bitsOfValue(x) + ((x < y) == (x > 0) ? 1 : -1));
  const Value next = x == 0 ? copysign(valueOf(1), y) : neighbour;
  return __builtin_isunordered(x, y) ? x + y : x == y ? y : next;
}

OVERLOAD Value fract(Value x, __private Value* whole) {
  *whole = floor(x);
  const Real fraction = atMost((Real)x - *whole, valueOf(bitsOfValue(1) - 1));
  return x == 0 || magnitude(x) == INF ? withSignOf(0, x) : fraction;
}

OVERLOAD Value modf(Value x, __private Value* whole) {
  *whole = trunc(x);
  return withSignOf(magnitude(x) == INF ? 0 : (Real)x - *whole, x);
}

INLINE bool isOrdinary(Real x) { return (x != 0) & (magnitude(x) < INF); }

/// x with a magnitude in [1, 2), and its exponent. Both need an ordinary x.
INLINE Real significandOf(Real x, __private SignedBits* exponent) {
  const bool isSubnormal = magnitude(x) < MIN_NORMAL;
  const Bits bits = bitsOf(isSubnormal ? x * powerOfTwo(FRACTION_BITS) : x);
  *exponent = ((bits & ~SIGN_MASK) >> FRACTION_BITS) - (isSubnormal ? BIAS + FRACTION_BITS : BIAS);
  return realOf((bits & (SIGN_MASK | FRACTION_MASK)) | bitsOf(1));
}

INLINE SignedBits exponentOf(Real x) {
  SignedBits exponent;
  significandOf(x, &exponent);
  return exponent;
}

OVERLOAD Value frexp(Value x, __private int* exponent) {
  SignedBits power;
  const Real significand = significandOf(x, &power);
  *exponent = isOrdinary(x) ? power + 1 : 0;
  return choose(isOrdinary(x), 0.5f * significand, x);
}

OVERLOAD int ilogb(Value x) {
  const int exponent = exponentOf(x);
  const int special = x == 0 ? FP_ILOGB0 : FP_ILOGBNAN;
  return isOrdinary(x) ? exponent : special;
}

OVERLOAD Value logb(Value x) {
  return choose(isOrdinary(x), exponentOf(x), choose(x == 0, -INF, magnitude(x)));
}

INLINE SignedBits limited(SignedBits n, SignedBits limit) {
  return n > limit ? limit : n < -limit ? -limit : n;
}

OVERLOAD Value ldexp(Value x, int n) {
  if (sizeof(Value) < sizeof(Real)) return x * powerOfTwo(limited(n, BIAS / 2));
  Real result = x * powerOfTwo(n);
  if (RARELY(n <= -BIAS || n > BIAS)) {
    SignedBits exponent;
    const Real significand = significandOf(x, &exponent);
    exponent = limited(exponent + limited(n, 3 * BIAS), 3 * BIAS / 2);
    result = isOrdinary(x) ? scaledInTwoSteps(significand, exponent) : x;
  }
  return result;
}
