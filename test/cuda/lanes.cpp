// Independent commands overlap, and dependent ones keep their order across lanes.
#include <algorithm>
#include <array>
#include <random>

#include "gpu.hpp"

using namespace test;

namespace {

struct Lanes : Gpu {
  Queue queueWith(cl_command_queue_properties flags) const {
    return create(clCreateCommandQueue, context, device, flags);
  }

  template <typename... Arguments>
  Event task(cl_command_queue on, const char* name, const std::vector<cl_event>& waits,
             const Arguments&... arguments) const {
    const Kernel made = kernel(kernels, name);
    setArguments(made, arguments...);
    Event done;
    check(clEnqueueTask(on, made, waits.size(), waits.empty() ? nullptr : waits.data(), done.out()));
    return done;
  }

  /// `await` gives up after some seconds, and `append` is slow enough to be overtaken. Quick code would
  /// be replaced at some later launch, which would wait for the running ones.
  Program kernels = build(R"(
    kernel void await(volatile global int* flag, global int* seen, int polls) {
      while (--polls > 0 && atomic_or(flag, 0) == 0) {}
      *seen = *flag;
    }
    kernel void raise(global int* flag) { atomic_inc(flag); }
    kernel void append(volatile global uint* to, volatile global uint* from, int delay) {
      while (delay-- > 0) atomic_or(from, 0);
      *to = *to * 3 + *from + 1;
    })",
                          "-poclstatic-tier=tuned");
};

}  // namespace

TEST_CASE_METHOD(Lanes, "a kernel and transfers finish while another queue's kernel runs") {
  const auto flag = zeros<int>(1);
  const auto seen = zeros<int>(1);
  const Queue other = queueWith(0);
  // Loading code waits for the whole device.
  task(queue, "raise", {}, seen);
  task(queue, "await", {}, flag, seen, 1);
  check(clFinish(queue));

  task(other, "await", {}, flag, seen, 20'000'000);
  CHECK((read(buffer(counting(1 << 20))) == counting(1 << 20)));
  task(queue, "raise", {}, flag);
  check(clFinish(other));
  CHECK(read(seen)[0] == 1);
}

TEST_CASE_METHOD(Lanes,
                 "a random graph over many queues computes what its order says, and is timed in that order") {
  constexpr size_t cellCount = 9;
  std::vector<Queue> queues;
  std::vector<Buffer<cl_uint>> cells;
  for (size_t index = 0; index < cellCount; ++index) {
    queues.push_back(
        queueWith(CL_QUEUE_PROFILING_ENABLE | (index % 2 * CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)));
    cells.push_back(zeros<cl_uint>(1));
  }
  std::array<cl_uint, cellCount> expected{};
  std::array<cl_event, cellCount> lastUse{};
  std::vector<Event> events;
  std::vector<std::pair<cl_event, cl_event>> edges;
  std::mt19937 random(1);
  while (events.size() < 2000) {
    const size_t to = random() % cellCount;
    const size_t from = random() % cellCount;
    std::vector<cl_event> waits{lastUse[to], lastUse[from]};
    std::erase(waits, nullptr);
    const int delay = static_cast<int>(random() % 100);
    events.push_back(task(queues[random() % cellCount], "append", waits, cells[to], cells[from], delay));
    expected[to] = expected[to] * 3 + expected[from] + 1;
    lastUse[to] = lastUse[from] = events.back();
    for (cl_event earlier : waits) edges.emplace_back(earlier, events.back());
  }
  check(clWaitForEvents(cellCount, lastUse.data()));
  for (size_t index = 0; index < cellCount; ++index) CHECK(read(cells[index])[0] == expected[index]);
  const auto time = [](cl_event event, cl_profiling_info name) {
    return info<cl_ulong>(clGetEventProfilingInfo, event, name);
  };
  CHECK(std::ranges::count_if(edges, [&](const auto& edge) {
          return time(edge.first, CL_PROFILING_COMMAND_END) > time(edge.second, CL_PROFILING_COMMAND_START);
        }) == 0);
}

TEST_CASE_METHOD(Lanes, "every queue sees a write that has returned, and its source may change at once") {
  const Queue other = queueWith(0);
  const Kernel increment = kernel(incrementSource);
  for (const size_t count : {size_t{1}, size_t{200'000}}) {
    const auto values = zeros<int>(count);
    for (int round = 0; round < 50; ++round) {
      std::vector<int> sent = counting(count, round);
      check(clEnqueueWriteBuffer(other, values, CL_TRUE, 0, count * sizeof(int), sent.data(), 0, nullptr,
                                 nullptr));
      sent.back() = -1;
      setArguments(increment, values);
      enqueue(increment, {{count}});
      REQUIRE((read(values) == counting(count, round + 1)));
    }
  }
}
