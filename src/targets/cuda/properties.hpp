#pragma once

#include "runtime/device.hpp"
#include "targets/cuda/driver.hpp"

namespace poclstatic::cuda {

inline constexpr size_t maxBlockDepth = 64;
/// A block has this much shared memory without asking for more.
inline constexpr size_t localMemorySize = size_t{48} << 10;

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
