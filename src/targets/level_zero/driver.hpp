#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "targets/level_zero/loader.hpp"

namespace poclstatic::level_zero {

/// One of the loader's drivers, with the context and the host memory that its GPUs share. Thread-safe.
class Driver {
 public:
  Driver(const Loader& loader, ze_driver_handle_t handle);
  ~Driver();

  /// Made at first use.
  ze_context_handle_t context();
  /// Host memory that the GPUs can reach. They can reach no other.
  std::shared_ptr<std::byte> allocateHost(size_t size, size_t alignment);
  bool holds(uint64_t address) const;

  const Loader& api;
  ze_api_version_t apiVersion = ZE_API_VERSION_1_0;
  uint32_t version = 0;
  bool hasNonUniformGroups = false;

 private:
  ze_driver_handle_t handle_;
  mutable std::mutex mutex_;
  ze_context_handle_t context_ = nullptr;
  std::map<uint64_t, uint64_t> startsByEnd_;
};

}  // namespace poclstatic::level_zero
