#pragma once

#include "runtime/device.hpp"

namespace poclstatic::cuda {

/// NVIDIA's GPUs, or none without a driver. `host` does their copying on the host.
std::vector<Ref<Device>> discoverDevices(Device& host);

}  // namespace poclstatic::cuda
