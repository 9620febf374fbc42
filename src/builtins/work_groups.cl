// Work-group collectives. Work-items leave their values in scratch memory, the first of them combines
// those in a fixed order, and all pick up their results: two barriers, and the same bits however a
// target runs the group.
//
// No barrier separates one collective from the next. That is safe because, outside the two barriers, a
// work-item writes only its own slot or `staged`, and reads only its own slot or `result`.
#include "builtins/collectives.h"
#include "builtins/library.h"

// Slots keep their place whatever the type: a 64-bit value has one half in each of two planes.
typedef struct {
  ulong result;
  ulong staged;
  uint16 planes[];
} Scratch;

HELPER __local Scratch* scratch(void) { return __poclstatic_group_scratch(); }
HELPER uint blockCount(uint items) { return (items + 15) / 16; }
HELPER __local uint16* highPlane(__local Scratch* memory, uint items) {
  return memory->planes + blockCount(items);
}
HELPER __local uint* lowSlot(void) { return (__local uint*)scratch()->planes + get_local_linear_id(); }
HELPER __local uint* highSlot(void) {
  return (__local uint*)highPlane(scratch(), groupSize()) + get_local_linear_id();
}

// Each takes a work-item's own slots or a block of 16; `n` is nothing or 16.
#define NARROW_ACCESS(T, n)                                                                      \
  HELPER void put(T##n x, __local uint##n* low, __local uint##n* high) { *low = as_uint##n(x); } \
  HELPER T##n take##T(__local uint##n* low, __local uint##n* high) { return as_##T##n(*low); }
#define WIDE_ACCESS(T, n)                                                \
  HELPER void put(T##n x, __local uint##n* low, __local uint##n* high) { \
    *low = convert_uint##n(as_ulong##n(x));                              \
    *high = convert_uint##n(as_ulong##n(x) >> 32);                       \
  }                                                                      \
  HELPER T##n take##T(__local uint##n* low, __local uint##n* high) {     \
    return as_##T##n(upsample(*high, *low));                             \
  }

#define TYPE(T, ACCESS, Mask)                                                                    \
  ACCESS(T, )                                                                                    \
  ACCESS(T, 16)                                                                                  \
  HELPER __local T* resultOf##T(__local Scratch* memory) { return (__local T*)&memory->result; } \
  HELPER T##16 takeBlock(__local Scratch* memory, uint block, uint items, T identity) {          \
    const Mask##16 item = (Mask##16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);      \
    const T##16 values = take##T(memory->planes + block, highPlane(memory, items) + block);      \
    return item < (Mask)(items - block * 16) ? values : (T##16)identity;                         \
  }                                                                                              \
  HELPER T broadcast(T x, bool isSource) {                                                       \
    __local T* staged = (__local T*)&scratch()->staged;                                          \
    if (isSource) *staged = x;                                                                   \
    __poclstatic_barrier();                                                                      \
    if (isFirstOfGroup()) *resultOf##T(scratch()) = *staged;                                     \
    __poclstatic_barrier();                                                                      \
    return *resultOf##T(scratch());                                                              \
  }
TYPE(int, NARROW_ACCESS, int)
TYPE(uint, NARROW_ACCESS, int)
TYPE(float, NARROW_ACCESS, int)
TYPE(long, WIDE_ACCESS, long)
TYPE(ulong, WIDE_ACCESS, long)
TYPE(double, WIDE_ACCESS, long)

#define BROADCASTS(T, Carrier)                                                                              \
  OVERLOAD T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                                  \
    return broadcast((Carrier)value, get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z); \
  }                                                                                                         \
  OVERLOAD T work_group_broadcast(T value, size_t x, size_t y) {                                            \
    return work_group_broadcast(value, x, y, 0);                                                            \
  }                                                                                                         \
  OVERLOAD T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
BROADCASTS(int, int)
BROADCASTS(uint, uint)
BROADCASTS(long, long)
BROADCASTS(ulong, ulong)
BROADCASTS(half, float)
BROADCASTS(float, float)
BROADCASTS(double, double)

#define COMBINE_add(x, y) ((x) + (y))
#define COMBINE_mul(x, y) ((x) * (y))
#define COMBINE_min __builtin_elementwise_min
#define COMBINE_max __builtin_elementwise_max
#define COMBINE_and(x, y) ((x) & (y))
#define COMBINE_or(x, y) ((x) | (y))
#define COMBINE_xor(x, y) ((x) ^ (y))

// Moves each element of x up by n places, and fills from the end of `before`.
#define SHIFT(before, x, n)                                                                                  \
  __builtin_shufflevector(before, x, 16 - n, 17 - n, 18 - n, 19 - n, 20 - n, 21 - n, 22 - n, 23 - n, 24 - n, \
                          25 - n, 26 - n, 27 - n, 28 - n, 29 - n, 30 - n, 31 - n)

#define COLLECTIVES(T, operation, primitive, identity)                                                     \
  HELPER T##16 scanBlock_##operation(T##16 x) {                                                            \
    const T##16 fill = (T)identity;                                                                        \
    x = COMBINE_##operation(SHIFT(fill, x, 1), x);                                                         \
    x = COMBINE_##operation(SHIFT(fill, x, 2), x);                                                         \
    x = COMBINE_##operation(SHIFT(fill, x, 4), x);                                                         \
    return COMBINE_##operation(SHIFT(fill, x, 8), x);                                                      \
  }                                                                                                        \
  static __attribute__((noinline)) void reduce_##operation##_##T(__local Scratch* memory, uint items) {    \
    T##16 total = (T)identity;                                                                             \
    for (uint block = 0; block < blockCount(items); ++block) {                                             \
      total = COMBINE_##operation(total, takeBlock(memory, block, items, (T)identity));                    \
    }                                                                                                      \
    *resultOf##T(memory) = scanBlock_##operation(total).sf;                                                \
  }                                                                                                        \
  static __attribute__((noinline)) void scan_##operation##_##T(__local Scratch* memory, uint items,        \
                                                               bool inclusive) {                           \
    T##16 carried = (T)identity;                                                                           \
    for (uint block = 0; block < blockCount(items); ++block) {                                             \
      const T##16 within = scanBlock_##operation(takeBlock(memory, block, items, (T)identity));            \
      const T##16 x = COMBINE_##operation(carried, within);                                                \
      put(inclusive ? x : SHIFT(carried, x, 1), memory->planes + block, highPlane(memory, items) + block); \
      carried = COMBINE_##operation(carried, (T##16)within.sf);                                            \
    }                                                                                                      \
  }                                                                                                        \
  OVERLOAD T work_group_reduce_##operation(T x) {                                                          \
    put(x, lowSlot(), highSlot());                                                                         \
    __poclstatic_barrier();                                                                                \
    if (isFirstOfGroup()) reduce_##operation##_##T(scratch(), groupSize());                                \
    __poclstatic_barrier();                                                                                \
    return *resultOf##T(scratch());                                                                        \
  }                                                                                                        \
  HELPER T scan_##operation(T x, bool inclusive) {                                                         \
    put(x, lowSlot(), highSlot());                                                                         \
    __poclstatic_barrier();                                                                                \
    if (isFirstOfGroup()) scan_##operation##_##T(scratch(), groupSize(), inclusive);                       \
    __poclstatic_barrier();                                                                                \
    return take##T(lowSlot(), highSlot());                                                                 \
  }                                                                                                        \
  OVERLOAD T work_group_scan_inclusive_##operation(T x) { return scan_##operation(x, true); }              \
  OVERLOAD T work_group_scan_exclusive_##operation(T x) { return scan_##operation(x, false); }
COMMON_OPERATIONS(COLLECTIVES)

#define HALF_COLLECTIVES(T, operation, primitive, identity) HALF_COLLECTIVES_NAMED(work_group, operation)
FLOAT_OPERATIONS(HALF_COLLECTIVES, half)

ALL_LOGICAL_OPERATIONS(work_group)
OVERLOAD int work_group_all(int predicate) { return work_group_reduce_logical_and(predicate); }
OVERLOAD int work_group_any(int predicate) { return work_group_reduce_logical_or(predicate); }
