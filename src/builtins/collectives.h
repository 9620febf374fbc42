// The operations of work-group and sub-group collectives.
#pragma once

// Each calls DEFINE(T, operation, its name among the primitives, identity).
#define ARITHMETIC_OPERATIONS(DEFINE, T, sign, lowest, highest) \
  DEFINE(T, add, add, 0)                                        \
  DEFINE(T, mul, mul, 1)                                        \
  DEFINE(T, min, sign##min, highest)                            \
  DEFINE(T, max, sign##max, lowest)
#define FLOAT_OPERATIONS(DEFINE, T) ARITHMETIC_OPERATIONS(DEFINE, T, , -INFINITY, INFINITY)
#define INTEGER_OPERATIONS(DEFINE, T, sign, lowest, highest) \
  ARITHMETIC_OPERATIONS(DEFINE, T, sign, lowest, highest)    \
  DEFINE(T, and, and, -1)                                    \
  DEFINE(T, or, or, 0)                                       \
  DEFINE(T, xor, xor, 0)

// The types that both kinds of group take.
#define COMMON_OPERATIONS(DEFINE)                        \
  INTEGER_OPERATIONS(DEFINE, int, , INT_MIN, INT_MAX)    \
  INTEGER_OPERATIONS(DEFINE, uint, u, 0, UINT_MAX)       \
  INTEGER_OPERATIONS(DEFINE, long, , LONG_MIN, LONG_MAX) \
  INTEGER_OPERATIONS(DEFINE, ulong, u, 0, ULONG_MAX)     \
  FLOAT_OPERATIONS(DEFINE, float)                        \
  FLOAT_OPERATIONS(DEFINE, double)

// Half accumulates in float, which is more accurate and which every vector unit has.
#define THROUGH_FLOAT(name) \
  OVERLOAD half name(half x) { return name((float)x); }
#define HALF_COLLECTIVES_NAMED(prefix, operation)    \
  THROUGH_FLOAT(prefix##_reduce_##operation)         \
  THROUGH_FLOAT(prefix##_scan_inclusive_##operation) \
  THROUGH_FLOAT(prefix##_scan_exclusive_##operation)

// NAME_logical_and and its kin, from the bitwise NAME_and.
#define LOGICAL_OPERATION(name, operation) \
  OVERLOAD int name##_logical_##operation(int predicate) { return name##_##operation(predicate != 0) & 1; }
#define LOGICAL_OPERATIONS(prefix, operation)           \
  LOGICAL_OPERATION(prefix##_reduce, operation)         \
  LOGICAL_OPERATION(prefix##_scan_inclusive, operation) \
  LOGICAL_OPERATION(prefix##_scan_exclusive, operation)
#define ALL_LOGICAL_OPERATIONS(prefix) \
  LOGICAL_OPERATIONS(prefix, and)      \
  LOGICAL_OPERATIONS(prefix, or)       \
  LOGICAL_OPERATIONS(prefix, xor)
