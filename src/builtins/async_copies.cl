// What asynchronous copies expand to. One work-item copies at once, and waiting is a barrier.
#include "builtins/library.h"

static __attribute__((noinline)) void copyBytes(void* to, const void* from, size_t size) {
  __builtin_memcpy(to, from, size);
}

void __poclstatic_group_copy(void* to, const void* from, size_t size) {
  if (isFirstOfGroup()) copyBytes(to, from, size);
}

#define STRIDED_COPY(size)                                                                       \
  static __attribute__((noinline)) void copy##size(char* to, const char* from, size_t count,     \
                                                   size_t toStride, size_t fromStride) {         \
    for (size_t i = 0; i < count; ++i) {                                                         \
      __builtin_memcpy(to + i * toStride * size, from + i * fromStride * size, size);            \
    }                                                                                            \
  }                                                                                              \
  void __poclstatic_group_copy_##size(char* to, const char* from, size_t count, size_t toStride, \
                                      size_t fromStride) {                                       \
    if (isFirstOfGroup()) copy##size(to, from, count, toStride, fromStride);                     \
  }
STRIDED_COPY(1)
STRIDED_COPY(2)
STRIDED_COPY(4)
STRIDED_COPY(8)
STRIDED_COPY(16)
STRIDED_COPY(32)
STRIDED_COPY(64)
STRIDED_COPY(128)

OVERLOAD void wait_group_events(int count, __private event_t* events) { __poclstatic_barrier(); }
OVERLOAD void wait_group_events(int count, __generic event_t* events) { __poclstatic_barrier(); }
