// The math, common and geometric functions of double.

#include "builtins/library.h"

#define VALUE double
#define IS_DOUBLE 1
#define ROUGH 0
typedef ulong ValueBits;

static constant double expSeries[] = {1,
                                      1,
                                      0x1.000000000000bp-1,
                                      0x1.5555555555512p-3,
                                      0x1.555555555026ap-5,
                                      0x1.1111111121ed8p-7,
                                      0x1.6c16c1853e85cp-10,
                                      0x1.a01a0148fb5fcp-13,
                                      0x1.a0199787ddc0fp-16,
                                      0x1.71dee22c7c987p-19,
                                      0x1.28af84cfbc9ddp-22,
                                      0x1.ade84e51151e3p-26};
static constant double exp2Series[] = {1,
                                       0x1.62e42fefa39efp-1,
                                       0x1.ebfbdff82c5a1p-3,
                                       0x1.c6b08d704a101p-5,
                                       0x1.3b2ab6fba0773p-7,
                                       0x1.5d87fe78a8c0bp-10,
                                       0x1.4309130dd2ae8p-13,
                                       0x1.ffcbfc3260512p-17,
                                       0x1.62bfc9c68f828p-20,
                                       0x1.b5259142f007dp-24,
                                       0x1.e61818d2e6d89p-28,
                                       0x1.e8ccec6426ef7p-32};
static constant double exp10Series[] = {1,
                                        0x1.26bb1bbb55516p+1,
                                        0x1.53524c73cea74p+1,
                                        0x1.0470591de2b59p+1,
                                        0x1.2bd7609fd5844p+0,
                                        0x1.1429ffd21b046p-1,
                                        0x1.a7ed709fe4d96p-3,
                                        0x1.16e4def95df27p-4,
                                        0x1.4116614d1319fp-6,
                                        0x1.4899bc76c25e6p-8,
                                        0x1.2f71639891285p-10,
                                        0x1.f7acb8cd2104dp-13};
static constant double expm1Series[] = {0x1.0000000000005p-1,  0x1.555555555553fp-3,  0x1.55555555520efp-5,
                                        0x1.11111111177f6p-7,  0x1.6c16c17f3b423p-10, 0x1.a01a017d839c3p-13,
                                        0x1.a019a672616e9p-16, 0x1.71de74696665ap-19, 0x1.28a2c64ecccc6p-22,
                                        0x1.ae8bcb997d504p-26};
static constant double sinhSeries[] = {0x1.5555555555559p-3, 0x1.111111110f642p-7, 0x1.a01a01b00fcdp-13,
                                       0x1.71ddf7e784437p-19, 0x1.af5f7e0e3df12p-26};
static constant double coshSeries[] = {0x1.000000000000cp-1, 0x1.555555554fdd8p-5, 0x1.6c16c18616eeep-10,
                                       0x1.a0199584ed549p-16, 0x1.28b12fee7c7a9p-22};
static constant double logSeries[] = {0x1.5555555555776p-1, 0x1.99999998f0bd7p-2, 0x1.249249b222d82p-2,
                                      0x1.c71c016567a26p-3, 0x1.7474e265109ccp-3, 0x1.3852e074630b7p-3,
                                      0x1.3abdccd87d8f5p-3};
static constant double powerSeries[] = {0x1.ec709dc3a03fdp-1, 0x1.2776c50ef9e6ep-1, 0x1.a61762a72fd18p-2,
                                        0x1.484b14363a909p-2, 0x1.0c9a5e4427d03p-2, 0x1.c6a139acebdbfp-3,
                                        0x1.878ee41107d58p-3, 0x1.8700106cc1197p-3};
static constant double wideSineSeries[] = {
    -0x1.5555555555555p-3,  0x1.11111111110c8p-7,  -0x1.a01a01a014d7bp-13, 0x1.71de3a52a15d9p-19,
    -0x1.ae6454d4e8d0dp-26, 0x1.6123cd2cc60c4p-33, -0x1.ae43900df87c9p-41, 0x1.88340be872bcbp-49};
static constant double sineSeries[] = {-0x1.5555555555548p-3, 0x1.111111110f746p-7,   -0x1.a01a019bed904p-13,
                                       0x1.71de355a0a37bp-19, -0x1.ae5e4ff1739e6p-26, 0x1.5d8cc300bf02dp-33};
static constant double cosineSeries[] = {-0x1.fffffffffff95p-2,  0x1.555555554ef7ep-5,
                                         -0x1.6c16c163f7003p-10, 0x1.a019f80b0bdf1p-16,
                                         -0x1.27df3eeaf588bp-22, 0x1.1b897b3cf4fd6p-29};
static constant double tangentNumerator[] = {1, -0x1.06b910e9af89cp-3, 0x1.6fc402d300b37p-9,
                                             -0x1.f629105903256p-18};
static constant double tangentDenominator[] = {1, -0x1.d8b1ddca2d17fp-2, 0x1.7e79ec0819303p-6,
                                               -0x1.b51ed6e670876p-13};
static constant double arcTangentSeries[] = {
    -0x1.5555555555317p-2, 0x1.999999994957fp-3, -0x1.2492490573c02p-3, 0x1.c71c65cc97ceep-4,
    -0x1.745bc2ea597f3p-4, 0x1.3afc3187251e6p-4, -0x1.10050d8f58a3p-4,  0x1.d2539d64fd199p-5,
    -0x1.651442fe37645p-5, 0x1.5c46f390e9a27p-6};
static constant double arcSineSeries[] = {0x1.555555555539p-3,  0x1.333333336e80cp-4,  0x1.6db6db427a845p-5,
                                          0x1.f1c72c38e5c39p-6, 0x1.6e89f4425e8b1p-6,  0x1.1c6be181d20d1p-6,
                                          0x1.c6fdc49e20a07p-7, 0x1.8ec2e8cf53fc6p-7,  0x1.abd00a9c8d074p-8,
                                          0x1.3ff4320bfb05dp-6, -0x1.09d26c8fbd2eep-6, 0x1.056d2c5daf7ffp-5};
static constant double erfNumerator[] = {0x1.20dd750429b6dp+0,  0x1.c56b71e38480ep-3,  0x1.0fb7ccb61eb14p-4,
                                         0x1.c7e1343c3be95p-8,  0x1.c3c171491d6f8p-11, 0x1.e3f9e6a49ae2bp-15,
                                         0x1.0873da5139cc5p-18, 0x1.7194193d002b8p-23, 0x1.d59c17b92a269p-28,
                                         0x1.7f3aa986bb5d8p-33, 0x1.d3ebaa0b7efa2p-39, 0x1.87547a21e0122p-46,
                                         0x1.164eb1fcaa5c9p-56};
static constant double erfDenominator[] = {1,
                                           0x1.0f1ff67bb8b48p-1,
                                           0x1.151a08bc6abdap-3,
                                           0x1.6a6fd07fe40d4p-6,
                                           0x1.52e4774080964p-9,
                                           0x1.dee354b8c5733p-13,
                                           0x1.070caf9aadb92p-16,
                                           0x1.c613c74c02778p-21,
                                           0x1.32046865a3007p-25,
                                           0x1.38e1b5d3e4925p-30,
                                           0x1.c3e5c7bef4f5fp-36,
                                           0x1.702b8b47e7423p-42,
                                           0x1.ed8c09dea3d68p-51};
static constant double erfcNumerator[] = {1,
                                          0x1.185a64e0751e7p+1,
                                          0x1.2fc6e22b3264ep+1,
                                          0x1.a23c185af4ef7p+0,
                                          0x1.8f32d39c17cffp-1,
                                          0x1.10d1782d8ca37p-2,
                                          0x1.0af60fbbaec3ap-4,
                                          0x1.69e7fb1f65bf8p-7,
                                          0x1.36b852a85dcccp-10,
                                          0x1.052ea6d9d7324p-14};
static constant double erfcDenominator[] = {1,
                                            0x1.a8c91f6289f89p+1,
                                            0x1.478c4ea27cd43p+2,
                                            0x1.35e8918a9ec72p+2,
                                            0x1.8fa360074668fp+1,
                                            0x1.704c5f10f0743p+0,
                                            0x1.ed8629e8017c9p-2,
                                            0x1.dd7a9fa66bf57p-4,
                                            0x1.41a29a1fb6dd9p-6,
                                            0x1.135e5219952b7p-9,
                                            0x1.ceeef6efd0574p-14};
static constant double rsqrtSeries[] = {0x1.3cd3631d7c0cap-3, -0x1.8a0dc09d6b771p-1, 0x1.858a9c10c74fp-1,
                                        -0x1.636335f3e2367p-1};
#define ERF_LIMIT 6

#include "functions.h"

OVERLOAD double fma(double a, double b, double c) { return mulAdd(a, b, c); }
