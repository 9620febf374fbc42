#pragma once

#include "runtime/device.hpp"
#include "targets/cuda/driver.hpp"

namespace poclstatic::cuda {

/// One GPU, as the driver describes it.
struct Hardware {
  const Driver& driver;
  CUdevice device;

  unsigned attribute(CUdevice_attribute name) const;
  /// Such as 90.
  unsigned capability() const;
  bool isSupported() const;
  DeviceProperties properties() const;
};

}  // namespace poclstatic::cuda
