#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cfenv>

#include "gpu.hpp"

using namespace test;

namespace {

/// One context over the CPU and a GPU. `queue` is the GPU's.
struct Both : Gpu {
  Both() {
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
    const std::array devices{cpu, device};
    context = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
    queue = create(clCreateCommandQueueWithProperties, context, device, nullptr);
    cpuQueue = create(clCreateCommandQueueWithProperties, context, cpu, nullptr);
    increment = kernel(incrementSource);
  }

  Event add(cl_command_queue on, cl_mem values, size_t count, cl_event after = nullptr) const {
    setArgument(increment, 0, values);
    Event done;
    check(clEnqueueNDRangeKernel(on, increment, 1, nullptr, &count, nullptr, after ? 1 : 0,
                                 after ? &after : nullptr, done.out()));
    return done;
  }

  cl_device_id cpu = nullptr;
  Queue cpuQueue;
  Kernel increment;
};

cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

/// Runs a hidden case in a process of its own.
bool passesAlone(const char* name) {
  const pid_t child = fork();
  if (child == 0) {
    execl("/proc/self/exe", "test-gpu", name, nullptr);
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace

TEST_CASE("the CPU is the first device, with or without a driver") {
  std::array<cl_device_id, 64> devices{};
  cl_uint count = 0;
  check(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &count));
  for (cl_uint index = 0; index < count; ++index) {
    CHECK(info<cl_device_type>(clGetDeviceInfo, devices.at(index), CL_DEVICE_TYPE) ==
          (index == 0 ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU));
  }
}

TEST_CASE_METHOD(Both, "a buffer follows its kernels between the CPU and the GPU") {
  for (const size_t count : {size_t{5}, size_t{3'000'001}}) {
    const auto values = buffer(counting(count));
    Event last;
    for (int turn = 0; turn < 7; ++turn) last = add(turn % 3 == 0 ? cpuQueue : queue, values, count, last);
    check(clWaitForEvents(1, last.address()));
    CHECK((read(values) == counting(count, 7)));
  }
}

TEST_CASE_METHOD(Gpu, "a buffer and SVM pass through every device of the platform") {
  std::array<cl_device_id, 64> devices{};
  cl_uint count = 0;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &count));
  context = create(clCreateContext, nullptr, count, devices.data(), nullptr, nullptr);
  const Kernel both =
      kernel("kernel void k(global int* v, global int* shared) { v[get_global_id(0)] += *shared; }");
  const auto values = buffer(counting(1'000'001));
  void* shared = clSVMAlloc(context, 0, sizeof(int), 0);
  setArguments(both, values);
  check(clSetKernelArgSVMPointer(both, 1, shared));
  int total = 0;
  for (int turn = 0; turn < 3 * static_cast<int>(count); total += turn++) {
    queue = create(clCreateCommandQueueWithProperties, context, devices.at(turn % count), nullptr);
    check(clEnqueueSVMMemFill(queue, shared, &turn, sizeof turn, sizeof turn, 0, nullptr, nullptr));
    run(both, {{values.count}});
  }
  CHECK((read(values) == counting(values.count, total)));
  clSVMFree(context, shared);
}

TEST_CASE_METHOD(Both, "the devices write different sub-buffers at once") {
  constexpr size_t half = 1 << 16;
  const auto values = buffer(counting(2 * half));
  for (const size_t part : {0, 1}) {
    const cl_buffer_region region{part * half * sizeof(int), half * sizeof(int)};
    const Memory own = create(clCreateSubBuffer, values, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    for (int turn = 0; turn < 20; ++turn) add(part == 0 ? cpuQueue : queue, own, half);
  }
  check(clFinish(cpuQueue));
  CHECK((read(values) == counting(2 * half, 20)));
}

TEST_CASE_METHOD(Both, "a mapping sees what the GPU wrote, and the GPU what was written there") {
  const auto values = buffer(counting(100));
  add(queue, values, 100);
  auto* mapped = static_cast<int*>(
      clEnqueueMapBuffer(queue, values, CL_TRUE, CL_MAP_WRITE, 40, 8, 0, nullptr, nullptr, nullptr));
  REQUIRE(mapped != nullptr);
  CHECK(std::exchange(mapped[1], -5) == 12);
  check(clEnqueueUnmapMemObject(queue, values, mapped, 0, nullptr, nullptr));
  add(queue, values, 100);
  std::vector<int> expected = counting(100, 2);
  expected[11] = -4;
  CHECK(read(values) == expected);
}

TEST_CASE_METHOD(Both, "commands behind a user event wait for it, and fail with it") {
  for (const cl_int outcome : {CL_COMPLETE, -1}) {
    const auto values = zeros<int>(1);
    const Event gate = create(clCreateUserEvent, context);
    add(queue, values, 1);
    add(queue, values, 1, gate);
    Event last;
    for (int turn = 0; turn < 1000; ++turn) last = add(queue, values, 1);
    CHECK(statusOf(last) == CL_QUEUED);
    check(clSetUserEventStatus(gate, outcome));
    check(clFinish(queue));
    CHECK((statusOf(last) == CL_COMPLETE) == (outcome == CL_COMPLETE));
    CHECK(read(values)[0] == (outcome == CL_COMPLETE ? 1002 : 1));
  }
}

TEST_CASE_METHOD(Both, "a command completes although nobody waits for it") {
  const auto values = zeros<int>(1);
  const Event done = add(queue, values, 1);
  while (statusOf(done) > CL_COMPLETE) usleep(100);
  CHECK(statusOf(done) == CL_COMPLETE);
}

TEST_CASE_METHOD(Gpu, "first marker", "[.]") {
  const Event gate = create(clCreateUserEvent, context);
  Event marker;
  check(clEnqueueMarkerWithWaitList(queue, 1, gate.address(), marker.out()));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  for (int nap = 0; nap < 10'000 && statusOf(marker) > CL_COMPLETE; ++nap) usleep(1000);
  CHECK(statusOf(marker) == CL_COMPLETE);
}

TEST_CASE_METHOD(Gpu, "a marker that is the GPU's first command completes although nobody waits for it") {
  CHECK(passesAlone("first marker"));
}

TEST_CASE_METHOD(Gpu, "large transfers of odd sizes arrive whole") {
  const std::vector<int> sent = counting(9'000'001);
  const auto values = zeros<int>(sent.size());
  check(clEnqueueWriteBuffer(queue, values, CL_FALSE, 0, sent.size() * sizeof(int), sent.data(), 0, nullptr,
                             nullptr));
  run(kernel(incrementSource), {{sent.size()}}, values);
  CHECK((read(values) == counting(sent.size(), 1)));
}

TEST_CASE_METHOD(Gpu, "a command buffer replays, and sees what was written in between") {
  const auto values = zeros<int>(4);
  const Kernel increment = kernel(incrementSource);
  setArguments(increment, values);
  const auto function = [&]<class Function>(Function*, const char* name) {
    return reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform, name));
  };
#define EXTENSION(name) function(name##_fn{}, #name)
  cl_command_buffer_khr recording = EXTENSION(clCreateCommandBufferKHR)(1, queue.address(), nullptr, nullptr);
  const size_t count = 4;
  for (int step = 0; step < 3; ++step) {
    check(EXTENSION(clCommandNDRangeKernelKHR)(recording, nullptr, nullptr, increment, 1, nullptr, &count,
                                               nullptr, 0, nullptr, nullptr, nullptr));
  }
  check(EXTENSION(clFinalizeCommandBufferKHR)(recording));
  for (const int start : {10, 20}) {
    void* mapped =
        clEnqueueMapBuffer(queue, values, CL_TRUE, CL_MAP_WRITE, 0, 16, 0, nullptr, nullptr, nullptr);
    std::ranges::copy(counting(4, start), static_cast<int*>(mapped));
    check(clEnqueueUnmapMemObject(queue, values, mapped, 0, nullptr, nullptr));
    check(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, recording, 0, nullptr, nullptr));
    CHECK(read(values) == counting(4, start + 3));
  }
  check(EXTENSION(clReleaseCommandBufferKHR)(recording));
}

TEST_CASE_METHOD(Gpu, "running out of device memory fails the command, and no later one") {
  const auto size = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  const auto count = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE) / size + 1;
  const Kernel increment = kernel(incrementSource);
  std::vector<Memory> held;
  cl_int status = CL_COMPLETE;
  while (held.size() < count && status == CL_COMPLETE) {
    // Where the host has less memory than the GPU, the creation fails instead.
    held.emplace_back(clCreateBuffer(context, 0, size, nullptr, &status));
    if (status != CL_SUCCESS) break;
    setArguments(increment, held.back());
    const Event done = enqueue(increment, {{1}});
    check(clFinish(queue));
    status = statusOf(done);
  }
  CHECK(status == CL_MEM_OBJECT_ALLOCATION_FAILURE);
  held.clear();
  const auto values = zeros<int>(1);
  run(increment, {{1}}, values);
  CHECK(read(values)[0] == 1);
}

TEST_CASE_METHOD(Gpu, "the driver does not meet the host's floating-point traps") {
  queue = create(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
  const auto values = zeros<int>(1 << 16);
  run(kernel(incrementSource), {{values.count}}, values);
  const std::vector<int> results = read(values);
  CHECK(fedisableexcept(FE_ALL_EXCEPT) == FE_ALL_EXCEPT);
  CHECK((results == std::vector(values.count, 1)));
}

TEST_CASE_METHOD(Gpu, "a pointer that the GPU cannot reach is refused") {
  const Kernel increment = kernel(incrementSource);
  int value = 0;
  check(clSetKernelArgSVMPointer(increment, 0, &value));
  CHECK(clEnqueueTask(queue, increment, 0, nullptr, nullptr) == CL_INVALID_OPERATION);
}

// The driver does not recover from a fault.
TEST_CASE_METHOD(Both, "fault", "[.]") {
  const auto values = zeros<int>(1);
  const Kernel wild = kernel("kernel void wild(global int* v) { *v = 1; }");
  setArgument(wild, 0, cl_mem{});
  const Event done = enqueue(wild, {{1}});
  CHECK(clWaitForEvents(1, done.address()) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(statusOf(done) == CL_OUT_OF_RESOURCES);
  add(cpuQueue, values, 1);
  int result = 0;
  check(clEnqueueReadBuffer(cpuQueue, values, CL_TRUE, 0, sizeof result, &result, 0, nullptr, nullptr));
  CHECK(result == 1);
}

TEST_CASE_METHOD(Gpu, "a kernel that faults fails its command, and the CPU keeps working") {
  CHECK(passesAlone("fault"));
}
