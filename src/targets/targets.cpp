// The targets that were built in.
#include "runtime/device.hpp"
#include "targets/cpu/cpu_device.hpp"
#ifdef POCLSTATIC_CUDA
#include "targets/cuda/cuda_device.hpp"
#endif
#ifdef POCLSTATIC_LEVEL_ZERO
#include "targets/level_zero/level_zero_device.hpp"
#endif

namespace poclstatic {

Ref<Device> makeHostDevice() { return cpu::makeDevice(); }

std::vector<Ref<Device>> discoverAccelerators([[maybe_unused]] Device& host) {
  std::vector<Ref<Device>> devices;
#ifdef POCLSTATIC_CUDA
  devices = cuda::discoverDevices(host);
#endif
#ifdef POCLSTATIC_LEVEL_ZERO
  for (Ref<Device>& device : level_zero::discoverDevices(host)) devices.push_back(std::move(device));
#endif
  return devices;
}

}  // namespace poclstatic
