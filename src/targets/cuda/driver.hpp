// NVIDIA's driver, which is opened at run time so that the same binary works without it.
#pragma once

#include <CL/cl.h>
#include <cuda.h>

namespace poclstatic::cuda {

// The header's macros turn these names into those of their current versions.
// clang-format off
#define POCLSTATIC_CUDA_FUNCTIONS(F) \
  F(cuCtxPopCurrent) F(cuCtxPushCurrent) F(cuDeviceGet) F(cuDeviceGetAttribute) F(cuDeviceGetCount) \
  F(cuDeviceGetName) F(cuDeviceGetUuid) F(cuDevicePrimaryCtxRetain) F(cuDeviceTotalMem) \
  F(cuDriverGetVersion) F(cuEventCreate) F(cuEventQuery) F(cuEventRecord) F(cuEventSynchronize) \
  F(cuFuncSetAttribute) F(cuGetErrorString) F(cuGraphDestroy) F(cuGraphExecDestroy) \
  F(cuGraphInstantiateWithFlags) F(cuGraphLaunch) F(cuInit) F(cuLaunchKernel) F(cuLinkAddData) \
  F(cuLinkComplete) F(cuLinkCreate) F(cuLinkDestroy) F(cuMemAllocFromPoolAsync) F(cuMemFreeAsync) \
  F(cuMemHostRegister) F(cuMemHostUnregister) F(cuMemPoolCreate) F(cuMemPoolSetAttribute) \
  F(cuMemcpy3DAsync) F(cuMemcpyDtoDAsync) F(cuMemcpyDtoHAsync) F(cuMemcpyHtoDAsync) F(cuMemsetD32Async) \
  F(cuModuleGetFunction) F(cuModuleLoadData) F(cuModuleUnload) F(cuStreamBeginCapture) F(cuStreamCreate) \
  F(cuStreamEndCapture) F(cuStreamSynchronize) F(cuStreamWaitEvent) F(cuStreamWriteValue32)
// clang-format on

struct Driver {
#define POCLSTATIC_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  POCLSTATIC_CUDA_FUNCTIONS(POCLSTATIC_DECLARE)
#undef POCLSTATIC_DECLARE
  /// By its first name, which every driver has.
  CUresult (*eventElapsedTime)(float* milliseconds, CUevent start, CUevent end);
  int version;

  /// Null if there is no driver, or it is too old or finds no GPU.
  static const Driver* open();

  /// Throws Error with the driver's message. Lack of memory has a code of its own.
  void check(CUresult result, const char* doing, cl_int outOfMemory = CL_OUT_OF_RESOURCES) const;
};

}  // namespace poclstatic::cuda
