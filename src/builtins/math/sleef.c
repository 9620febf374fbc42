// SLEEF's gamma functions, compiled from its scalar sources.

#include <misc.h>

// Keep only what the functions below use.
#undef EXPORT
#define EXPORT static

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#define ENABLE_PURECFMA_SCALAR
#include <sleefsimddp.c>
// The helpers that this selected serve both precisions.
#undef ENABLE_PURECFMA_SCALAR
#include <sleefsimdsp.c>
#pragma clang attribute pop

double __poclstatic_sleef_tgamma(double x) { return xtgamma_u1(x); }
double __poclstatic_sleef_lgamma(double x) { return xlgamma_u1(x); }
float __poclstatic_sleef_tgammaf(float x) { return xtgammaf_u1(x); }
float __poclstatic_sleef_lgammaf(float x) { return xlgammaf_u1(x); }
