#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "api/entry.hpp"
#include "runtime/platform.hpp"

using namespace poclstatic;

void* clGetExtensionFunctionAddress(const char* name) {
  struct Entry {
    std::string_view name;
    void* address;
  };
#define ENTRY(function) \
  Entry { #function, reinterpret_cast<void*>(&(function)) }
  const std::initializer_list<Entry> entries{
      ENTRY(clCommandBarrierWithWaitListKHR),
      ENTRY(clCommandCopyBufferKHR),
      ENTRY(clCommandCopyBufferRectKHR),
      ENTRY(clCommandCopyBufferToImageKHR),
      ENTRY(clCommandCopyImageKHR),
      ENTRY(clCommandCopyImageToBufferKHR),
      ENTRY(clCommandFillBufferKHR),
      ENTRY(clCommandFillImageKHR),
      ENTRY(clCommandNDRangeKernelKHR),
      ENTRY(clCommandSVMMemFillKHR),
      ENTRY(clCommandSVMMemcpyKHR),
      ENTRY(clCreateCommandBufferKHR),
      ENTRY(clCreateCommandQueueWithPropertiesKHR),
      ENTRY(clCreateProgramWithILKHR),
      ENTRY(clDeviceMemAllocINTEL),
      ENTRY(clEnqueueCommandBufferKHR),
      ENTRY(clEnqueueMemAdviseINTEL),
      ENTRY(clEnqueueMemFillINTEL),
      ENTRY(clEnqueueMemcpyINTEL),
      ENTRY(clEnqueueMemsetINTEL),
      ENTRY(clEnqueueMigrateMemINTEL),
      ENTRY(clFinalizeCommandBufferKHR),
      ENTRY(clGetCommandBufferInfoKHR),
      ENTRY(clGetKernelSubGroupInfoKHR),
      ENTRY(clGetKernelSuggestedLocalWorkSizeKHR),
      ENTRY(clGetMemAllocInfoINTEL),
      ENTRY(clGetMutableCommandInfoKHR),
      ENTRY(clHostMemAllocINTEL),
      ENTRY(clMemBlockingFreeINTEL),
      ENTRY(clMemFreeINTEL),
      ENTRY(clReleaseCommandBufferKHR),
      ENTRY(clRetainCommandBufferKHR),
      ENTRY(clSetContentSizeBufferPoCL),
      ENTRY(clSetKernelArgDevicePointerEXT),
      ENTRY(clSetKernelArgMemPointerINTEL),
      ENTRY(clSharedMemAllocINTEL),
      ENTRY(clUpdateMutableCommandsKHR),
  };
#undef ENTRY
  if (name == nullptr) return nullptr;
  const auto* entry = std::ranges::find(entries, name, &Entry::name);
  return entry != entries.end() ? entry->address : nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return Object::find(platform, Platform::kind) != nullptr ? clGetExtensionFunctionAddress(name) : nullptr;
}
