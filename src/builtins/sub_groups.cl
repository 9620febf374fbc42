// Sub-group functions. The primitives heed which work-items are active, so the uniform and the
// non-uniform forms are the same.
#include "builtins/collectives.h"
#include "builtins/library.h"

HELPER uint lane(void) { return __poclstatic_sub_group_local_id(); }
HELPER uint laneCount(void) { return __poclstatic_sub_group_max_size(); }
HELPER uint allLanes(void) { return UINT_MAX >> (32 - laneCount()); }
HELPER uint lanesBelow(void) { return (1U << lane()) - 1; }
HELPER uint lanesUpTo(void) { return (2U << lane()) - 1; }
HELPER uint firstActiveLane(void) { return __builtin_ctzg(__poclstatic_sub_group_ballot(1), 32); }
HELPER uint4 asBallot(uint lanes) { return (uint4)(lanes, 0, 0, 0); }

OVERLOAD int sub_group_elect(void) { return lane() == firstActiveLane(); }
OVERLOAD int sub_group_any(int predicate) { return __poclstatic_sub_group_ballot(predicate) != 0; }
OVERLOAD int sub_group_all(int predicate) { return !sub_group_any(!predicate); }
OVERLOAD int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
OVERLOAD int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }

OVERLOAD uint4 sub_group_ballot(int predicate) { return asBallot(__poclstatic_sub_group_ballot(predicate)); }
OVERLOAD int sub_group_inverse_ballot(uint4 ballot) { return ballot.x >> lane() & 1; }
OVERLOAD int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return ballot.x >> index & 1; }
OVERLOAD uint sub_group_ballot_bit_count(uint4 ballot) { return __builtin_popcount(ballot.x & allLanes()); }
OVERLOAD uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return __builtin_popcount(ballot.x & lanesUpTo());
}
OVERLOAD uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return __builtin_popcount(ballot.x & lanesBelow());
}
OVERLOAD uint sub_group_ballot_find_lsb(uint4 ballot) { return __builtin_ctzg(ballot.x & allLanes(), -1); }
OVERLOAD uint sub_group_ballot_find_msb(uint4 ballot) {
  return 31 - __builtin_clzg(ballot.x & allLanes(), 32);
}

OVERLOAD uint4 get_sub_group_eq_mask(void) { return asBallot(1U << lane()); }
OVERLOAD uint4 get_sub_group_lt_mask(void) { return asBallot(lanesBelow()); }
OVERLOAD uint4 get_sub_group_le_mask(void) { return asBallot(lanesUpTo()); }
OVERLOAD uint4 get_sub_group_gt_mask(void) { return asBallot(allLanes() & ~lanesUpTo()); }
OVERLOAD uint4 get_sub_group_ge_mask(void) { return asBallot(allLanes() & ~lanesBelow()); }

// U is the unsigned integer of T's size, and `bits` picks the primitive that carries it.
#define EXCHANGES(T, U, bits)                                                                         \
  OVERLOAD T sub_group_shuffle(T x, uint index) {                                                     \
    return as_##T((U)__poclstatic_sub_group_shuffle_##bits(as_##U(x), index));                        \
  }                                                                                                   \
  OVERLOAD T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, lane() ^ mask); }    \
  OVERLOAD T sub_group_shuffle_up(T x, uint delta) { return sub_group_shuffle(x, lane() - delta); }   \
  OVERLOAD T sub_group_shuffle_down(T x, uint delta) { return sub_group_shuffle(x, lane() + delta); } \
  OVERLOAD T sub_group_broadcast(T x, uint index) { return sub_group_shuffle(x, index); }             \
  OVERLOAD T sub_group_non_uniform_broadcast(T x, uint index) { return sub_group_shuffle(x, index); } \
  OVERLOAD T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, firstActiveLane()); }       \
  OVERLOAD int sub_group_non_uniform_all_equal(T x) {                                                 \
    return sub_group_all(x == sub_group_broadcast_first(x));                                          \
  }                                                                                                   \
  OVERLOAD T sub_group_clustered_rotate(T x, int delta, uint cluster) {                               \
    return sub_group_shuffle(x, (lane() & -cluster) | ((lane() + delta) & (cluster - 1)));            \
  }                                                                                                   \
  OVERLOAD T sub_group_rotate(T x, int delta) {                                                       \
    return sub_group_shuffle(x, (lane() + delta) % laneCount());                                      \
  }                                                                                                   \
  OVERLOAD T intel_sub_group_shuffle(T x, uint index) { return sub_group_shuffle(x, index); }         \
  OVERLOAD T intel_sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle_xor(x, mask); }   \
  OVERLOAD T intel_sub_group_shuffle_down(T current, T next, uint delta) {                            \
    const T near = sub_group_rotate(current, delta), far = sub_group_rotate(next, delta);             \
    return lane() + delta < laneCount() ? near : far;                                                 \
  }                                                                                                   \
  OVERLOAD T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                          \
    return intel_sub_group_shuffle_down(current, previous, -delta);                                   \
  }
EXCHANGES(char, uchar, 32)
EXCHANGES(uchar, uchar, 32)
EXCHANGES(short, ushort, 32)
EXCHANGES(ushort, ushort, 32)
EXCHANGES(int, uint, 32)
EXCHANGES(uint, uint, 32)
EXCHANGES(long, ulong, 64)
EXCHANGES(ulong, ulong, 64)
EXCHANGES(half, ushort, 32)
EXCHANGES(float, uint, 32)
EXCHANGES(double, ulong, 64)

#define COLLECTIVES_NAMED(prefix, T, operation, primitive, identity)      \
  OVERLOAD T prefix##_reduce_##operation(T x) {                           \
    return __poclstatic_sub_group_reduce_##primitive(x, (T)identity, 0U); \
  }                                                                       \
  OVERLOAD T prefix##_scan_inclusive_##operation(T x) {                   \
    return __poclstatic_sub_group_scan_##primitive(x, (T)identity, 1);    \
  }                                                                       \
  OVERLOAD T prefix##_scan_exclusive_##operation(T x) {                   \
    return __poclstatic_sub_group_scan_##primitive(x, (T)identity, 0);    \
  }

#define COLLECTIVES(T, operation, primitive, identity)                             \
  OVERLOAD PRIMITIVE_SYNC T __poclstatic_sub_group_reduce_##primitive(T, T, uint); \
  OVERLOAD PRIMITIVE_SYNC T __poclstatic_sub_group_scan_##primitive(T, T, int);    \
  COLLECTIVES_NAMED(sub_group, T, operation, primitive, identity)                  \
  COLLECTIVES_NAMED(sub_group_non_uniform, T, operation, primitive, identity)      \
  OVERLOAD T sub_group_clustered_reduce_##operation(T x, uint cluster) {           \
    return __poclstatic_sub_group_reduce_##primitive(x, (T)identity, cluster);     \
  }
COMMON_OPERATIONS(COLLECTIVES)
INTEGER_OPERATIONS(COLLECTIVES, char, , CHAR_MIN, CHAR_MAX)
INTEGER_OPERATIONS(COLLECTIVES, uchar, u, 0, UCHAR_MAX)
INTEGER_OPERATIONS(COLLECTIVES, short, , SHRT_MIN, SHRT_MAX)
INTEGER_OPERATIONS(COLLECTIVES, ushort, u, 0, USHRT_MAX)

#define HALF_COLLECTIVES(T, operation, primitive, identity)                    \
  HALF_COLLECTIVES_NAMED(sub_group, operation)                                 \
  HALF_COLLECTIVES_NAMED(sub_group_non_uniform, operation)                     \
  OVERLOAD half sub_group_clustered_reduce_##operation(half x, uint cluster) { \
    return sub_group_clustered_reduce_##operation((float)x, cluster);          \
  }
FLOAT_OPERATIONS(HALF_COLLECTIVES, half)

ALL_LOGICAL_OPERATIONS(sub_group)
ALL_LOGICAL_OPERATIONS(sub_group_non_uniform)

#define CLUSTERED_LOGICAL(operation)                                                         \
  OVERLOAD int sub_group_clustered_reduce_logical_##operation(int predicate, uint cluster) { \
    return sub_group_clustered_reduce_##operation(predicate != 0, cluster);                  \
  }
CLUSTERED_LOGICAL(and)
CLUSTERED_LOGICAL(or)
CLUSTERED_LOGICAL(xor)
