// What the built-in library asks of a target. Each target lowers these; all else is shared.
#pragma once

#define PRIMITIVE_QUERY __attribute__((const))
#define PRIMITIVE_SYNC __attribute__((convergent))

// Past the launch's dimensions, ids and offsets are 0 and sizes are 1.
#define PRIMITIVE_PER_AXIS(name)                        \
  PRIMITIVE_QUERY size_t __poclstatic_##name##_0(void); \
  PRIMITIVE_QUERY size_t __poclstatic_##name##_1(void); \
  PRIMITIVE_QUERY size_t __poclstatic_##name##_2(void);
PRIMITIVE_PER_AXIS(global_id)
PRIMITIVE_PER_AXIS(local_id)
PRIMITIVE_PER_AXIS(group_id)
PRIMITIVE_PER_AXIS(global_size)
PRIMITIVE_PER_AXIS(local_size)
PRIMITIVE_PER_AXIS(enqueued_local_size)
PRIMITIVE_PER_AXIS(group_count)
PRIMITIVE_PER_AXIS(global_offset)
PRIMITIVE_QUERY uint __poclstatic_work_dim(void);

// Both also order all memory within their scope.
PRIMITIVE_SYNC void __poclstatic_barrier(void);
PRIMITIVE_SYNC void __poclstatic_sub_group_barrier(void);

// Local memory for collectives, aligned to 128: 8 bytes for each work-item of the group, and 1024 more.
PRIMITIVE_QUERY __local void* __poclstatic_group_scratch(void);

// Sub-groups are consecutive runs of this many linear local ids, at most 32; only the last may be short.
PRIMITIVE_QUERY uint __poclstatic_sub_group_max_size(void);
PRIMITIVE_QUERY uint __poclstatic_sub_group_local_id(void);
// A bit for each active work-item whose predicate is not zero.
PRIMITIVE_SYNC uint __poclstatic_sub_group_ballot(int predicate);
// The value of an active work-item. Any other index gives some value.
PRIMITIVE_SYNC uint __poclstatic_sub_group_shuffle_32(uint value, uint index);
PRIMITIVE_SYNC ulong __poclstatic_sub_group_shuffle_64(ulong value, uint index);

// Combine the active work-items' values; inactive ones count as `identity`. The operation is part of
// the name: add, mul, min, max (signed or floating), umin, umax, and, or, xor. The type is any scalar.
//   T __poclstatic_sub_group_reduce_OPERATION(T value, T identity, uint clusterSize)  0: all of them
//   T __poclstatic_sub_group_scan_OPERATION(T value, T identity, int inclusive)
// Declare them overloadable. The last argument must be a constant once the caller is inlined.

PRIMITIVE_QUERY int __poclstatic_is_local(size_t genericAddress);
PRIMITIVE_QUERY int __poclstatic_is_private(size_t genericAddress);

// The aligned 8 bytes at a global address, which are always readable and do not change during a launch.
PRIMITIVE_QUERY ulong __poclstatic_invariant_load(size_t address);
// The same for the first 8 bytes of an image's descriptor, except that a target may compile them in as a
// constant. It then inlines the calls that are given this value, even those of noinline functions.
PRIMITIVE_QUERY ulong __poclstatic_image_format(size_t descriptor);

PRIMITIVE_QUERY __global void* __poclstatic_program_data(void);
PRIMITIVE_QUERY __global void* __poclstatic_printf_buffer(void);
// Opaque; the first argument of the host functions that serve device-side enqueue.
PRIMITIVE_QUERY __global void* __poclstatic_enqueue_context(void);

// A function named __poclstatic_host_* is the CPU runtime's own (targets/cpu/host_functions.hpp). It
// takes and returns integers and pointers only, and is called once for each active work-item.

// Images, samplers, pipes, queues, events and reservations are each 8 bytes: an address, or a sampler's
// CLK_* bits. A declared function whose name begins __poclstatic_cast gives its one argument as its result
// type, which converts either way between any of those, a pointer and an integer. Declare what you need:
//   __attribute__((overloadable, const)) size_t __poclstatic_cast_to_bits(read_only image2d_t image);
//   __attribute__((const)) reserve_id_t __poclstatic_cast_to_reservation(size_t bits);
// Likewise, a function that Clang calls by a fixed name, such as __read_pipe_2, may be defined with
// pointers or integers in the place of those types.
