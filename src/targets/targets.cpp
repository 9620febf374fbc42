// The targets that were built in.
#include "runtime/device.hpp"
#include "targets/cpu/cpu_device.hpp"

namespace poclstatic {

Ref<Device> makeHostDevice() { return cpu::makeDevice(); }

std::vector<Ref<Device>> discoverAccelerators(Device& /*host*/) { return {}; }

}  // namespace poclstatic
