// The block reads and writes of cl_intel_subgroups.
#include "builtins/library.h"

// A work-item's values lie a sub-group apart.
HELPER size_t place(uint index) {
  return (size_t)index * __poclstatic_sub_group_max_size() + __poclstatic_sub_group_local_id();
}

#define BLOCKS(n, count)                                                                                \
  OVERLOAD uint##n intel_sub_group_block_read##n(const __global uint* block) {                          \
    uint##n values;                                                                                     \
    _Pragma("unroll") for (uint i = 0; i < count; ++i)((__private uint*)&values)[i] = block[place(i)];  \
    return values;                                                                                      \
  }                                                                                                     \
  OVERLOAD void intel_sub_group_block_write##n(__global uint* block, uint##n values) {                  \
    _Pragma("unroll") for (uint i = 0; i < count; ++i) block[place(i)] = ((__private uint*)&values)[i]; \
  }
BLOCKS(, 1)
BLOCKS(2, 2)
BLOCKS(4, 4)
BLOCKS(8, 8)
