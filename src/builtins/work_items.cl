// Work-item functions, barriers and address space queries.
#include "builtins/library.h"

#define PER_AXIS(name, primitive, beyond)                          \
  OVERLOAD size_t name(uint axis) {                                \
    const size_t x = __poclstatic_##primitive##_0();               \
    const size_t y = __poclstatic_##primitive##_1();               \
    const size_t z = __poclstatic_##primitive##_2();               \
    return axis == 0 ? x : axis == 1 ? y : axis == 2 ? z : beyond; \
  }
PER_AXIS(get_global_id, global_id, 0)
PER_AXIS(get_local_id, local_id, 0)
PER_AXIS(get_group_id, group_id, 0)
PER_AXIS(get_global_offset, global_offset, 0)
PER_AXIS(get_global_size, global_size, 1)
PER_AXIS(get_local_size, local_size, 1)
PER_AXIS(get_enqueued_local_size, enqueued_local_size, 1)
PER_AXIS(get_num_groups, group_count, 1)

OVERLOAD uint get_work_dim(void) { return __poclstatic_work_dim(); }

OVERLOAD size_t get_global_linear_id(void) {
  const size_t x = get_global_id(0) - get_global_offset(0);
  const size_t y = get_global_id(1) - get_global_offset(1);
  const size_t z = get_global_id(2) - get_global_offset(2);
  return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

OVERLOAD size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

HELPER uint subGroupsIn(uint items) {
  const uint size = __poclstatic_sub_group_max_size();
  return (items + size - 1) / size;
}

OVERLOAD uint get_max_sub_group_size(void) { return __poclstatic_sub_group_max_size(); }
OVERLOAD uint get_sub_group_local_id(void) { return __poclstatic_sub_group_local_id(); }
OVERLOAD uint get_sub_group_id(void) { return (uint)get_local_linear_id() / get_max_sub_group_size(); }
OVERLOAD uint get_num_sub_groups(void) { return subGroupsIn(groupSize()); }

OVERLOAD uint get_enqueued_num_sub_groups(void) {
  return subGroupsIn(get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2));
}

OVERLOAD uint get_sub_group_size(void) {
  const uint size = get_max_sub_group_size();
  return __builtin_elementwise_min(size, groupSize() - get_sub_group_id() * size);
}

OVERLOAD void barrier(cl_mem_fence_flags flags) { __poclstatic_barrier(); }
OVERLOAD void work_group_barrier(cl_mem_fence_flags flags) { __poclstatic_barrier(); }
OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags) { __poclstatic_sub_group_barrier(); }

// A barrier orders memory among those who meet at it; a wider scope takes a fence as well.
HELPER void fenceBeyond(memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_svm_devices) {
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
  }
}

OVERLOAD void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  fenceBeyond(scope);
  __poclstatic_barrier();
}

OVERLOAD void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  fenceBeyond(scope);
  __poclstatic_sub_group_barrier();
}

// Programs from before C11 atomics use these between groups too, so they take the widest scope.
OVERLOAD void mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }
OVERLOAD void read_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_ACQUIRE); }
OVERLOAD void write_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(__ATOMIC_RELEASE); }

HELPER bool isLocal(const void* pointer) { return __poclstatic_is_local((size_t)pointer); }
HELPER bool isPrivate(const void* pointer) { return __poclstatic_is_private((size_t)pointer); }

// Clang calls these for to_global, to_local and to_private.
__global void* __to_global(void* pointer) {
  return isLocal(pointer) || isPrivate(pointer) ? (__global void*)0 : (__global void*)pointer;
}
__local void* __to_local(void* pointer) {
  return isLocal(pointer) ? (__local void*)pointer : (__local void*)0;
}
__private void* __to_private(void* pointer) {
  return isPrivate(pointer) ? (__private void*)pointer : (__private void*)0;
}

OVERLOAD cl_mem_fence_flags get_fence(const void* pointer) {
  return isLocal(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
OVERLOAD cl_mem_fence_flags get_fence(void* pointer) { return get_fence((const void*)pointer); }
