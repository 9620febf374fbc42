#pragma once

#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

#include "support/opencl.hpp"

namespace test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr int manyEvents = 50'000;
#else
inline constexpr int manyEvents = 1'000'000;
#endif

inline constexpr const char* addSource =
    "kernel void add(global int* v, int n) { v[get_global_id(0)] += n; }";
/// Waits for the host, so it can never run inside an enqueue.
inline constexpr const char* spinSource =
    "kernel void spin(volatile global int* flag) { while (atomic_or(flag, 0) == 0) {} atomic_inc(flag); }";

inline std::vector<int> ascending(size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// For what another thread will make true. The limit only turns a hang into a failure.
template <typename Condition>
bool eventually(const Condition& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition() && std::chrono::steady_clock::now() < limit)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  return condition();
}

struct ApiFixture : Fixture {
  Queue queueWith(cl_command_queue_properties flags) const {
    return create(clCreateCommandQueue, context, device, flags);
  }
  Event userEvent() const { return create(clCreateUserEvent, context); }
  Memory plainBuffer(size_t size, cl_mem_flags flags = 0) const {
    return create(clCreateBuffer, context, flags, size, nullptr);
  }

  static Memory part(cl_mem parent, size_t origin, size_t size, cl_mem_flags flags = 0) {
    const cl_buffer_region region{origin, size};
    return create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  static Event marker(cl_command_queue on, const std::vector<cl_event>& waits = {}) {
    Event event;
    check(clEnqueueMarkerWithWaitList(on, waits.size(), waits.empty() ? nullptr : waits.data(), event.out()));
    return event;
  }

  /// Sets the buffer's first int.
  static Event store(cl_command_queue on, cl_mem target, int value, const std::vector<cl_event>& waits = {}) {
    Event event;
    check(clEnqueueFillBuffer(on, target, &value, sizeof value, 0, sizeof value, waits.size(),
                              waits.empty() ? nullptr : waits.data(), event.out()));
    return event;
  }

  /// Holds back the fixture's queue until the event is set.
  Event gate() const {
    Event event = userEvent();
    check(clEnqueueBarrierWithWaitList(queue, 1, event.address(), nullptr));
    return event;
  }
};

}  // namespace test
