/* Compiles, as C and as C++, only if the installed headers declare what poclstatic adds to Khronos's. */
#include <CL/cl.h>

const cl_device_info coreQueries[] = {CL_DEVICE_MAX_WORK_GROUP_SIZES, CL_DEVICE_UUID,
                                      CL_DEVICE_SPIRV_CAPABILITIES};
const size_t coreSizes[] = {sizeof(&clGetKernelSuggestedLocalWorkSize),
                            sizeof(cl_device_integer_dot_product_acceleration_properties)};

#include <CL/opencl.h>
#include <poclstatic.h>

const size_t extensionSizes[] = {sizeof(&clSetKernelArgDevicePointerEXT),
                                 sizeof(clSetContentSizeBufferPoCL_fn), sizeof(&clCreateCommandBufferKHR),
                                 sizeof(&clSharedMemAllocINTEL), sizeof(&poclstatic_set)};

#if CL_TARGET_OPENCL_VERSION != 310 || !defined(CL_VERSION_3_1) || !defined(cl_khr_spirv_queries)
#error "OpenCL 3.1 is not the default"
#endif
#if CL_KHR_COMMAND_BUFFER_EXTENSION_VERSION != CL_MAKE_VERSION(0, 9, 8)
#error "command buffers are at another revision"
#endif
