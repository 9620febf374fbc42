/* Lets CL_TARGET_OPENCL_VERSION be 310, and makes that the default. */
#ifndef POCLSTATIC_CL_VERSION_H
#define POCLSTATIC_CL_VERSION_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 310
#endif

#if CL_TARGET_OPENCL_VERSION == 310
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/khronos_cl_version.h>
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 310
#define CL_VERSION_3_1 1
#else
#include <CL/khronos_cl_version.h>
#endif

#endif
