// The math, common and geometric functions of half, and the half_ functions of float, which need as few bits.

#include "builtins/library.h"

#define VALUE half
#define IS_DOUBLE 0
#define ROUGH 1
typedef ushort ValueBits;

static constant float expSeries[] = {1, 0x1.000ce4p+0f, 0x1.021e76p-1f, 0x1.5247d2p-3f};
static constant float exp2Series[] = {1, 0x1.62f60ep-1f, 0x1.f00e62p-3f, 0x1.c29fb8p-5f};
static constant float exp10Series[] = {1, 0x1.26c9f2p+1f, 0x1.562152p+1f, 0x1.021c46p+1f};
static constant float expm1Series[] = {0x1.00022cp-1f, 0x1.57092ap-3f, 0x1.54dec4p-5f};
static constant float sinhSeries[] = {0x1.570a18p-3f};
static constant float coshSeries[] = {0x1.022286p-1f};
static constant float logSeries[] = {0x1.5c4d74p-1f};
static constant float powerSeries[] = {0x1.ec5bbp-1f, 0x1.30598ep-1f};
static constant float wideSineSeries[] = {-0x1.543898p-3f, 0x1.f58dbap-8f};
static constant float sineSeries[] = {-0x1.5543cep-3f, 0x1.0b701cp-7f};
static constant float cosineSeries[] = {-0x1.ffbfe8p-2f, 0x1.4b554p-5f};
static constant float tangentNumerator[] = {1, -0x1.1823a2p-4f};
static constant float tangentDenominator[] = {1, -0x1.9b3f24p-2f};
static constant float arcTangentSeries[] = {-0x1.53cc1ap-2f, 0x1.5cd9c4p-3f};
static constant float arcSineSeries[] = {0x1.5209ccp-3f, 0x1.823f5ep-4f};
static constant float erfNumerator[] = {0x1.20d70ep+0f, 0x1.b46d4ap-3f, 0x1.66dbeap-6f, -0x1.c9b966p-12f};
static constant float erfDenominator[] = {1, 0x1.0aa5fep-1f, 0x1.8b7896p-4f};
static constant float erfcNumerator[] = {1, 0x1.6c76p-1f, 0x1.aa4288p-3f};
static constant float erfcDenominator[] = {1, 0x1.d72744p+0f, 0x1.485652p+0f, 0x1.781efep-2f};
static constant float rsqrtSeries[] = {0x1.3cc9fcp-3f, -0x1.884b42p-1f, 0x1.538916p-1f};
#define ERF_LIMIT 3

#include "functions.h"

OVERLOAD half fma(half a, half b, half c) {
  const float product = (float)a * b;
  const float sum = product + c;
  const float added = sum - product;
  const float error = (product - (sum - added)) + (c - added);
  // Rounding an inexact sum to odd makes the second rounding, to half, the correct one.
  const uint towardsZero = bitsOf(sum) - (signOf(error) != signOf(sum));
  return magnitude(error) > 0 ? realOf(towardsZero | 1) : sum;
}

OVERLOAD float half_exp(float x) { return exponential(x); }
OVERLOAD float half_exp2(float x) { return exponential2(x); }
OVERLOAD float half_exp10(float x) { return exponential10(x); }
OVERLOAD float half_log(float x) { return logarithm(x); }
OVERLOAD float half_log2(float x) { return logarithm2(x); }
OVERLOAD float half_log10(float x) { return logarithm10(x); }
OVERLOAD float half_powr(float x, float y) { return evaluate(raise(quickLogarithm2(x), y)); }
// Outside their range the result is unspecified, but it stays one that the function can have.
INLINE float boundedAngle(float x) { return magnitude(x) < HUGE_ANGLE ? x : 0 * x; }
OVERLOAD float half_sin(float x) { return sine(boundedAngle(x)); }
OVERLOAD float half_cos(float x) { return cosine(boundedAngle(x)); }
OVERLOAD float half_tan(float x) { return tangent(boundedAngle(x)); }
OVERLOAD float half_divide(float x, float y) { return x / y; }
OVERLOAD float half_recip(float x) { return 1 / x; }
OVERLOAD float half_sqrt(float x) { return squareRoot(x); }
OVERLOAD float half_rsqrt(float x) { return reciprocalRoot(x); }
