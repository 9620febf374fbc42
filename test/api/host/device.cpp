// Sub-devices and priorities.
#include <poclstatic.h>
#include <sched.h>

#include <array>
#include <atomic>
#include <set>

#include "host.hpp"

namespace test {
namespace {

std::vector<Handle<cl_device_id>> partition(cl_device_id device,
                                            const std::vector<cl_device_partition_property>& how) {
  cl_uint count = 0;
  check(clCreateSubDevices(device, how.data(), 0, nullptr, &count));
  std::vector<cl_device_id> parts(count);
  check(clCreateSubDevices(device, how.data(), count, parts.data(), nullptr));
  return std::vector<Handle<cl_device_id>>(parts.begin(), parts.end());
}

void partitionsAreValidated() {
  poclstatic_set("POCLSTATIC_THREADS", "5");
  Fixture cl;
  const auto code = [&](const std::vector<cl_device_partition_property>& how) {
    return clCreateSubDevices(cl.device, how.data(), 0, nullptr, nullptr);
  };
  expect(code({CL_DEVICE_PARTITION_EQUALLY, 0, 0}) == CL_INVALID_VALUE);
  expect(code({CL_DEVICE_PARTITION_EQUALLY, 5, 0}) == CL_DEVICE_PARTITION_FAILED);
  expect(code({CL_DEVICE_PARTITION_BY_COUNTS, 3, 3, 0, 0}) == CL_INVALID_DEVICE_PARTITION_COUNT);
  expect(code({CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0}) == CL_INVALID_DEVICE_PARTITION_COUNT);
  expect(code({CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, 0}) ==
         CL_INVALID_VALUE);
  expect(partition(cl.device, {CL_DEVICE_PARTITION_EQUALLY, 2, 0}).size() == 2);

  cl_uint units = 0;
  for (const auto& part : partition(
           cl.device, {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, 0})) {
    units += info<cl_uint>(clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS);
    const auto again =
        infoList<cl_device_partition_property>(clGetDeviceInfo, part, CL_DEVICE_PARTITION_TYPE);
    expect(clCreateSubDevices(part, again.data(), 0, nullptr, nullptr) != CL_SUCCESS);
  }
  expect(units == 5);
  const std::vector<cl_device_partition_property> uneven{CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 0, 0};
  const auto parts = partition(cl.device, uneven);
  expect(infoList<cl_device_partition_property>(clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_TYPE) ==
         uneven);
  const auto leaves = partition(parts[0], {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  expect(leaves.size() == 3 &&
         info<cl_device_id>(clGetDeviceInfo, leaves[2], CL_DEVICE_PARENT_DEVICE) == parts[0]);

  const std::array both{parts[0].get(), parts[1].get()};
  cl.context = create(clCreateContext, nullptr, 2, both.data(), nullptr, nullptr);
  const Program program = cl.program("kernel void k() {}");
  check(clBuildProgram(program, 1, both.data(), "", nullptr, nullptr));
  const Kernel kernel = Fixture::kernel(program, "k");
  const auto ask = [&](cl_device_id device) {
    return clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, 0, nullptr, nullptr);
  };
  expect(ask(leaves[0]) == CL_SUCCESS && ask(parts[1]) == CL_INVALID_DEVICE);
}

void subDevicesKeepToTheirCores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  poclstatic_set("POCLSTATIC_THREADS", "2");
  Fixture cl;
  auto parts = partition(cl.device, {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  const std::array devices{parts[0].get(), parts[1].get()};
  cl.context = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  std::set<int> cores;
  {
    const Kernel kernel = cl.kernel("kernel void k(global int* v) { *v = *v * 10 + 1; }");
    const auto value = cl.zeros<int>(1);
    for (cl_device_id device : devices) {
      cl.queue = create(clCreateCommandQueue, cl.context, device, 0);
      std::set<int>* seen = &cores;
      const auto note = [](void* data) { (*static_cast<std::set<int>**>(data))->insert(sched_getcpu()); };
      check(clEnqueueNativeKernel(cl.queue, note, static_cast<void*>(&seen), sizeof(void*), 0, nullptr,
                                  nullptr, 0, nullptr, nullptr));
      cl.run(kernel, {{1}}, value);
    }
    expect(cl.read(value) == std::vector{11});
  }
  expect(static_cast<int>(cores.size()) == std::min(CPU_COUNT(&allowed), 2));

  const size_t threads = entriesIn("/proc/self/task");
  cl.queue.reset();
  cl.context.reset();
  parts.clear();
  while (entriesIn("/proc/self/task") > threads - 2) rest(1);
}

void higherPriorityStartsFirst() {
  poclstatic_set("POCLSTATIC_THREADS", "1");
  const Fixture cl;
  static std::atomic<int> stage = 0;
  static std::string order;
  const auto enqueue = [](cl_command_queue queue, void (*function)(void*), char name) {
    check(clEnqueueNativeKernel(queue, function, &name, 1, 0, nullptr, nullptr, 0, nullptr, nullptr));
  };
  const auto occupy = [](void*) {
    for (stage = 1; stage == 1;) rest(1);
  };
  const auto note = [](void* name) {
    order += *static_cast<char*>(name);
    ++stage;
  };
  enqueue(cl.queue, occupy, 0);
  while (stage == 0) rest(1);
  for (const auto& [name, priority] : {std::pair{'l', CL_QUEUE_PRIORITY_LOW_KHR},
                                       {'m', CL_QUEUE_PRIORITY_MED_KHR},
                                       {'h', CL_QUEUE_PRIORITY_HIGH_KHR}}) {
    const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PRIORITY_KHR,
                                                        static_cast<cl_queue_properties>(priority), 0};
    enqueue(create(clCreateCommandQueueWithProperties, cl.context, cl.device, properties.data()), note, name);
  }
  for (stage = 2; stage != 5;) rest(1);
  expect(order == "hml");
}

}  // namespace

Scenarios deviceScenarios() {
  return {
      {"partitions", partitionsAreValidated},
      {"sub-devices", subDevicesKeepToTheirCores},
      {"priority", higherPriorityStartsFirst},
  };
}

}  // namespace test
