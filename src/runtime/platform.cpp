#include "runtime/platform.hpp"

#include "runtime/process.hpp"

namespace poclstatic {

Platform::Platform() : devices_(discoverDevices()) {
  for (const Ref<Device>& device : devices_) publish(device, Device::kind);
}

Platform& Platform::instance() {
  // First calls race instead of waiting for each other, so a fork cannot leave this half done.
  static constinit std::atomic<Platform*> shared{nullptr};
  Platform* winner = shared.load(std::memory_order_acquire);
  if (winner != nullptr) return *winner;

  settleInProcess();
  const Ref<Platform> fresh(new Platform());
  publish(fresh, kind);
  if (shared.compare_exchange_strong(winner, fresh.get())) return *fresh;
  for (const Ref<Device>& device : fresh->devices_) releaseHandle(device->expose(), Device::kind);
  releaseHandle(fresh->expose(), kind);
  return *winner;
}

}  // namespace poclstatic
