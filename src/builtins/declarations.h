// The built-ins that Clang does not declare. Every program sees this after opencl-c-base.h.
// A section is compiled only if the program mentions one of the names in its first line.

// Declares: intel_sub_group_shuffle*
#ifdef cl_intel_subgroups
#define __SHUFFLES(T)                                                                   \
  __attribute__((overloadable, convergent)) T intel_sub_group_shuffle(T, uint);         \
  __attribute__((overloadable, convergent)) T intel_sub_group_shuffle_xor(T, uint);     \
  __attribute__((overloadable, convergent)) T intel_sub_group_shuffle_down(T, T, uint); \
  __attribute__((overloadable, convergent)) T intel_sub_group_shuffle_up(T, T, uint);
#define __EACH_WIDTH(T) \
  __SHUFFLES(T) __SHUFFLES(T##2) __SHUFFLES(T##3) __SHUFFLES(T##4) __SHUFFLES(T##8) __SHUFFLES(T##16)
__EACH_WIDTH(int)
__EACH_WIDTH(uint)
__EACH_WIDTH(float)
__SHUFFLES(long)
__SHUFFLES(ulong)
#ifdef cl_khr_fp64
__SHUFFLES(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#undef __EACH_WIDTH
#undef __SHUFFLES
#endif

// Declares: intel_sub_group_block_*
#ifdef cl_intel_subgroups
#define __BLOCKS(n)                                                                                       \
  __attribute__((overloadable, convergent)) uint##n intel_sub_group_block_read##n(const __global uint*);  \
  __attribute__((overloadable, convergent)) void intel_sub_group_block_write##n(__global uint*, uint##n); \
  __IMAGE_BLOCKS(n, __read_only, __write_only)                                                            \
  __READ_WRITE_BLOCKS(n)
#ifdef __IMAGE_SUPPORT__
#define __IMAGE_BLOCKS(n, reads, writes)                                                                  \
  __attribute__((overloadable, convergent)) uint##n intel_sub_group_block_read##n(reads image2d_t, int2); \
  __attribute__((overloadable, convergent)) void intel_sub_group_block_write##n(writes image2d_t, int2,   \
                                                                                uint##n);
#else
#define __IMAGE_BLOCKS(n, reads, writes)
#endif
#ifdef __opencl_c_read_write_images
#define __READ_WRITE_BLOCKS(n) __IMAGE_BLOCKS(n, __read_write, __read_write)
#else
#define __READ_WRITE_BLOCKS(n)
#endif
__BLOCKS()
__BLOCKS(2)
__BLOCKS(4)
__BLOCKS(8)
#undef __READ_WRITE_BLOCKS
#undef __IMAGE_BLOCKS
#undef __BLOCKS
#endif

// Declares: work_group_reduce_* work_group_scan_*
#ifdef __opencl_c_work_group_collective_functions
#define __COLLECTIVES(T, suffix)                                                    \
  __attribute__((overloadable, convergent)) T work_group_reduce##suffix(T);         \
  __attribute__((overloadable, convergent)) T work_group_scan_inclusive##suffix(T); \
  __attribute__((overloadable, convergent)) T work_group_scan_exclusive##suffix(T);
#define __INTEGER(T) \
  __COLLECTIVES(T, _mul) __COLLECTIVES(T, _and) __COLLECTIVES(T, _or) __COLLECTIVES(T, _xor)
__INTEGER(int)
__INTEGER(uint)
__INTEGER(long)
__INTEGER(ulong)
__COLLECTIVES(int, _logical_and)
__COLLECTIVES(int, _logical_or)
__COLLECTIVES(int, _logical_xor)
__COLLECTIVES(float, _mul)
#ifdef cl_khr_fp64
__COLLECTIVES(double, _mul)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__COLLECTIVES(half, _mul)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#undef __INTEGER
#undef __COLLECTIVES
#endif

// Declares: ndrange_2D ndrange_3D
// Clang's own take private arrays only.
#ifdef __opencl_c_device_enqueue
__attribute__((overloadable)) ndrange_t ndrange_2D(const size_t*);
__attribute__((overloadable)) ndrange_t ndrange_2D(const size_t*, const size_t*);
__attribute__((overloadable)) ndrange_t ndrange_2D(const size_t*, const size_t*, const size_t*);
__attribute__((overloadable)) ndrange_t ndrange_3D(const size_t*);
__attribute__((overloadable)) ndrange_t ndrange_3D(const size_t*, const size_t*);
__attribute__((overloadable)) ndrange_t ndrange_3D(const size_t*, const size_t*, const size_t*);
#endif
