// The error function. The quotients are erf(a) / a in a^2, up to ERF_LIMIT, where erf rounds to 1,
// and erfc(a) * e^(a^2) in a, up to where erfc rounds to 0.
#pragma once

#include "exponential.h"

OVERLOAD Value erf(Value x) {
  const Real a = magnitude(x);
  const Real result = a * (POLYNOMIAL(a * a, erfNumerator) / POLYNOMIAL(a * a, erfDenominator));
  return withSignOf(choose(a >= ERF_LIMIT, 1, atMost(result, 1)), x);
}

OVERLOAD Value erfc(Value value) {
  const Real x = value;
  const Real a = atMost(magnitude(x), 28);
  const Real square = a * a;
  const Real quotient = POLYNOMIAL(a, erfcNumerator) / POLYNOMIAL(a, erfcDenominator);
  // The exponential magnifies the square's rounding error, so the quotient makes up for it.
  const Real result =
      exponential(-square) * (ROUGH ? quotient : mulAdd(quotient, mulAdd(-a, a, square), quotient));
  return x < 0 ? 2 - result : result;
}
