#include "targets/level_zero/driver.hpp"

#include <algorithm>
#include <string_view>

#include "runtime/arithmetic.hpp"

namespace poclstatic::level_zero {

Driver::Driver(const Loader& loader, ze_driver_handle_t handle) : api(loader), handle_(handle) {
  auto properties = blank<ze_driver_properties_t>(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  check(api.zeDriverGetProperties(handle, &properties), "describing the driver");
  check(api.zeDriverGetApiVersion(handle, &apiVersion), "describing the driver");
  version = properties.driverVersion;
  hasNonUniformGroups = std::ranges::any_of(
      listOf(ze_driver_extension_properties_t{}, api.zeDriverGetExtensionProperties, handle),
      [](const auto& extension) { return std::string_view(extension.name) == ZE_SUBGROUPS_EXT_NAME; });
}

Driver::~Driver() {
  if (context_ != nullptr) api.zeContextDestroy(context_);
}

ze_context_handle_t Driver::context() {
  const std::scoped_lock lock(mutex_);
  const auto description = blank<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  if (context_ == nullptr) check(api.zeContextCreate(handle_, &description, &context_), "opening the GPU");
  return context_;
}

std::shared_ptr<std::byte> Driver::allocateHost(size_t size, size_t alignment) {
  const auto description = blank<ze_host_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  void* memory = nullptr;
  check(api.zeMemAllocHost(context(), &description, size, alignment, &memory), "allocating host memory",
        CL_OUT_OF_HOST_MEMORY);
  const uint64_t end = addressOf(memory) + size;
  std::shared_ptr<std::byte> owner(static_cast<std::byte*>(memory), [this, end](std::byte* start) {
    std::unique_lock lock(mutex_);
    startsByEnd_.erase(end);
    lock.unlock();
    api.zeMemFree(context_, start);
  });
  const std::scoped_lock lock(mutex_);
  startsByEnd_.emplace(end, addressOf(memory));
  return owner;
}

bool Driver::holds(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  const auto block = startsByEnd_.upper_bound(address);
  return block != startsByEnd_.end() && block->second <= address;
}

}  // namespace poclstatic::level_zero
