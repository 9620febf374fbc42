// The common functions.
#pragma once

#include "exact.h"

OVERLOAD Value max(Value x, Value y) { return atLeast(x, y); }
OVERLOAD Value min(Value x, Value y) { return atMost(x, y); }
OVERLOAD Value clamp(Value x, Value low, Value high) { return fmin(fmax(x, low), high); }
OVERLOAD Value degrees(Value radians) { return radians * (Real)(180 / M_PI); }
OVERLOAD Value radians(Value degrees) { return degrees * (Real)(M_PI / 180); }
OVERLOAD Value mix(Value x, Value y, Value a) { return mulAdd((Real)y - x, a, x); }
OVERLOAD Value step(Value edge, Value x) { return x < edge ? 0.0f : 1.0f; }
OVERLOAD Value sign(Value x) { return choose(x != x, 0, withSignOf(x != 0, x)); }

OVERLOAD Value smoothstep(Value from, Value to, Value x) {
  const Real t = atMost(atLeast(((Real)x - from) / ((Real)to - from), 0), 1);
  return t * t * mulAdd(-2, t, 3);
}
