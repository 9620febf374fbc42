#include <array>
#include <thread>

#include "rows/common.hpp"

namespace bench {
namespace {

/// A one-item kernel, checked to have run this many times.
cl_kernel counter(Job& job, int launches) {
  job.useSource(incrementSource);
  return job.bind("increment", job.updated(Ints{0}, Ints{launches}));
}

cl_command_queue anotherQueue(Job& job) {
  return job.hold(create(clCreateCommandQueueWithProperties, job.context, job.device, nullptr));
}

void launchAndFinish(Job& job) {
  constexpr int launches = 100;
  job.repeat(launches, [&job, kernel = counter(job, launches)] {
    check(launchLinear(job.queue, kernel, 1));
    return clFinish(job.queue);
  });
}

void launchInBatch(Job& job) {
  constexpr int launches = 1000;
  job.repeat(launches,
             [&job, kernel = counter(job, launches)] { return launchLinear(job.queue, kernel, 1); });
}

void eventChain(Job& job) {
  static constexpr int links = 1000;
  job.steps.emplace_back(
      [kernel = counter(job, links), queues = std::array{job.queue.get(), anotherQueue(job)}] {
        const size_t one = 1;
        test::Event last;
        for (int i = 0; i < links; ++i) {
          test::Event next;
          check(clEnqueueNDRangeKernel(queues[i % 2], kernel, 1, nullptr, &one, nullptr, i == 0 ? 0 : 1,
                                       i == 0 ? nullptr : last.address(), next.out()));
          last = std::move(next);
        }
        for (cl_command_queue queue : queues) check(clFlush(queue));
        check(clWaitForEvents(1, last.address()));
      });
  job.operations = links;
}

void smallRead(Job& job) {
  int& total = job.hold(0);
  job.repeat(100, [&job, &total, buffer = job.input(Ints{7})] {
    int value = 0;
    const cl_int code =
        clEnqueueReadBuffer(job.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
    total += value;
    return code;
  });
  job.beforeCheckedRuns.emplace_back([&total] { total = 0; });
  job.checks.emplace_back([&] { compare(&total, Ints{7 * job.operations}); });
}

void launchAndRead(Job& job) {
  constexpr int launches = 100;
  job.useSource(incrementSource);
  cl_mem count = job.updated(Ints{0}, Ints{launches});
  int& seen = job.hold(0);
  job.repeat(launches, [&job, &seen, count, kernel = job.bind("increment", count)] {
    check(launchLinear(job.queue, kernel, 1));
    return clEnqueueReadBuffer(job.queue, count, CL_TRUE, 0, sizeof seen, &seen, 0, nullptr, nullptr);
  });
  job.checks.emplace_back([&seen] { compare(&seen, Ints{launches}); });
}

void mapAndUnmap(Job& job) {
  constexpr int maps = 100;
  constexpr size_t bytes = 1 << 20;
  Ints expected(bytes / sizeof(int));
  expected[0] = maps;
  job.repeat(maps, [&job, buffer = job.output(expected)] {
    cl_int code = CL_SUCCESS;
    void* mapped = clEnqueueMapBuffer(job.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                      nullptr, nullptr, &code);
    check(code);
    ++*static_cast<int*>(mapped);
    check(clEnqueueUnmapMemObject(job.queue, buffer, mapped, 0, nullptr, nullptr));
    return clFinish(job.queue);
  });
}

void createAndRelease(Job& job) {
  static constexpr size_t bytes = 4096;
  const auto make = [&job] { return create(clCreateBuffer, job.context, CL_MEM_READ_WRITE, bytes, nullptr); };
  job.repeat(1000, [make] { return make().get() ? CL_SUCCESS : CL_INVALID_MEM_OBJECT; });
  job.checks.emplace_back([make] {
    const auto size = test::info<size_t>(clGetMemObjectInfo, make(), CL_MEM_SIZE);
    compare(&size, {bytes});
  });
}

void eightThreads(Job& job) {
  constexpr int threads = 8;
  static constexpr int launches = 1000;
  job.useSource(incrementSource);
  std::vector<std::pair<cl_command_queue, cl_kernel>> lanes(threads);
  for (auto& lane : lanes)
    lane = {anotherQueue(job), job.bind("increment", job.updated(Ints{0}, Ints{launches}))};
  job.steps.emplace_back([lanes] {
    std::vector<std::jthread> running;
    running.reserve(lanes.size());
    // A failed call shows as a wrong count.
    for (const auto& lane : lanes) {
      running.emplace_back([lane] {
        for (int i = 0; i < launches; ++i) launchLinear(lane.first, lane.second, 1);
        clFinish(lane.first);
      });
    }
  });
  job.operations = threads * launches;
}

}  // namespace

Rows launchRows() {
  return {
      {"launch", "launch_and_finish", launchAndFinish},
      {"launch", "launch_in_batch", launchInBatch},
      {"launch", "event_chain", eventChain},
      {"launch", "small_read", smallRead},
      {"launch", "launch_and_read", launchAndRead},
      {"launch", "map_and_unmap", mapAndUnmap},
      {"launch", "create_and_release", createAndRelease},
      {"launch", "eight_threads", eightThreads},
  };
}

}  // namespace bench
