#pragma once

#include "runtime/device.hpp"

namespace poclstatic::cpu {

/// The device made of the cores that the process may use.
Ref<Device> makeDevice();

}  // namespace poclstatic::cpu
