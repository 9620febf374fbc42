// What kernels' own entry points share with recorded launches.
#pragma once

#include "api/enqueue.hpp"
#include "runtime/kernel.hpp"

namespace poclstatic {

/// As clSetKernelArg, clSetKernelArgSVMPointer and clSetKernelExecInfo.
void setArgument(const Context& context, Arguments& arguments, cl_uint index, size_t size, const void* value);
void setPointerArgument(Arguments& arguments, cl_uint index, const void* pointer);
void checkExecInfo(const Context& context, cl_kernel_exec_info name, size_t size, const void* value);

/// The range as the application gives it. No global size makes it empty.
NdRange readRange(cl_uint dimensions, const size_t* offset, const size_t* globalSize,
                  const size_t* localSize);
/// Checks the range against the kernel, and gives it the local size that the kernel requires, if any.
NdRange fitRange(NdRange range, const Kernel::Instance& kernel);
/// A marker if the range is empty. The range has been fitted.
Operation launchOperation(const Queue& queue, const Kernel::Instance& kernel, const Arguments& arguments,
                          const NdRange& range);

}  // namespace poclstatic
