#pragma once

#include "runtime/device.hpp"

namespace poclstatic::level_zero {

/// Empty without the loader, or if no driver has a suitable GPU.
std::vector<Ref<Device>> discoverDevices(Device& host);

}  // namespace poclstatic::level_zero
