// The targets that were built in.
#include "runtime/device.hpp"
#include "targets/cpu/cpu_device.hpp"
#ifdef POCLSTATIC_CUDA
#include "targets/cuda/cuda_device.hpp"
#endif

namespace poclstatic {

Ref<Device> makeHostDevice() { return cpu::makeDevice(); }

std::vector<Ref<Device>> discoverAccelerators([[maybe_unused]] Device& host) {
#ifdef POCLSTATIC_CUDA
  return cuda::discoverDevices(host);
#else
  return {};
#endif
}

}  // namespace poclstatic
