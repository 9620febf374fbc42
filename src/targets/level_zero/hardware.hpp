#pragma once

#include <optional>

#include "targets/common_properties.hpp"
#include "targets/level_zero/codegen/code.hpp"
#include "targets/level_zero/driver.hpp"

namespace poclstatic::level_zero {

/// One device, as its driver describes it.
struct Hardware {
  Hardware(std::shared_ptr<Driver> owner, ze_device_handle_t handle);

  bool isSupported() const;
  size_t maxGroupSize() const { return std::min(compute.maxTotalGroupSize, compute.maxGroupSizeX); }
  unsigned computeUnits() const { return std::max(1U, general.numSlices * general.numSubslicesPerSlice); }
  std::vector<size_t> subGroupSizes() const;
  Dialect dialect() const;
  Offers offers() const;
  DeviceProperties properties() const;

  std::shared_ptr<Driver> driver;
  ze_device_handle_t device;
  // This version of the structure gives the timer's frequency, and not its rounded period.
  ze_device_properties_t general = blank<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
  ze_device_compute_properties_t compute =
      blank<ze_device_compute_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
  ze_device_module_properties_t modules =
      blank<ze_device_module_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
  /// The first that runs kernels and copies, and fills with words.
  std::optional<uint32_t> queueGroup;
};

}  // namespace poclstatic::level_zero
