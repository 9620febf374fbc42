// What every file of the built-in library starts with. docs/builtins.md says how to add one.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#include "builtins/primitives.h"

#define OVERLOAD __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline))

// A function that is inlined only after calls with equal arguments have been merged.
#define SHARED static __attribute__((noinline, hot, const))

// Keeps a branch around what few work-items need.
#define RARELY(condition) __builtin_expect(condition, 0)

// The cheaper variant of a function, for programs that allow unsafe math optimisations.
#define RELAXED(name) __relaxed_##name

HELPER uint groupSize(void) {
  return __poclstatic_local_size_0() * __poclstatic_local_size_1() * __poclstatic_local_size_2();
}

HELPER bool isFirstOfGroup(void) {
  return __poclstatic_local_id_0() == 0 && __poclstatic_local_id_1() == 0 && __poclstatic_local_id_2() == 0;
}
