#pragma once

#include "targets/common_properties.hpp"
#include "targets/cuda/driver.hpp"

namespace poclstatic::cuda {

Offers offers();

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
