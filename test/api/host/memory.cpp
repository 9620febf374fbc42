// Memory: it does not grow, and running out of it is an error like any other.
#include <malloc.h>
#include <poclstatic.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <new>
#include <thread>

#include "host.hpp"

namespace test {
namespace {

/// The allocation that brings this to zero fails.
std::atomic<long> allocationsLeft = 0;

struct Footprint {
  Footprint() {
    std::ifstream("/proc/self/statm") >> pages >> residentPages;
    std::ifstream maps("/proc/self/maps");
    mappings = std::count(std::istreambuf_iterator(maps), {}, '\n');
  }

  size_t pages = 0;
  size_t residentPages = 0;
  size_t mappings = 0;
  size_t allocatedBytes = mallinfo2().uordblks;
  size_t threads = entriesIn("/proc/self/task");
  size_t descriptors = entriesIn("/proc/self/fd");
};

void expectFlat(int rounds, const std::function<void(int)>& round) {
  constexpr int warmUp = 30;
  poclstatic_set("POCLSTATIC_THREADS", "2");
  for (int number = 0; number < warmUp; ++number) round(number);
  const Footprint before;
  for (int number = 0; number < rounds; ++number) round(warmUp + number);
  const Footprint after;
  // A worker may start late, and brings a stack, a heap and an arena.
  expect(after.threads <= before.threads + 1 && after.mappings <= before.mappings + 10);
  expect(after.residentPages < before.residentPages + 2048 && after.descriptors == before.descriptors);
  expect(after.allocatedBytes < before.allocatedBytes + (256 << 10));
}

void contextsAndEvents() {
  expectFlat(1000, [](int) {
    const Fixture cl;
    const auto values = cl.zeros<int>(1 << 18);
    const Event held = create(clCreateUserEvent, cl.context);
    for (int count = 0; count < 1000; ++count) {
      Event event;
      check(clEnqueueCopyBuffer(cl.queue, values, values, 0, 4, 4, 1, held.address(), event.out()));
    }
    check(clSetUserEventStatus(held, CL_COMPLETE));
    std::thread([&] { cl.read(values); }).join();
  });
}

/// PROGRAMS chooses how many.
void programs() {
  const Fixture cl;
  const auto value = cl.zeros<int>(1);
  const char* count = std::getenv("PROGRAMS");
  expectFlat(count != nullptr ? std::stoi(count) : 500, [&](int number) {
    const std::string name = "name" + std::to_string(number);
    cl.run(cl.kernel("kernel void " + name + "(global int* v) { *v = " + std::to_string(number) + "; }"),
           {{1}}, value);
    expect(cl.read(value)[0] == number);
    if (number % 4 == 0) cl.buildError(number % 8 == 0 ? name : "#include <" + name + ">");
  });
}

void capAddressSpace(size_t room) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = Footprint().pages * getpagesize() + room;
  expect(setrlimit(RLIMIT_AS, &limit) == 0);
}

bool succeeds(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

void buffersRunOut() {
  const Fixture cl;
  capAddressSpace(size_t{400} << 20);
  std::vector<Memory> buffers;
  buffers.reserve(1 << 16);
  for (const size_t size : {16 << 20, 64 << 10}) {
    cl_int code = CL_SUCCESS;
    while (code == CL_SUCCESS) buffers.emplace_back(clCreateBuffer(cl.context, 0, size, nullptr, &code));
    expect(code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY);
  }
  expect(!succeeds([&] { compute(cl, 1); }));
  buffers.clear();
  compute(cl, 2);
}

/// Each step meets the cap somewhere else: at the compiler's stack, within it, at a worker's.
void capRisesSlowly() {
  const Fixture cl;
  size_t room = 0;
  do {
    room += size_t{4} << 20;
    expect(room < size_t{1} << 30);
    capAddressSpace(room);
  } while (!succeeds([&] { useRuntime(cl, useCompiler(cl)); }));
}

/// Fails the first allocation of the work, then a later one, until the work makes no more.
void failInTurn(const std::function<long(long)>& next, const std::function<void()>& work) {
  work();
  for (long turn = 1;; turn = next(turn)) {
    allocationsLeft = turn;
    const bool succeeded = succeeds(work);
    if (allocationsLeft.exchange(0) > 0) return expect(succeeded && turn > 1);
  }
}

void allocationsFail() {
  const Fixture cl;
  const Program program = useCompiler(cl);
  failInTurn([](long turn) { return turn + 1; }, [&] { useRuntime(cl, program); });
  failInTurn([](long turn) { return turn + 1 + turn / 12; }, [&] { useRuntime(cl, useCompiler(cl)); });
}

/// So many events make the table of handles grow.
void failedEnqueuesDoNotRun() {
  const Fixture cl;
  const Kernel add = cl.kernel("kernel void k(global int* v) { ++*v; }");
  const auto count = cl.zeros<int>(1);
  cl.run(add, {{1}}, count);
  std::vector<Event> events(5000);
  for (Event& event : events) {
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    for (long turn = 1; code == CL_OUT_OF_HOST_MEMORY; ++turn) {
      allocationsLeft = turn;
      code = clEnqueueTask(cl.queue, add, 0, nullptr, event.out());
      allocationsLeft = 0;
    }
    check(code);
    check(clFinish(cl.queue));
  }
  expect(cl.read(count)[0] == 5001);
}

/// The queue is held back, so that each command needs memory.
void failedCallsCanBeRepeated() {
  const Fixture cl;
  const Kernel add = cl.kernel("kernel void k(global int* v) { ++*v; }");
  const auto count = cl.zeros<int>(1);
  cl.run(add, {{1}}, count);
  const Event held = create(clCreateUserEvent, cl.context);
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, held.address(), nullptr));
  constexpr int turns = 16;
  for (int turn = 1; turn <= turns; ++turn) {
    const auto persist = [turn](const auto& call) {
      allocationsLeft = turn;
      const cl_int code = call();
      allocationsLeft = 0;
      expect(code == CL_SUCCESS || (code == CL_OUT_OF_HOST_MEMORY && call() == CL_SUCCESS));
    };
    const auto values = cl.zeros<int>(1);
    void* mapped = nullptr;
    persist([&] {
      cl_int code = CL_SUCCESS;
      mapped = clEnqueueMapBuffer(cl.queue, values, CL_FALSE, CL_MAP_WRITE, 0, 4, 0, nullptr, nullptr, &code);
      return code;
    });
    persist([&] { return clEnqueueUnmapMemObject(cl.queue, values, mapped, 0, nullptr, nullptr); });
    expect(info<cl_uint>(clGetMemObjectInfo, values, CL_MEM_MAP_COUNT) == 0);

    cl_command_buffer_khr recording = clCreateCommandBufferKHR(1, cl.queue.address(), nullptr, nullptr);
    const size_t one = 1;
    persist([&] {
      return clCommandNDRangeKernelKHR(recording, nullptr, nullptr, add, 1, nullptr, &one, nullptr, 0,
                                       nullptr, nullptr, nullptr);
    });
    check(clFinalizeCommandBufferKHR(recording));
    check(clEnqueueCommandBufferKHR(0, nullptr, recording, 0, nullptr, nullptr));
    check(clReleaseCommandBufferKHR(recording));
  }
  check(clSetUserEventStatus(held, CL_COMPLETE));
  expect(cl.read(count) == std::vector{1 + turns});
}

void smallCommandsAllocateNothing() {
  const Fixture cl;
  const auto values = cl.zeros<int>(2);
  const auto round = [&](int value) {
    Event written;
    check(clEnqueueWriteBuffer(cl.queue, values, CL_FALSE, 0, 4, &value, 0, nullptr, written.out()));
    check(clEnqueueCopyBuffer(cl.queue, values, values, 0, 4, 4, 1, written.address(), nullptr));
    void* mapped =
        clEnqueueMapBuffer(cl.queue, values, CL_TRUE, CL_MAP_READ, 4, 4, 0, nullptr, nullptr, nullptr);
    expect(mapped != nullptr && *static_cast<int*>(mapped) == value);
    check(clEnqueueUnmapMemObject(cl.queue, values, mapped, 0, nullptr, nullptr));
    check(clFinish(cl.queue));
  };
  round(0);
  allocationsLeft = 1;
  for (int value = 1; value < 100; ++value) round(value);
  expect(allocationsLeft.exchange(0) == 1);
}

}  // namespace

Scenarios memoryScenarios() {
  return {
      {"growth", contextsAndEvents},
      {"programs", programs},
      {"buffers-run-out", buffersRunOut},
      {"cap", capRisesSlowly},
      {"allocations", allocationsFail},
      {"repeat", failedCallsCanBeRepeated},
      {"not-enqueued", failedEnqueuesDoNotRun},
      {"no-allocation", smallCommandsAllocateNothing},
  };
}

}  // namespace test

void* operator new(size_t size, std::align_val_t alignment) {
  const bool fails = test::allocationsLeft > 0 && test::allocationsLeft.fetch_sub(1) == 1;
  void* memory = fails ? nullptr : memalign(static_cast<size_t>(alignment), size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void* operator new(size_t size) { return operator new(size, std::align_val_t{alignof(std::max_align_t)}); }

// GCC would inline these, and then take them for a mismatch.
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/,
                                       std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
