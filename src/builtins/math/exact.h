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
OVERLOAD Value fmax(Value x, Value y) { return atLeast(x != x ? y : x, y); }
OVERLOAD Value fmin(Value x, Value y) { return atMost(x != x ? y : x, y); }
OVERLOAD Value fdim(Value x, Value y) { return x <= y ? 0 : (Real)x - y; }

INLINE ValueBits bitsOfValue(Value x) { return __builtin_astype(x, ValueBits); }
INLINE Value valueOf(ValueBits bits) { return __builtin_astype(bits, Value); }

OVERLOAD Value nan(ValueBits code) { return valueOf(code | bitsOfValue(__builtin_nanf(""))); }

/// The signed count of values between zero and x. Unlike x, it compares rightly when subnormals are flushed.
INLINE SignedBits rankOf(Value x) {
  const SignedBits count = bitsOfValue(fabs(x));
  return bitsOfValue(x) == count ? count : -count;
}

/// Of two numbers with the same magnitude, the negative one counts as smaller.
INLINE bool isSmallerMagnitude(Value x, Value y) {
  return 2 * (Bits)rankOf(fabs(x)) + (rankOf(x) > 0) < 2 * (Bits)rankOf(fabs(y)) + (rankOf(y) > 0);
}

OVERLOAD Value maxmag(Value x, Value y) {
  return choose(isSmallerMagnitude(x, y), y == y ? y : x, x == x ? x : y);
}
OVERLOAD Value minmag(Value x, Value y) {
  return choose(isSmallerMagnitude(y, x), y == y ? y : x, x == x ? x : y);
}

OVERLOAD Value nextafter(Value x, Value y) {
  const SignedBits rank = (Bits)rankOf(x) + (rankOf(x) < rankOf(y) ? 1 : -1);
  const Value next = copysign(valueOf(rank < 0 ? -rank : rank), rankOf(x) == 0 ? y : x);
  const Value ordered = rankOf(x) == rankOf(y) ? y : next;
  return __builtin_isunordered(x, y) ? x + y : ordered;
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

typedef struct {
  Real significand;
  int exponent;
} Parts;

INLINE Parts normalParts(Real x) {
  return (Parts){realOf((bitsOf(x) & (SIGN_MASK | FRACTION_MASK)) | bitsOf(0.5f)),
                 (int)(bitsOf(magnitude(x)) >> FRACTION_BITS) - (BIAS - 1)};
}

INLINE bool isNormal(Real x) { return isWithin(magnitude(x), MIN_NORMAL, INF); }

/// What frexp returns, for any x.
INLINE Parts partsOf(Real x) {
  const bool isSubnormal = magnitude(x) < MIN_NORMAL;
  const Real raised = isSubnormal ? x * powerOfTwo(FRACTION_BITS) : x;
  const Parts parts = normalParts(raised);
  const int exponent = parts.exponent - isSubnormal * FRACTION_BITS;
  return (Parts){choose(isNormal(raised), parts.significand, raised), isNormal(raised) * exponent};
}

OVERLOAD Value frexp(Value x, __private int* exponent) {
  Parts parts = normalParts(x);
  if (RARELY(!isNormal(x))) parts = partsOf(x);
  *exponent = parts.exponent;
  return parts.significand;
}

OVERLOAD int ilogb(Value x) {
  int exponent = normalParts(x).exponent - 1;
  if (RARELY(!isNormal(x))) {
    const Parts parts = partsOf(x);
    const int special = parts.significand == 0 ? FP_ILOGB0 : FP_ILOGBNAN;
    exponent = isNormal(parts.significand) ? parts.exponent - 1 : special;
  }
  return exponent;
}

OVERLOAD Value logb(Value x) {
  Real exponent = normalParts(x).exponent - 1;
  if (RARELY(!isNormal(x))) {
    const Parts parts = partsOf(x);
    const Real special = choose(parts.significand == 0, -INF, magnitude(x));
    exponent = choose(isNormal(parts.significand), parts.exponent - 1, special);
  }
  return exponent;
}

INLINE int limited(int n, int limit) { return n > limit ? limit : n < -limit ? -limit : n; }

OVERLOAD Value ldexp(Value x, int n) {
  if (sizeof(Value) < sizeof(Real)) return x * powerOfTwo(limited(n, BIAS / 2));
  Real result = x * powerOfTwo(n);
  if (RARELY(n <= -BIAS || n > BIAS)) {
    const Parts parts = partsOf(x);
    result =
        scaledInTwoSteps(parts.significand, limited(parts.exponent + limited(n, 3 * BIAS), 3 * BIAS / 2));
  }
  return result;
}
