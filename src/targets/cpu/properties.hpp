#pragma once

#include "runtime/device.hpp"

namespace poclstatic::cpu {

/// What the CPU device says of itself, but for what depends on its number of compute units.
DeviceProperties deviceProperties();
LanguageSupport languageSupport();

}  // namespace poclstatic::cpu
