/* Stands in for a system's libOpenCL.so.1 that has a GPU. The library that it is linked with does the work.
 */
#define _GNU_SOURCE
#include <CL/cl.h>
#include <dlfcn.h>

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  __typeof__(&clGetDeviceIDs) next = (__typeof__(&clGetDeviceIDs))dlsym(RTLD_NEXT, "clGetDeviceIDs");
  return type == CL_DEVICE_TYPE_GPU ? next(platform, CL_DEVICE_TYPE_CPU, capacity, devices, count)
                                    : CL_DEVICE_NOT_FOUND;
}
