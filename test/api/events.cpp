#include <algorithm>
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "api/common.hpp"

using namespace test;

TEST_CASE_METHOD(ApiFixture, "queue properties are validated and kept") {
  using List = std::vector<cl_queue_properties>;
  const auto codeFor = [&](const List& list) {
    return creationCode(clCreateCommandQueueWithProperties, context, device, list.data());
  };
  CHECK(codeFor({1, 1, 0}) == CL_INVALID_VALUE);
  CHECK(codeFor({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE, 0}) == CL_INVALID_VALUE);
  CHECK(codeFor({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT, 0}) == CL_INVALID_VALUE);
  CHECK(codeFor({CL_QUEUE_SIZE, 64, 0}) == CL_INVALID_VALUE);
  CHECK(codeFor({CL_QUEUE_PRIORITY_KHR, 3, 0}) == CL_INVALID_VALUE);
  CHECK(creationCode(clCreateCommandQueue, context, nullptr, 0) == CL_INVALID_DEVICE);

  const List list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PRIORITY_KHR,
                  CL_QUEUE_PRIORITY_LOW_KHR, 0};
  const Queue made = create(clCreateCommandQueueWithPropertiesKHR, context, device, list.data());
  CHECK(infoList<cl_queue_properties>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES_ARRAY) == list);
  cl_command_queue_properties before = 0;
  check(clSetCommandQueueProperty(made, CL_QUEUE_PROFILING_ENABLE, CL_FALSE, &before));
  CHECK(before == CL_QUEUE_PROFILING_ENABLE);
  CHECK(info<cl_command_queue_properties>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES) == 0);
  CHECK(clGetCommandQueueInfo(made, CL_QUEUE_SIZE, 0, nullptr, nullptr) == CL_INVALID_COMMAND_QUEUE);
}

TEST_CASE_METHOD(ApiFixture, "a device has one default device queue, which takes no host commands", "[cpu]") {
  constexpr cl_queue_properties onDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  const auto make = [&](cl_queue_properties flags) {
    const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, flags, 0};
    return create(clCreateCommandQueueWithProperties, context, device, list.data());
  };
  const auto current = [&] {
    return info<cl_command_queue>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE_DEFAULT);
  };
  const Queue first = make(onDevice | CL_QUEUE_ON_DEVICE_DEFAULT);
  CHECK(make(onDevice | CL_QUEUE_ON_DEVICE_DEFAULT).get() == first.get());
  CHECK(current() == first.get());
  CHECK(clFinish(first) == CL_INVALID_COMMAND_QUEUE);
  CHECK(clSetDefaultDeviceCommandQueue(context, device, queue) == CL_INVALID_COMMAND_QUEUE);
  Queue second = make(onDevice);
  check(clSetDefaultDeviceCommandQueue(context, device, second));
  CHECK(current() == second.get());
  second.reset();
  CHECK(current() == nullptr);
}

TEST_CASE_METHOD(ApiFixture, "an out-of-order queue is ordered by its barriers only") {
  const Queue loose = queueWith(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto value = zeros<int>(1);
  const Event held = userEvent();
  const Event blocked = store(loose, value, 1, {held});
  const Event all = marker(loose);
  const Event overtaking = store(loose, value, 2);
  check(clWaitForEvents(1, overtaking.address()));
  check(clEnqueueBarrier(loose));
  const Event last = store(loose, value, 3);
  CHECK((statusOf(blocked) == CL_QUEUED && statusOf(all) == CL_QUEUED && statusOf(last) == CL_QUEUED));
  check(clSetUserEventStatus(held, CL_COMPLETE));
  check(clFinish(loose));
  CHECK(statusOf(all) == CL_COMPLETE);
  CHECK(read(value) == std::vector{3});
}

TEST_CASE_METHOD(ApiFixture, "the calls of OpenCL 1.0 wait for events too") {
  const Event held = userEvent();
  Event after;
  check(clEnqueueWaitForEvents(queue, 1, held.address()));
  check(clEnqueueMarker(queue, after.out()));
  check(clFlush(queue));
  CHECK(statusOf(after) == CL_QUEUED);
  check(clSetUserEventStatus(held, CL_COMPLETE));
  CHECK(clWaitForEvents(1, after.address()) == CL_SUCCESS);
  CHECK(info<cl_command_type>(clGetEventInfo, after, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_MARKER);
  CHECK(clEnqueueMarker(queue, nullptr) == CL_INVALID_VALUE);
  CHECK(clEnqueueWaitForEvents(queue, 0, nullptr) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(ApiFixture, "events and wait lists are validated") {
  const Event user = userEvent();
  const ApiFixture other;
  const Event foreign = other.userEvent();
  const std::array mixed{user.get(), foreign.get()};
  CHECK(clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr) == CL_INVALID_EVENT_WAIT_LIST);
  CHECK(clEnqueueMarkerWithWaitList(queue, 0, user.address(), nullptr) == CL_INVALID_EVENT_WAIT_LIST);
  CHECK(clEnqueueMarkerWithWaitList(queue, 1, foreign.address(), nullptr) == CL_INVALID_CONTEXT);
  CHECK(clWaitForEvents(2, mixed.data()) == CL_INVALID_CONTEXT);
  CHECK(clWaitForEvents(0, nullptr) == CL_INVALID_VALUE);
  CHECK(clSetUserEventStatus(user, CL_RUNNING) == CL_INVALID_VALUE);
  CHECK(clSetUserEventStatus(marker(queue), CL_COMPLETE) == CL_INVALID_EVENT);
  CHECK(clSetEventCallback(user, CL_COMPLETE, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(statusOf(user) == CL_SUBMITTED);
  check(clSetUserEventStatus(user, CL_COMPLETE));
  CHECK(clSetUserEventStatus(user, CL_COMPLETE) == CL_INVALID_OPERATION);
}

TEST_CASE_METHOD(ApiFixture, "a failed event fails its dependents, and the queue recovers") {
  const bool failsFirst = GENERATE(false, true);
  const auto value = zeros<int>(1);
  const Event cancelled = userEvent();
  if (failsFirst) check(clSetUserEventStatus(cancelled, -42));
  const Event direct = store(queue, value, 1, {cancelled});
  const Event indirect = store(queueWith(0), value, 2, {direct});
  if (!failsFirst) check(clSetUserEventStatus(cancelled, -42));
  CHECK(clWaitForEvents(1, indirect.address()) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(statusOf(direct) < 0);
  int host = 7;
  CHECK(clEnqueueReadBuffer(queue, value, CL_TRUE, 0, 4, &host, 1, direct.address(), nullptr) ==
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(host == 7);
  CHECK(read(value) == std::vector{0});
}

TEST_CASE_METHOD(ApiFixture, "releasing a user event that was never set fails what waits for it") {
  Event held = gate();
  const Event waiting = marker(queue);
  held.reset();
  CHECK(clWaitForEvents(1, waiting.address()) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_CASE_METHOD(ApiFixture, "callbacks come once, in order, even for a released event") {
  struct Log {
    std::vector<cl_int> statuses;
    std::atomic<size_t> size = 0;
  } log;
  const auto note = [](cl_event event, cl_int status, void* data) {
    auto& into = *static_cast<Log*>(data);
    into.statuses.push_back(statusOf(event) <= status ? status : 99);
    ++into.size;
  };
  const Event held = gate();
  Event event = GENERATE(true, false) ? store(queue, plainBuffer(4), 1) : marker(queue);
  for (const cl_int trigger : {CL_COMPLETE, CL_SUBMITTED, CL_RUNNING})
    check(clSetEventCallback(event, trigger, note, &log));
  event.reset();
  check(clSetUserEventStatus(held, CL_COMPLETE));
  REQUIRE(eventually([&] { return log.size == 3; }));
  CHECK(log.statuses == std::vector{CL_SUBMITTED, CL_RUNNING, CL_COMPLETE});
}

TEST_CASE_METHOD(ApiFixture, "a callback may wait for what a later callback does") {
  const Event first = userEvent();
  const Event inner = userEvent();
  const Event done = userEvent();
  std::array events{inner.get(), done.get()};
  const auto waitThenSet = [](cl_event, cl_int, void* data) {
    const auto [awaited, set] = *static_cast<std::array<cl_event, 2>*>(data);
    clSetUserEventStatus(set, clWaitForEvents(1, &awaited));
  };
  const auto set = [](cl_event, cl_int, void* event) {
    clSetUserEventStatus(static_cast<cl_event>(event), CL_COMPLETE);
  };
  check(clSetEventCallback(first, CL_COMPLETE, waitThenSet, &events));
  check(clSetEventCallback(first, CL_COMPLETE, set, inner.get()));
  check(clSetUserEventStatus(first, CL_COMPLETE));
  CHECK(eventually([&] { return statusOf(done) == CL_COMPLETE; }));
}

TEST_CASE_METHOD(ApiFixture, "profiling times are ordered, on the device's clock") {
  const bool deferred = GENERATE(false, true);
  queue = queueWith(CL_QUEUE_PROFILING_ENABLE);
  std::vector<cl_ulong> times(1);
  check(clGetHostTimer(device, times.data()));
  const Event held = deferred ? gate() : userEvent();
  const Event event = store(queue, plainBuffer(4), 1);
  if (deferred)
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr) ==
          CL_PROFILING_INFO_NOT_AVAILABLE);
  check(clSetUserEventStatus(held, CL_COMPLETE));
  check(clFinish(queue));
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    times.push_back(info<cl_ulong>(clGetEventProfilingInfo, event, name));
  }
  check(clGetHostTimer(device, &times.emplace_back()));
  CHECK(std::ranges::is_sorted(times));
  CHECK(clGetEventProfilingInfo(marker(queueWith(0)), CL_PROFILING_COMMAND_END, 0, nullptr, nullptr) ==
        CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_CASE_METHOD(ApiFixture, "a kernel that waits for the host runs without anyone waiting for it", "[cpu]") {
  int flag = 0;
  const Memory shared = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof flag, &flag);
  const Kernel spin = kernel(spinSource);
  const std::atomic_ref host(flag);
  host = 1;
  for (int quick = 0; quick < 20; ++quick) run(spin, {{1}}, shared);
  host = 0;
  const Event running = enqueue(spin, {{1}});
  host = 1;
  CHECK(eventually([&] { return statusOf(running) == CL_COMPLETE; }));
  CHECK(host == 2);
}

TEST_CASE_METHOD(ApiFixture, "as many groups as compute units run at the same time") {
  const Kernel meet = kernel(R"(kernel void meet(volatile global int* arrived) {
    atomic_inc(arrived);
    while (atomic_or(arrived, 0) < get_num_groups(0)) {}
  })");
  const size_t units = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  for (int round = 0; round < 20; ++round) {
    const auto arrived = zeros<int>(1);
    setArguments(meet, arrived);
    const Event event = enqueue(meet, {{units}, {1}});
    if (round % 2 == 0) check(clFinish(queue));
    REQUIRE(eventually([&] { return statusOf(event) == CL_COMPLETE; }));
  }
}

TEST_CASE_METHOD(ApiFixture, "a chain of a million events completes or fails without recursion") {
  const cl_int outcome = GENERATE(CL_COMPLETE, -1);
  const std::array queues{queueWith(0), queueWith(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  const Memory value = plainBuffer(4);
  const Event head = userEvent();
  Event last = marker(queue, {head});
  for (int link = 0; link < manyEvents; ++link) {
    last =
        link % 16 == 0 ? store(queues[link / 16 % 2], value, link, {last}) : marker(queues[link % 2], {last});
    if (link % 4 == 0) marker(queues[1]);
  }
  check(clSetUserEventStatus(head, outcome));
  CHECK(clWaitForEvents(1, last.address()) ==
        (outcome == CL_COMPLETE ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
}

TEST_CASE_METHOD(ApiFixture, "random graphs over many queues run in the order of their edges") {
  constexpr int size = 3000;
  const Kernel stamp = kernel(
      "kernel void k(global int* clock, global int* times, int node) { times[node] = atomic_inc(clock); }");
  const auto clock = zeros<int>(1);
  const auto stamps = zeros<int>(size);
  std::vector<Queue> queues;
  queues.reserve(6);
  for (int index = 0; index < 6; ++index)
    queues.push_back(queueWith(index % 2 == 0 ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  std::mt19937 random(11);
  std::vector<Event> events(size);
  std::vector<std::pair<size_t, size_t>> edges;
  std::array<size_t, 6> latest{};
  const Event start = userEvent();
  for (size_t node = 0; node < size; ++node) {
    const size_t chosen = random() % queues.size();
    if (chosen % 2 == 0 && latest[chosen] != 0) edges.emplace_back(latest[chosen], node);
    latest[chosen] = node;
    std::vector<cl_event> waits{start};
    for (size_t count = node == 0 ? 0 : random() % 4; count != 0; --count) {
      waits.push_back(events[edges.emplace_back(random() % node, node).first]);
    }
    setArguments(stamp, clock, stamps, static_cast<int>(node));
    check(clEnqueueTask(queues[chosen], stamp, waits.size(), waits.data(), events[node].out()));
    if (node == size / 2) check(clSetUserEventStatus(start, CL_COMPLETE));
  }
  for (const Queue& each : queues) check(clFinish(each));
  CHECK(read(clock) == std::vector{size});
  const std::vector<int> times = read(stamps);
  CHECK(std::ranges::all_of(edges, [&](const auto& edge) { return times[edge.first] < times[edge.second]; }));
}
