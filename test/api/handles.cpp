#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <random>
#include <set>

#include "api/common.hpp"

using namespace test;

namespace {

struct Kind {
  void* live;
  void* stale;
  cl_int invalid;
  std::function<std::array<cl_int, 3>(void*)> misuse;
};

/// The second object is released, to give a stale handle.
template <typename Raw, typename Query>
Kind kindOf(const Handle<Raw>& live, Handle<Raw> doomed, cl_int invalid, cl_int (*retain)(Raw),
            cl_int (*drop)(Raw), Query query) {
  return {live.get(), doomed.get(), invalid, [=](void* handle) {
            const auto raw = static_cast<Raw>(handle);
            return std::array{retain(raw), drop(raw), query(raw, 0, 0, nullptr, nullptr)};
          }};
}

}  // namespace

TEST_CASE_METHOD(ApiFixture, "stale, mistyped and made-up handles get their error code") {
  const Memory memory = plainBuffer(4);
  const Event event = userEvent();
  const auto newSampler = [&] { return create(clCreateSamplerWithProperties, context, nullptr); };
  const Sampler sampler = newSampler();
  const Program built = build(addSource);
  const Kernel add = kernel(built, "add");
  const std::vector<Kind> kinds{
      kindOf(context, Fixture().context, CL_INVALID_CONTEXT, clRetainContext, clReleaseContext,
             clGetContextInfo),
      kindOf(queue, queueWith(0), CL_INVALID_COMMAND_QUEUE, clRetainCommandQueue, clReleaseCommandQueue,
             clGetCommandQueueInfo),
      kindOf(memory, plainBuffer(4), CL_INVALID_MEM_OBJECT, clRetainMemObject, clReleaseMemObject,
             clGetMemObjectInfo),
      kindOf(sampler, newSampler(), CL_INVALID_SAMPLER, clRetainSampler, clReleaseSampler, clGetSamplerInfo),
      kindOf(event, marker(queue), CL_INVALID_EVENT, clRetainEvent, clReleaseEvent, clGetEventInfo),
      kindOf(built, program(""), CL_INVALID_PROGRAM, clRetainProgram, clReleaseProgram, clGetProgramInfo),
      kindOf(add, kernel(built, "add"), CL_INVALID_KERNEL, clRetainKernel, clReleaseKernel, clGetKernelInfo)};
  std::mt19937_64 random(3);
  for (const Kind& kind : kinds) {
    std::vector<void*> bad{nullptr, kind.stale, &random, platform, static_cast<char*>(kind.live) + 1};
    for (int count = 0; count < 64; ++count) bad.push_back(std::bit_cast<void*>(random() >> count));
    for (const Kind& other : kinds) {
      if (&other != &kind) bad.push_back(other.live);
    }
    for (void* handle : bad) {
      REQUIRE(kind.misuse(handle) == std::array{kind.invalid, kind.invalid, kind.invalid});
      REQUIRE(clGetDeviceInfo(static_cast<cl_device_id>(handle), 0, 0, nullptr, nullptr) ==
              CL_INVALID_DEVICE);
      if (kind.invalid == CL_INVALID_MEM_OBJECT && handle != nullptr)
        REQUIRE(clSetKernelArg(add, 0, sizeof handle, static_cast<void*>(&handle)) == kind.invalid);
      if (kind.invalid != CL_INVALID_EVENT) continue;
      const std::array waits{event.get(), static_cast<cl_event>(handle)};
      REQUIRE(clEnqueueMarkerWithWaitList(queue, 2, waits.data(), nullptr) == CL_INVALID_EVENT_WAIT_LIST);
      REQUIRE(clWaitForEvents(2, waits.data()) == CL_INVALID_EVENT);
    }
  }
}

TEST_CASE_METHOD(ApiFixture, "no handle is issued twice") {
  std::set<cl_event> seen;
  constexpr size_t count = manyEvents / 5 * 3;  // past the generations of one slot
  for (size_t index = 0; index < count; ++index) seen.insert(seen.end(), userEvent());
  CHECK(seen.size() == count);
}

TEST_CASE_METHOD(ApiFixture, "a release too many cannot free what a command uses") {
  const auto result = zeros<int>(256);
  cl_mem source = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 1024, ascending(256).data(), nullptr);
  const Event held = gate();
  check(clEnqueueCopyBuffer(queue, source, result, 0, 0, 1024, 0, nullptr, nullptr));
  CHECK(clReleaseMemObject(source) == CL_SUCCESS);
  CHECK(clReleaseMemObject(source) == CL_INVALID_MEM_OBJECT);
  const auto reuser = zeros<int>(256);
  check(clSetUserEventStatus(held, CL_COMPLETE));
  CHECK(read(result) == ascending(256));
}

TEST_CASE_METHOD(ApiFixture, "a launch with a released argument is refused") {
  const Kernel add = kernel(addSource);
  setArguments(add, plainBuffer(4), 1);
  CHECK(clEnqueueTask(queue, add, 0, nullptr, nullptr) == CL_INVALID_KERNEL_ARGS);
}

TEST_CASE_METHOD(ApiFixture, "a query brings back an object that the application had released") {
  const Kernel add = kernel(addSource);
  auto* const owner = info<cl_program>(clGetKernelInfo, add, CL_KERNEL_PROGRAM);
  CHECK(clReleaseProgram(owner) == CL_INVALID_PROGRAM);
  check(clRetainProgram(owner));
  const Program held(owner);
  CHECK(info<std::string>(clGetProgramInfo, held, CL_PROGRAM_SOURCE) == addSource);
}

TEST_CASE_METHOD(ApiFixture, "threads share a queue, a kernel and a buffer") {
  constexpr int threadCount = 8;
  constexpr int rounds = 300;
  const Program built = build(addSource);
  const Kernel shared = kernel(built, "add");
  const auto total = zeros<int>(1 << 14);
  setArguments(shared, total, 1);
  std::atomic<int> wrong = 0;
  const auto work = [&](int id) {
    const Kernel own = kernel(built, "add");
    const Queue ownQueue = queueWith(id % 2 == 0 ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int round = 0; round < rounds; ++round) {
      const Event counted = enqueue(shared, {{total.count}});
      const Memory cell = plainBuffer(4);
      const Event stored = store(ownQueue, cell, round, {counted});
      Event added;
      setArguments(own, cell, id);
      int seen = -1;
      clEnqueueTask(ownQueue, own, 1, stored.address(), added.out());
      clEnqueueReadBuffer(ownQueue, cell, CL_TRUE, 0, 4, &seen, 1, added.address(), nullptr);
      if (seen != round + id) ++wrong;
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(threadCount);
    for (int id = 0; id < threadCount; ++id) threads.emplace_back(work, id);
  }
  CHECK(wrong == 0);
  CHECK((read(total) == std::vector(total.count, threadCount * rounds)));
}

TEST_CASE_METHOD(ApiFixture, "a call that races with a release either works or finds the handle stale") {
  const Program built = build(addSource);
  std::atomic<cl_command_queue> sharedQueue = nullptr;
  std::atomic<cl_kernel> sharedKernel = nullptr;
  std::atomic<cl_mem> sharedBuffer = nullptr;
  std::atomic<cl_event> sharedEvent = nullptr;
  std::atomic<int> launches = 0;
  std::atomic<int> unexpected = 0;
  const auto allow = [&](cl_int code, std::initializer_list<cl_int> stale) {
    if (code != CL_SUCCESS && std::ranges::count(stale, code) == 0) unexpected = code;
    return code == CL_SUCCESS;
  };
  const std::jthread user([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      cl_mem buffer = sharedBuffer;
      cl_event event = sharedEvent;
      allow(clSetKernelArg(sharedKernel, 0, sizeof(cl_mem), static_cast<void*>(&buffer)),
            {CL_INVALID_KERNEL, CL_INVALID_MEM_OBJECT});
      if (allow(clRetainEvent(event), {CL_INVALID_EVENT})) allow(clReleaseEvent(event), {});
      launches += allow(
          clEnqueueTask(sharedQueue, sharedKernel, 1, &event, nullptr),
          {CL_INVALID_COMMAND_QUEUE, CL_INVALID_KERNEL, CL_INVALID_KERNEL_ARGS, CL_INVALID_EVENT_WAIT_LIST});
    }
  });
  for (int round = 0; round < 3000 || launches == 0; ++round) {
    const Queue own = queueWith(0);
    const Kernel add = kernel(built, "add");
    const Memory buffer = plainBuffer(4);
    const Event event = marker(own);
    setArguments(add, buffer, 1);
    // A callback shows the handle, which then outlasts the application's reference.
    if (round % 2 == 0)
      check(clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
    sharedQueue = own;
    sharedKernel = add;
    sharedBuffer = buffer;
    sharedEvent = event;
    for (int look = 0; look < round % 64; ++look) statusOf(event);
  }
  CHECK(unexpected == 0);
}

TEST_CASE_METHOD(ApiFixture, "commands keep all that they use, and callbacks may make any call") {
  struct Link {
    ApiFixture cl;
    Program built = cl.build(addSource);
    Buffer<int> total = cl.zeros<int>(1 << 12);
    int left = 200;
    std::atomic<int> result = 0;

    static void next(cl_event event, cl_int /*status*/, void* data) {
      auto& link = *static_cast<Link*>(data);
      clReleaseEvent(event);
      if (link.left-- == 0) {
        link.result = link.cl.read(link.total).back();
        return;
      }
      if (link.left % 100 == 0) link.built = link.cl.build(addSource);
      const Kernel add = kernel(link.built, "add");
      const Memory all = part(link.total, 0, link.total.count * sizeof(int));
      setArguments(add, all, 1);
      cl_event done = nullptr;
      check(clEnqueueNDRangeKernel(link.cl.queueWith(0), add, 1, nullptr, &link.total.count, nullptr, 0,
                                   nullptr, &done));
      check(clSetEventCallback(done, CL_COMPLETE, next, data));
    }
  } link;
  cl_event first = clCreateUserEvent(context, nullptr);
  check(clSetEventCallback(first, CL_COMPLETE, Link::next, &link));
  check(clSetUserEventStatus(first, CL_COMPLETE));
  CHECK(eventually([&] { return link.result == 200; }));
}
