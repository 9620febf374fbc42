// The targets that were built in.
#include "runtime/device.hpp"
#include "targets/cpu/cpu_device.hpp"

namespace poclstatic {

std::vector<Ref<Device>> discoverDevices() { return {cpu::makeDevice()}; }

}  // namespace poclstatic
