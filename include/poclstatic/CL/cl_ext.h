/* Khronos's cl_ext.h, plus the newer extensions and revisions that poclstatic implements. */
#ifndef POCLSTATIC_CL_EXT_H
#define POCLSTATIC_CL_EXT_H

#include <CL/khronos_cl_ext.h>

/* Command buffers at revision 0.9.8, and their mutable dispatch at 0.9.5. */
#if defined(cl_khr_command_buffer) && !defined(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR)
#undef CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION
#define CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION CL_MAKE_VERSION(0, 9, 8)
#undef CL_KHR_COMMAND_BUFFER_MUTABLE_DISPATCH_EXTENSION_VERSION
#define CL_KHR_COMMAND_BUFFER_MUTABLE_DISPATCH_EXTENSION_VERSION CL_MAKE_VERSION(0, 9, 5)
#undef CL_COMMAND_BUFFER_CAPABILITY_OUT_OF_ORDER_KHR
#undef CL_COMMAND_BUFFER_STATE_PENDING_KHR
#define CL_COMMAND_BUFFER_STATE_FINALIZED_KHR 2
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#endif

#ifndef cl_khr_spirv_queries
#define cl_khr_spirv_queries 1
#define CL_KHR_SPIRV_QUERIES_EXTENSION_NAME "cl_khr_spirv_queries"
#define CL_KHR_SPIRV_QUERIES_EXTENSION_VERSION CL_MAKE_VERSION(1, 0, 0)
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR 0x12B9
#define CL_DEVICE_SPIRV_EXTENSIONS_KHR 0x12BA
#define CL_DEVICE_SPIRV_CAPABILITIES_KHR 0x12BB
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifndef cl_ext_buffer_device_address
#define cl_ext_buffer_device_address 1
#define CL_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME "cl_ext_buffer_device_address"
#define CL_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_VERSION CL_MAKE_VERSION(1, 0, 2)
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002

typedef cl_ulong cl_mem_device_address_ext;
typedef cl_int CL_API_CALL clSetKernelArgDevicePointerEXT_t(cl_kernel kernel, cl_uint arg_index,
                                                            cl_mem_device_address_ext arg_value);
typedef clSetKernelArgDevicePointerEXT_t* clSetKernelArgDevicePointerEXT_fn;

#ifndef CL_NO_NON_ICD_DISPATCH_EXTENSION_PROTOTYPES
extern CL_API_ENTRY clSetKernelArgDevicePointerEXT_t clSetKernelArgDevicePointerEXT;
#endif
#endif

#ifndef cl_pocl_content_size
#define cl_pocl_content_size 1
#define CL_POCL_CONTENT_SIZE_EXTENSION_NAME "cl_pocl_content_size"
#define CL_POCL_CONTENT_SIZE_EXTENSION_VERSION CL_MAKE_VERSION(1, 0, 0)

typedef cl_int CL_API_CALL clSetContentSizeBufferPoCL_t(cl_mem buffer, cl_mem content_size_buffer);
typedef clSetContentSizeBufferPoCL_t* clSetContentSizeBufferPoCL_fn;

#ifndef CL_NO_NON_ICD_DISPATCH_EXTENSION_PROTOTYPES
extern CL_API_ENTRY clSetContentSizeBufferPoCL_t clSetContentSizeBufferPoCL;
#endif
#endif

#ifdef __cplusplus
}
#endif

#endif
