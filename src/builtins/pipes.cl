// Pipes, by the names that Clang calls. Nothing here waits for another work-item, since that one may be
// due to run later on the same thread.
#include "builtins/library.h"
#include "builtins/pipe_layout.h"

typedef __global struct PipeHeader* Pipe;
typedef __global struct PipeEnd* End;

// The slot of the first packet, and above it the number of packets.
typedef ulong Reservation;
#define NO_RESERVATION (~0UL)

OVERLOAD PRIMITIVE_QUERY Reservation __poclstatic_cast_to_bits(reserve_id_t reservation);

#define CONSTANT_OF(pipe, field) \
  __poclstatic_invariant_load((size_t)(pipe) + __builtin_offsetof(struct PipeHeader, field))

HELPER ulong observe(__global ulong* counter) { return __atomic_load_n(counter, __ATOMIC_SEQ_CST); }
HELPER End endOf(Pipe p, bool writing) { return writing ? &p->writers : &p->readers; }
HELPER Reservation reservationOf(uint slot, uint count) { return slot | (ulong)count << 32; }
HELPER uint countOf(Reservation reservation) { return reservation == NO_RESERVATION ? 0 : reservation >> 32; }

HELPER uint slotAt(Pipe p, Reservation reservation, uint index) {
  const uint untilWrap = (uint)CONSTANT_OF(p, capacity) - (uint)reservation;
  return index < untilWrap ? (uint)reservation + index : index - untilWrap;
}

static __attribute__((noinline)) Reservation reserve(Pipe p, bool writing, ulong count) {
  const End end = endOf(p, writing);
  ulong first = observe(&end->reserved);
  do {
    const ulong limit = observe(&endOf(p, !writing)->finished) + (writing ? p->capacity : 0);
    if (first + count > limit) return NO_RESERVATION;
  } while (!__atomic_compare_exchange_n(&end->reserved, &first, first + count, true, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST));
  return reservationOf(first % p->capacity, count);
}

// Whoever commits the last reservation that is open hands all of them to the other end.
static __attribute__((noinline)) void commit(Pipe p, bool writing, ulong count) {
  const End end = endOf(p, writing);
  const ulong committed = __atomic_add_fetch(&end->committed, count, __ATOMIC_SEQ_CST);
  if (committed == observe(&end->reserved)) __atomic_fetch_max(&end->finished, committed, __ATOMIC_SEQ_CST);
}

HELPER Reservation reserveForSubGroup(Pipe p, bool writing, ulong count) {
  return sub_group_broadcast_first(sub_group_elect() ? reserve(p, writing, count) : 0);
}

HELPER void commitForSubGroup(Pipe p, bool writing, ulong count) {
  __poclstatic_sub_group_barrier();
  if (sub_group_elect()) commit(p, writing, count);
}

// Work-items that arrive together share one reservation, unless there is room for only some of them.
HELPER Reservation reserveEach(Pipe p, bool writing, uint count) {
  const ulong before = sub_group_non_uniform_scan_exclusive_add((ulong)count);
  const ulong total = sub_group_non_uniform_reduce_add((ulong)count);
  const Reservation shared = reserveForSubGroup(p, writing, total);
  if (shared == NO_RESERVATION) return reserve(p, writing, count);
  return reservationOf(slotAt(p, shared, before), count);
}

HELPER void commitEach(Pipe p, bool writing, Reservation reservation) {
  commitForSubGroup(p, writing, sub_group_non_uniform_reduce_add((ulong)countOf(reservation)));
}

HELPER Reservation reserveForGroup(Pipe p, bool writing, uint count) {
  return work_group_broadcast(get_local_linear_id() == 0 ? reserve(p, writing, count) : 0, 0);
}

HELPER void commitForGroup(Pipe p, bool writing, Reservation reservation) {
  __poclstatic_barrier();
  if (get_local_linear_id() == 0) commit(p, writing, countOf(reservation));
}

// Fails, rather than leave the ring, for a kernel whose packets are larger than the pipe's.
HELPER int transfer(Pipe p, bool writing, Reservation reservation, uint index, void* packet, uint size) {
  if (index >= countOf(reservation) || size > CONSTANT_OF(p, packetSize)) return -1;
  __global uchar* slot = (__global uchar*)(p + 1) + (ulong)slotAt(p, reservation, index) * size;
  if (writing) {
    __builtin_memcpy(slot, packet, size);
  } else {
    __builtin_memcpy(packet, slot, size);
  }
  return 0;
}

#define PIPE_FUNCTIONS(verb, writing)                                                                  \
  int __##verb##_pipe_2(Pipe p, void* packet, uint size, uint alignment) {                             \
    const Reservation reservation = reserveEach(p, writing, 1);                                        \
    const int status = transfer(p, writing, reservation, 0, packet, size);                             \
    commitEach(p, writing, reservation);                                                               \
    return status;                                                                                     \
  }                                                                                                    \
  int __##verb##_pipe_4(Pipe p, Reservation reservation, uint index, void* packet, uint size,          \
                        uint alignment) {                                                              \
    return transfer(p, writing, reservation, index, packet, size);                                     \
  }                                                                                                    \
  Reservation __reserve_##verb##_pipe(Pipe p, uint count, uint size, uint alignment) {                 \
    return reserveEach(p, writing, count);                                                             \
  }                                                                                                    \
  void __commit_##verb##_pipe(Pipe p, Reservation reservation, uint size, uint alignment) {            \
    commitEach(p, writing, reservation);                                                               \
  }                                                                                                    \
  Reservation __sub_group_reserve_##verb##_pipe(Pipe p, uint count, uint size, uint alignment) {       \
    return reserveForSubGroup(p, writing, count);                                                      \
  }                                                                                                    \
  void __sub_group_commit_##verb##_pipe(Pipe p, Reservation reservation, uint size, uint alignment) {  \
    commitForSubGroup(p, writing, countOf(reservation));                                               \
  }                                                                                                    \
  Reservation __work_group_reserve_##verb##_pipe(Pipe p, uint count, uint size, uint alignment) {      \
    return reserveForGroup(p, writing, count);                                                         \
  }                                                                                                    \
  void __work_group_commit_##verb##_pipe(Pipe p, Reservation reservation, uint size, uint alignment) { \
    commitForGroup(p, writing, reservation);                                                           \
  }
PIPE_FUNCTIONS(read, false)
PIPE_FUNCTIONS(write, true)

#define PIPE_QUERIES(access)                                                                           \
  uint __get_pipe_max_packets_##access(Pipe p, uint size, uint alignment) {                            \
    return CONSTANT_OF(p, capacity);                                                                   \
  }                                                                                                    \
  uint __get_pipe_num_packets_##access(Pipe p, uint size, uint alignment) {                            \
    const ulong taken = observe(&p->readers.reserved);                                                 \
    return __builtin_elementwise_min(observe(&p->writers.finished) - taken, CONSTANT_OF(p, capacity)); \
  }
PIPE_QUERIES(ro)
PIPE_QUERIES(wo)

OVERLOAD bool is_valid_reserve_id(reserve_id_t reservation) {
  return __poclstatic_cast_to_bits(reservation) != NO_RESERVATION;
}
