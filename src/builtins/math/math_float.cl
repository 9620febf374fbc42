// The math, common and geometric functions of float.

#include "builtins/library.h"

#define VALUE float
#define IS_DOUBLE 0
#define ROUGH 0
typedef uint ValueBits;

static constant float expSeries[] = {
    1, 0x1.fffff6p-1f, 0x1.fffdc2p-2f, 0x1.555a7ap-3f, 0x1.573b96p-5f, 0x1.0fa432p-7f};
static constant float exp2Series[] = {
    1, 0x1.62e42ap-1f, 0x1.ebf9bap-3f, 0x1.c6b6a2p-5f, 0x1.3ceb3cp-7f, 0x1.5bf9eap-10f};
static constant float exp10Series[] = {
    1, 0x1.26bb1cp+1f, 0x1.535248p+1f, 0x1.046f9ap+1f, 0x1.2bdbe2p+0f, 0x1.156bcap-1f, 0x1.a48ccep-3f};
static constant float expm1Series[] = {0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555716p-5f, 0x1.1227b8p-7f,
                                       0x1.6b73d2p-10f};
static constant float sinhSeries[] = {0x1.5554aep-3f, 0x1.1228fp-7f};
static constant float coshSeries[] = {0x1p-1f, 0x1.5554ep-5f, 0x1.6d55eep-10f};
static constant float logSeries[] = {0x1.5555b4p-1f, 0x1.992ac6p-2f, 0x1.36e8dcp-2f};
static constant float powerSeries[] = {0x1.ec70d2p-1f, 0x1.274ca2p-1f, 0x1.b93e18p-2f};
static constant float wideSineSeries[] = {-0x1.55554cp-3f, 0x1.110ed2p-7f, -0x1.9f6e88p-13f, 0x1.5d9d44p-19f};
static constant float sineSeries[] = {-0x1.555544p-3f, 0x1.1106bap-7f, -0x1.9915a6p-13f};
static constant float cosineSeries[] = {-0x1.ffffacp-2f, 0x1.553d2ap-5f, -0x1.641354p-10f};
static constant float tangentNumerator[] = {1, -0x1.88627p-4f};
static constant float tangentDenominator[] = {1, -0x1.b76e16p-2f, 0x1.3e575ap-7f};
static constant float arcTangentSeries[] = {-0x1.555454p-2f, 0x1.9924d6p-3f, -0x1.1c37c4p-3f, 0x1.49e4ecp-4f};
static constant float arcSineSeries[] = {0x1.5555c8p-3f, 0x1.330206p-4f, 0x1.747b74p-5f, 0x1.8c4134p-6f,
                                         0x1.5959d6p-5f};
static constant float erfNumerator[] = {0x1.20dd74p+0f, 0x1.8da2d8p-3f,  0x1.b3b034p-5f,
                                        0x1.004782p-8f, 0x1.2b310ep-12f, 0x1.0a453ap-19f};
static constant float erfDenominator[] = {
    1, 0x1.02c3dcp-1f, 0x1.d984fap-4f, 0x1.f41228p-7f, 0x1.389a02p-10f, 0x1.39fd66p-15f};
static constant float erfcNumerator[] = {1, 0x1.ee6f84p-1f, 0x1.bbf5aep-2f, 0x1.5084d2p-4f, 0x1.becfaep-20f};
static constant float erfcDenominator[] = {1, 0x1.0c0a5cp+1f, 0x1.cbebcep+0f, 0x1.88b0d8p-1f, 0x1.2a70d8p-3f};
static constant float rsqrtSeries[] = {0x1.3cd3a2p-3f, -0x1.8a2282p-1f, 0x1.89dacep-1f, -0x1.ace894p-1f,
                                       0x1.87ceep-1f};
#define ERF_LIMIT 4

#include "functions.h"
#include "quick.h"

OVERLOAD float fma(float a, float b, float c) { return mulAdd(a, b, c); }
