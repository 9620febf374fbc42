#include "runtime/platform.hpp"

#include "runtime/process.hpp"

namespace poclstatic {

Platform::Platform() : host_(makeHostDevice()) { publish(host_, Device::kind); }

const std::vector<Ref<Device>>& Platform::devices() const {
  const std::vector<Ref<Device>>* winner = devices_.load(std::memory_order_acquire);
  if (winner != nullptr) return *winner;

  const std::vector<Ref<Device>> accelerators = discoverAccelerators(*host_);
  auto fresh = std::make_unique<std::vector<Ref<Device>>>(accelerators);
  fresh->insert(fresh->begin(), host_);
  for (const Ref<Device>& device : accelerators) publish(device, Device::kind);
  if (devices_.compare_exchange_strong(winner, fresh.get())) return *fresh.release();
  for (const Ref<Device>& device : accelerators) releaseHandle(device->expose(), Device::kind);
  return *winner;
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
  releaseHandle(fresh->host_->expose(), Device::kind);
  releaseHandle(fresh->expose(), kind);
  return *winner;
}

}  // namespace poclstatic
