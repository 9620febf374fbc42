// Immediate command lists and events. A list's own thread runs a command as late as it may, when an event
// after it is asked about. Unless the list is in order, it runs those between two barriers backwards.
#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <map>
#include <set>
#include <thread>

#include "driver.hpp"

namespace test_driver {
namespace {

struct List;

struct Event {
  List* list = nullptr;  // whose command signals it
  bool signalled = false;
};

struct Pool {
  uint32_t count;
  std::set<uint32_t> taken{};
};

struct Command {
  Work work;  // empty for a barrier
  Event* signal;
};

struct List {
  bool inOrder = false;
  std::deque<Command> commands{};
  std::set<const Event*> awaited{};
};

struct Device {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<const void*, size_t> uses;
  bool lost = false;
};

Device& device() {
  static auto& one = *new Device;
  return one;
}

void conclude(List& list, const Command& command) {
  for (const void* object : command.work.uses) {
    if (--device().uses[object] == 0) device().uses.erase(object);
  }
  if (command.signal != nullptr) command.signal->signalled = true;
  list.awaited.erase(command.signal);
}

void serve(List& list) {
  std::unique_lock lock(device().mutex);
  for (;;) {
    device().changed.wait(lock, [&] { return !list.awaited.empty() && !device().lost; });
    const auto barrier =
        std::ranges::find_if(list.commands, [](const Command& command) { return !command.work.run; });
    const auto next =
        list.inOrder || barrier == list.commands.begin() ? list.commands.begin() : std::prev(barrier);
    const Command command = std::move(*next);
    list.commands.erase(next);
    lock.unlock();
    if (command.work.run) command.work.run();
    lock.lock();
    if (!device().lost) conclude(list, command);
    if (command.signal != nullptr || device().lost) device().changed.notify_all();
  }
}

ze_result_t append(ze_command_list_handle_t handle, Work work, ze_event_handle_t signal, uint32_t waitCount) {
  const Exclusive exclusive(handle);
  if (waitCount != 0) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  auto& list = *reinterpret_cast<List*>(handle);
  auto* event = reinterpret_cast<Event*>(signal);
  const std::scoped_lock lock(device().mutex);
  if (device().lost) return ZE_RESULT_ERROR_DEVICE_LOST;
  if (event != nullptr) {
    expect(event->list == nullptr, "reset an event before it is signalled again");
    event->list = &list;
    work.uses.push_back(event);
  }
  work.uses.push_back(handle);
  for (const void* object : work.uses) ++device().uses[object];
  list.commands.push_back({std::move(work), event});
  return ZE_RESULT_SUCCESS;
}

ze_result_t createList(ze_context_handle_t /*context*/, ze_device_handle_t /*device*/,
                       const ze_command_queue_desc_t* queue, ze_command_list_handle_t* out) {
  expect(queue->stype == ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, "set stype");
  expect(queue->ordinal == computeGroup && queue->index == 0, "choose a queue that runs kernels");
  auto* list = new List{(queue->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER) != 0};
  expect(!list->inOrder || profile().version >= ZE_API_VERSION_1_7, "not ask for order before version 1.7");
  std::thread(serve, std::ref(*list)).detach();
  *out = reinterpret_cast<ze_command_list_handle_t>(list);
  return ZE_RESULT_SUCCESS;
}

ze_result_t await(ze_event_handle_t handle, uint64_t timeout) {
  const auto& event = *reinterpret_cast<Event*>(handle);
  std::unique_lock lock(device().mutex);
  const auto isOver = [&] { return event.signalled || device().lost; };
  if (!isOver()) {
    expect(event.list != nullptr, "wait only for an event that something signals");
    if (event.list->awaited.insert(&event).second) device().changed.notify_all();
    // Even a query pauses, since polling would take the processor from the kernels.
    const std::chrono::nanoseconds pause(std::clamp<uint64_t>(timeout, 200'000, uint64_t{1} << 60));
    if (!device().changed.wait_for(lock, pause, isOver) || timeout == 0) return ZE_RESULT_NOT_READY;
  }
  return device().lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

/// Offsets of the rows of a region.
std::vector<size_t> rowsOf(const ze_copy_region_t& region, size_t pitch, size_t slicePitch) {
  expect(pitch >= region.width, "give a pitch that holds a row");
  std::vector<size_t> rows;
  for (size_t z = 0; z < std::max(region.depth, 1U); ++z) {
    for (size_t y = 0; y < region.height; ++y)
      rows.push_back(region.originX + (region.originY + y) * pitch +
                     (region.depth != 0 ? (region.originZ + z) * slicePitch : 0));
  }
  return rows;
}

Work copyOf(void* target, std::vector<size_t> targetRows, const void* source, std::vector<size_t> sourceRows,
            size_t width) {
  expect(targetRows.size() == sourceRows.size(), "copy between regions of one size");
  Work work{
      {}, {allocationOf(target, targetRows.back() + width), allocationOf(source, sourceRows.back() + width)}};
  work.run = [=, targetRows = std::move(targetRows), sourceRows = std::move(sourceRows)] {
    for (size_t row = 0; row < targetRows.size(); ++row) {
      char* to = static_cast<char*>(target) + targetRows[row];
      const char* from = static_cast<const char*>(source) + sourceRows[row];
      expect(to + width <= from || from + width <= to, "not copy between overlapping regions");
      std::memcpy(to, from, width);
    }
  };
  return work;
}

Work fillOf(void* target, const void* pattern, size_t patternSize, size_t size) {
  expect(patternSize <= 4 && size % patternSize == 0,
         "fill with whole patterns of at most maxMemoryFillPatternSize");
  return {[=] {
            for (size_t at = 0; at < size; at += patternSize)
              std::memcpy(static_cast<char*>(target) + at, pattern, patternSize);
          },
          {allocationOf(target, size)}};
}

void loseDevice() {
  const std::scoped_lock lock(device().mutex);
  device().lost = true;
  device().uses.clear();
}

}  // namespace

bool isInUse(const void* object) {
  const std::scoped_lock lock(device().mutex);
  return device().uses.contains(object);
}

}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(CommandList, command_list) {
  table.pfnCreateImmediate = createList;
  table.pfnReset = table.pfnDestroy = [](ze_command_list_handle_t list) {
    expect(!isInUse(list), "not reset or destroy a list that the device is running");
    return ZE_RESULT_SUCCESS;
  };
  table.pfnAppendBarrier = [](auto list, auto signal, auto waits, auto) {
    return append(list, {}, signal, waits);
  };
  table.pfnAppendWriteGlobalTimestamp = [](auto list, uint64_t* target, auto signal, auto waits, auto) {
    return append(list, {[target] { *target = readTimer(); }, {allocationOf(target, sizeof *target)}}, signal,
                  waits);
  };
  table.pfnAppendMemoryCopy = [](auto list, void* target, const void* source, size_t size, auto signal,
                                 auto waits, auto) {
    return append(list, copyOf(target, {0}, source, {0}, size), signal, waits);
  };
  table.pfnAppendMemoryCopyRegion = [](auto list, void* target, auto to, auto toPitch, auto toSlicePitch,
                                       const void* source, auto from, auto fromPitch, auto fromSlicePitch,
                                       auto signal, auto waits, auto) {
    return append(list,
                  copyOf(target, rowsOf(*to, toPitch, toSlicePitch), source,
                         rowsOf(*from, fromPitch, fromSlicePitch), to->width),
                  signal, waits);
  };
  table.pfnAppendMemoryFill = [](auto list, void* target, const void* pattern, size_t patternSize,
                                 size_t size, auto signal, auto waits, auto) {
    return append(list, fillOf(target, pattern, patternSize, size), signal, waits);
  };
  table.pfnAppendLaunchKernel = [](auto list, auto kernel, auto groups, auto signal, auto waits, auto) {
    Work work = launchOf(kernel, *groups);
    if (countDown(control().launchesUntilLoss)) work.run = loseDevice;
    return append(list, std::move(work), signal, waits);
  };
}

TEST_DRIVER_TABLE(EventPool, event_pool) {
  table.pfnCreate = [](auto, const ze_event_pool_desc_t* description, auto, auto,
                       ze_event_pool_handle_t* out) {
    expect(description->stype == ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, "set stype");
    expect((description->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0,
           "let the host see the events that it waits for");
    *out = reinterpret_cast<ze_event_pool_handle_t>(new Pool{description->count});
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Event, event) {
  table.pfnCreate = [](ze_event_pool_handle_t handle, const ze_event_desc_t* description,
                       ze_event_handle_t* out) {
    const Exclusive exclusive(handle);
    auto& pool = *reinterpret_cast<Pool*>(handle);
    expect(description->stype == ZE_STRUCTURE_TYPE_EVENT_DESC, "set stype");
    expect(description->index < pool.count && pool.taken.insert(description->index).second,
           "use a free place in a pool");
    expect((description->signal & ZE_EVENT_SCOPE_FLAG_HOST) != 0, "flush the caches for the host that waits");
    *out = reinterpret_cast<ze_event_handle_t>(new Event);
    ++control().events;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnHostReset = [](ze_event_handle_t event) {
    expect(!isInUse(event), "not reset an event that the device has yet to signal");
    const std::scoped_lock lock(device().mutex);
    *reinterpret_cast<Event*>(event) = {};
    return ZE_RESULT_SUCCESS;
  };
  table.pfnHostSynchronize = await;
  table.pfnQueryStatus = [](ze_event_handle_t event) { return await(event, 0); };
}
