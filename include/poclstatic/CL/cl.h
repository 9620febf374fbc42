/* Khronos's cl.h, plus what OpenCL 3.1 adds where that header lacks it. */
#ifndef POCLSTATIC_CL_H
#define POCLSTATIC_CL_H

#include <CL/khronos_cl.h>

#if defined(CL_VERSION_3_1) && !defined(CL_DEVICE_MAX_WORK_GROUP_SIZES)

#define CL_API_SUFFIX__VERSION_3_1 CL_API_SUFFIX_COMMON

#define CL_UUID_SIZE 16
#define CL_LUID_SIZE 8

/* cl_device_info */
#define CL_DEVICE_MAX_WORK_GROUP_SIZES 0x1005
#define CL_DEVICE_UUID 0x106A
#define CL_DRIVER_UUID 0x106B
#define CL_DEVICE_LUID_VALID 0x106C
#define CL_DEVICE_LUID 0x106D
#define CL_DEVICE_NODE_MASK 0x106E
#define CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES 0x1073
#define CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT 0x1074
#define CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED 0x1075
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS 0x12B9
#define CL_DEVICE_SPIRV_EXTENSIONS 0x12BA
#define CL_DEVICE_SPIRV_CAPABILITIES 0x12BB

typedef cl_bitfield cl_device_integer_dot_product_capabilities;
#define CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED (1 << 0)
#define CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT (1 << 1)

typedef struct _cl_device_integer_dot_product_acceleration_properties {
  cl_bool signed_accelerated;
  cl_bool unsigned_accelerated;
  cl_bool mixed_signedness_accelerated;
  cl_bool accumulating_saturating_signed_accelerated;
  cl_bool accumulating_saturating_unsigned_accelerated;
  cl_bool accumulating_saturating_mixed_signedness_accelerated;
} cl_device_integer_dot_product_acceleration_properties;

#ifdef __cplusplus
extern "C" {
#endif

#ifndef CL_NO_CORE_PROTOTYPES
extern CL_API_ENTRY cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(
    cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim, const size_t* global_work_offset,
    const size_t* global_work_size, size_t* suggested_local_work_size) CL_API_SUFFIX__VERSION_3_1;
#endif

#ifdef __cplusplus
}
#endif

#endif
#endif
