// Takes the place of this directory in a build without the compiler, which could run nothing on these GPUs.
#include "targets/level_zero/level_zero_device.hpp"

namespace poclstatic::level_zero {

std::vector<Ref<Device>> discoverDevices(Device& /*host*/) { return {}; }

}  // namespace poclstatic::level_zero
