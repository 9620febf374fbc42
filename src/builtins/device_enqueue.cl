// Device-side enqueue. Clang calls the functions with fixed names, giving a block as its kernel and its
// literal. By now the kernel's address has become its index in the program.
#include "builtins/library.h"

OVERLOAD PRIMITIVE_QUERY size_t __poclstatic_cast_to_bits(queue_t queue);
OVERLOAD PRIMITIVE_QUERY size_t __poclstatic_cast_to_bits(clk_event_t event);
PRIMITIVE_QUERY queue_t __poclstatic_cast_to_queue(size_t bits);
PRIMITIVE_QUERY clk_event_t __poclstatic_cast_to_event(size_t bits);

#define CALLER __poclstatic_enqueue_context()
#define BITS __poclstatic_cast_to_bits

int __poclstatic_host_enqueue_kernel(__global void* caller, size_t queue, const ndrange_t* range,
                                     uint waitCount, const void* waits, void* event, size_t index,
                                     const void* literal, uint sizeCount, const size_t* sizes);
int __poclstatic_host_enqueue_marker(__global void* caller, size_t queue, uint waitCount, const void* waits,
                                     void* event);
size_t __poclstatic_host_default_queue(__global void* caller);
size_t __poclstatic_host_create_user_event(__global void* caller);
void __poclstatic_host_set_user_event_status(__global void* caller, size_t event, int status);
void __poclstatic_host_retain_event(__global void* caller, size_t event);
void __poclstatic_host_release_event(__global void* caller, size_t event);
int __poclstatic_host_is_valid_event(__global void* caller, size_t event);
void __poclstatic_host_capture_profile(__global void* caller, size_t event, __global void* times);
uint __poclstatic_host_max_group_size(__global void* caller, size_t index);
uint __poclstatic_host_group_size_multiple(__global void* caller, size_t index);
uint __poclstatic_host_sub_group_size(__global void* caller, size_t index);
uint __poclstatic_host_group_size(__global void* caller, size_t index, const ndrange_t* range);

// Children start after their parent's last work-item, which satisfies every flag.
int __enqueue_kernel_events_varargs(queue_t queue, int flags, const __private ndrange_t* range,
                                    uint waitCount, const void* waits, void* event, const void* index,
                                    const void* literal, uint sizeCount, const __private size_t* sizes) {
  return __poclstatic_host_enqueue_kernel(CALLER, BITS(queue), range, waitCount, waits, event, (size_t)index,
                                          literal, sizeCount, sizes);
}

int __enqueue_kernel_basic_events(queue_t queue, int flags, const __private ndrange_t* range, uint waitCount,
                                  const void* waits, void* event, const void* index, const void* literal) {
  return __enqueue_kernel_events_varargs(queue, flags, range, waitCount, waits, event, index, literal, 0, 0);
}

int __enqueue_kernel_varargs(queue_t queue, int flags, const __private ndrange_t* range, const void* index,
                             const void* literal, uint sizeCount, const __private size_t* sizes) {
  return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, index, literal, sizeCount, sizes);
}

int __enqueue_kernel_basic(queue_t queue, int flags, const __private ndrange_t* range, const void* index,
                           const void* literal) {
  return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, index, literal, 0, 0);
}

uint __get_kernel_work_group_size_impl(const void* index, const void* literal) {
  return __poclstatic_host_max_group_size(CALLER, (size_t)index);
}

uint __get_kernel_preferred_work_group_size_multiple_impl(const void* index, const void* literal) {
  return __poclstatic_host_group_size_multiple(CALLER, (size_t)index);
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(const __private ndrange_t* range, const void* index,
                                                      const void* literal) {
  return __poclstatic_host_sub_group_size(CALLER, (size_t)index);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(const __private ndrange_t* range, const void* index,
                                                   const void* literal) {
  const uint size = __poclstatic_host_sub_group_size(CALLER, (size_t)index);
  return (__poclstatic_host_group_size(CALLER, (size_t)index, range) + size - 1) / size;
}

OVERLOAD int enqueue_marker(queue_t queue, uint waitCount, const clk_event_t* waits, clk_event_t* event) {
  return __poclstatic_host_enqueue_marker(CALLER, BITS(queue), waitCount, waits, event);
}

OVERLOAD queue_t get_default_queue(void) {
  return __poclstatic_cast_to_queue(__poclstatic_host_default_queue(CALLER));
}

OVERLOAD clk_event_t create_user_event(void) {
  return __poclstatic_cast_to_event(__poclstatic_host_create_user_event(CALLER));
}

OVERLOAD void set_user_event_status(clk_event_t event, int status) {
  __poclstatic_host_set_user_event_status(CALLER, BITS(event), status);
}

OVERLOAD void retain_event(clk_event_t event) { __poclstatic_host_retain_event(CALLER, BITS(event)); }

OVERLOAD void release_event(clk_event_t event) { __poclstatic_host_release_event(CALLER, BITS(event)); }

OVERLOAD bool is_valid_event(clk_event_t event) {
  return __poclstatic_host_is_valid_event(CALLER, BITS(event));
}

OVERLOAD void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, __global void* value) {
  if (name == CLK_PROFILING_COMMAND_EXEC_TIME) __poclstatic_host_capture_profile(CALLER, BITS(event), value);
}

HELPER ndrange_t makeRange(uint dimensions, const size_t* offset, const size_t* size,
                           const size_t* localSize) {
  ndrange_t range = {dimensions};
  for (uint axis = 0; axis < dimensions; ++axis) {
    range.globalWorkOffset[axis] = offset[axis];
    range.globalWorkSize[axis] = size[axis];
    range.localWorkSize[axis] = localSize[axis];
  }
  return range;
}

OVERLOAD ndrange_t ndrange_1D(size_t offset, size_t size, size_t localSize) {
  return makeRange(1, &offset, &size, &localSize);
}
OVERLOAD ndrange_t ndrange_1D(size_t size, size_t localSize) { return ndrange_1D(0, size, localSize); }
OVERLOAD ndrange_t ndrange_1D(size_t size) { return ndrange_1D(0, size, 0); }

#define RANGES(n, Sizes)                                                         \
  OVERLOAD ndrange_t ndrange_##n##D(Sizes offset, Sizes size, Sizes localSize) { \
    return makeRange(n, offset, size, localSize);                                \
  }                                                                              \
  OVERLOAD ndrange_t ndrange_##n##D(Sizes size, Sizes localSize) {               \
    return makeRange(n, (size_t[n]){0}, size, localSize);                        \
  }                                                                              \
  OVERLOAD ndrange_t ndrange_##n##D(Sizes size) { return makeRange(n, (size_t[n]){0}, size, (size_t[n]){0}); }
RANGES(2, const __private size_t*)
RANGES(3, const __private size_t*)
RANGES(2, const __generic size_t*)
RANGES(3, const __generic size_t*)
