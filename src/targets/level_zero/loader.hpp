// Level Zero's loader, which is opened at run time so that the same binary works without it.
#pragma once

#include <CL/cl.h>
#include <ze_api.h>

#include <vector>

#include "runtime/floating_point.hpp"

namespace poclstatic::level_zero {

// All are in version 1.2 of the specification.
// clang-format off
#define POCLSTATIC_LEVEL_ZERO_FUNCTIONS(F) \
  F(zeCommandListAppendBarrier) F(zeCommandListAppendLaunchKernel) F(zeCommandListAppendMemoryCopy) \
  F(zeCommandListAppendMemoryCopyRegion) F(zeCommandListAppendMemoryFill) \
  F(zeCommandListAppendWriteGlobalTimestamp) F(zeCommandListCreateImmediate) F(zeCommandListDestroy) \
  F(zeCommandListReset) F(zeContextCreate) F(zeContextDestroy) F(zeDeviceGet) F(zeDeviceGetCacheProperties) \
  F(zeDeviceGetCommandQueueGroupProperties) F(zeDeviceGetComputeProperties) F(zeDeviceGetGlobalTimestamps) \
  F(zeDeviceGetMemoryProperties) F(zeDeviceGetModuleProperties) F(zeDeviceGetProperties) F(zeDriverGet) \
  F(zeDriverGetApiVersion) F(zeDriverGetExtensionProperties) F(zeDriverGetProperties) F(zeEventCreate) \
  F(zeEventHostReset) F(zeEventHostSynchronize) F(zeEventPoolCreate) \
  F(zeEventQueryStatus) F(zeInit) F(zeKernelCreate) F(zeKernelDestroy) F(zeKernelGetProperties) \
  F(zeKernelSetArgumentValue) F(zeKernelSetGroupSize) F(zeKernelSetIndirectAccess) F(zeMemAllocDevice) \
  F(zeMemAllocHost) F(zeMemFree) F(zeModuleBuildLogDestroy) F(zeModuleBuildLogGetString) F(zeModuleCreate) \
  F(zeModuleDestroy) F(zeModuleGetNativeBinary)
// clang-format on

/// Lives for one call, and shields the driver from the host's floating-point mode.
class Call {
 public:
  Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// Lets the calls in progress end, and refuses all later ones. The loader takes itself apart at the very
  /// end of the process, whoever is inside it.
  static void endAll();
  /// Nor may a forked child make any: it shares the parent's connection to the GPU, and so its objects.
  static bool isAllowed();

 private:
  DefaultFloatingPointMode mode_;
};

template <class Signature>
struct Function;

template <class... Parameters>
struct Function<ze_result_t(Parameters...)> {
  ze_result_t operator()(Parameters... arguments) const {
    const Call call;
    return Call::isAllowed() ? pointer(arguments...) : ZE_RESULT_ERROR_UNINITIALIZED;
  }

  ze_result_t (*pointer)(Parameters...);
};

struct Loader {
#define POCLSTATIC_DECLARE(name) Function<decltype(::name)> name;  // NOLINT(bugprone-macro-parentheses)
  POCLSTATIC_LEVEL_ZERO_FUNCTIONS(POCLSTATIC_DECLARE)
#undef POCLSTATIC_DECLARE

  /// Null if there is no loader, or it finds no driver for a GPU.
  static const Loader* open();
};

/// Throws Error with a message. Lack of memory has a code of its own.
void check(ze_result_t result, const char* doing, cl_int outOfMemory = CL_OUT_OF_RESOURCES);

/// One of the API's structures, which is empty but for its type.
template <class Structure>
Structure blank(ze_structure_type_t type) {
  Structure structure{};  // NOLINT(bugprone-invalid-enum-default-initialization)
  structure.stype = type;
  return structure;
}

/// The answer to a query that takes a count and then an array, given the arguments before those.
template <class Element, class Query, class... Handles>
std::vector<Element> listOf(const Element& empty, Query query, Handles... handles) {
  uint32_t count = 0;
  check(query(handles..., &count, nullptr), "describing the GPUs");
  std::vector<Element> list(count, empty);
  if (count != 0) check(query(handles..., &count, list.data()), "describing the GPUs");
  list.resize(count);
  return list;
}

}  // namespace poclstatic::level_zero
