#include "targets/level_zero/command_list.hpp"

#include <algorithm>

#include "runtime/sync.hpp"

namespace poclstatic::level_zero {
namespace {

constexpr uint32_t eventsPerPool = 256;

/// From one reading of the device's timer to a later one, across a wrap.
uint64_t nanosecondsBetween(const ze_device_properties_t& device, uint64_t earlier, uint64_t later) {
  const uint64_t ticks =
      (later - earlier) & (UINT64_MAX >> (64 - std::clamp(device.timestampValidBits, 1U, 64U)));
  constexpr uint64_t second = 1'000'000'000;
  return ticks / device.timerResolution * second +
         ticks % device.timerResolution * second / device.timerResolution;
}

}  // namespace

class CommandList::Fence final : public gpu::Fence {
 public:
  explicit Fence(CommandList& list) : signal(list.takeSignal()), list_(list) {}
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence() override {
    const std::scoped_lock lock(list_.progress_);
    list_.spares_.push_back(signal);
  }

  bool passed() override {
    const ze_result_t result = list_.api_.zeEventQueryStatus(signal.event);
    if (result != ZE_RESULT_NOT_READY) conclude(result);
    return result != ZE_RESULT_NOT_READY;
  }

  /// In short turns, so that an exit need not wait for the device.
  void wait() {
    constexpr uint64_t nanoseconds = 20'000'000;
    ze_result_t result = ZE_RESULT_NOT_READY;
    while (result == ZE_RESULT_NOT_READY)
      result = list_.api_.zeEventHostSynchronize(signal.event, nanoseconds);
    conclude(result);
  }

  uint64_t time() override {
    // The driver's host clock need not be ours. Ours is read first, so that times err on the early side,
    // where the submission bounds them.
    const uint64_t now = nowNanoseconds();
    uint64_t host = 0;
    uint64_t device = 0;
    list_.observe(list_.api_.zeDeviceGetGlobalTimestamps(list_.hardware_.device, &host, &device),
                  "reading the clock");
    return now - std::min(now, nanosecondsBetween(list_.hardware_.general, *signal.timestamp, device));
  }

  uint64_t since(gpu::Fence& earlier) override {
    return nanosecondsBetween(list_.hardware_.general, *static_cast<Fence&>(earlier).signal.timestamp,
                              *signal.timestamp);
  }

  Signal signal;

 private:
  void conclude(ze_result_t result) {
    list_.observe(result, "running");
    list_.reach(signal.position);
  }

  CommandList& list_;
};

CommandList::CommandList(const Hardware& hardware)
    : hardware_(hardware),
      api_(hardware.driver->api),
      keepsOrder_(hardware.driver->apiVersion >= ZE_API_VERSION_1_7) {
  auto queue = blank<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  queue.ordinal = hardware.queueGroup.value_or(0);
  queue.flags = keepsOrder_ ? ZE_COMMAND_QUEUE_FLAG_IN_ORDER : 0;
  queue.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  check(api_.zeCommandListCreateImmediate(hardware.driver->context(), hardware.device, &queue, &list_),
        "opening the GPU");
  // Allowed but needless, except that the validation layer (1.20) takes a new immediate list to be closed.
  api_.zeCommandListReset(list_);
}

/// Only a list that was never used is destroyed.
CommandList::~CommandList() { api_.zeCommandListDestroy(list_); }

CommandList::Signal CommandList::takeSignal() {
  std::unique_lock lock(progress_);
  if (!spares_.empty() && spares_.front().position <= reached_) {
    const Signal spare = spares_.front();
    check(api_.zeEventHostReset(spare.event), "resetting an event");
    spares_.pop_front();
    return spare;
  }
  lock.unlock();

  if (pools_.empty() || pools_.back().used == eventsPerPool) {
    auto description = blank<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
    description.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
    description.count = eventsPerPool;
    Pool pool{hardware_.driver->allocateHost(eventsPerPool * sizeof(uint64_t), sizeof(uint64_t))};
    ze_device_handle_t device = hardware_.device;
    check(api_.zeEventPoolCreate(hardware_.driver->context(), &description, 1, &device, &pool.handle),
          "creating events");
    pools_.push_back(std::move(pool));
  }
  Pool& pool = pools_.back();
  auto description = blank<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  description.index = pool.used;
  description.signal = description.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  Signal signal{.timestamp = reinterpret_cast<uint64_t*>(pool.timestamps.get()) + pool.used};
  check(api_.zeEventCreate(pool.handle, &description, &signal.event), "creating an event");
  ++pool.used;
  return signal;
}

/// An older driver may overlap the commands between two barriers.
void CommandList::separate() {
  if (lost_.load()) check(ZE_RESULT_ERROR_DEVICE_LOST, "running");
  if (keepsOrder_ || lastBarrier_ == appended_.load()) return;
  observe(api_.zeCommandListAppendBarrier(list_, nullptr, 0, nullptr), "running");
  lastBarrier_ = appended_.load();
}

std::unique_ptr<CommandList::Fence> CommandList::fence(bool timed) {
  const std::scoped_lock lock(appending_);
  if (timed || lost_.load()) separate();
  auto made = std::make_unique<Fence>(*this);
  Signal& signal = made->signal;
  observe(
      timed ? api_.zeCommandListAppendWriteGlobalTimestamp(list_, signal.timestamp, signal.event, 0, nullptr)
            : api_.zeCommandListAppendBarrier(list_, signal.event, 0, nullptr),
      "running");
  signal.position = ++appended_;
  if (!timed) lastBarrier_ = signal.position;
  return made;
}

std::unique_ptr<gpu::Fence> CommandList::mark(bool timed) { return fence(timed); }

void CommandList::finish() {
  std::unique_lock lock(progress_);
  if (reached_ == appended_.load()) return;
  lock.unlock();
  fence(false)->wait();
}

void CommandList::retire(std::function<void()> destroy) {
  std::unique_lock lock(progress_);
  retired_.push_back({appended_.load(), std::move(destroy)});
  lock.unlock();
  reach(0);
}

void CommandList::observe(ze_result_t result, const char* doing) {
  if (result == ZE_RESULT_ERROR_DEVICE_LOST) {
    lost_.store(true);
    reach(UINT64_MAX);
  }
  check(result, doing);
}

void CommandList::reach(uint64_t position) {
  std::unique_lock lock(progress_);
  reached_ = std::max(reached_, position);
  while (!retired_.empty() && retired_.front().position <= reached_) {
    const std::function<void()> destroy = std::move(retired_.front().destroy);
    retired_.pop_front();
    lock.unlock();
    destroy();
    lock.lock();
  }
}

}  // namespace poclstatic::level_zero
