#include "rows/common.hpp"

namespace bench {
namespace {

int* allocateShared(Job& job, int count, bool fine) {
  need((job.deviceValue(CL_DEVICE_SVM_CAPABILITIES) &
        (fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)) != 0,
       "SVM");
  void* memory = clSVMAlloc(job.context, CL_MEM_READ_WRITE | (fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0),
                            count * sizeof(int), 0);
  check(memory ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "clSVMAlloc");
  job.cleanUps.emplace_back([&job, memory] { clSVMFree(job.context, memory); });
  return static_cast<int*>(memory);
}

void copyShared(Job& job, void* to, const void* from, size_t count) {
  check(clEnqueueSVMMemcpy(job.queue, CL_TRUE, to, from, count * sizeof(int), 0, nullptr, nullptr),
        "clEnqueueSVMMemcpy");
}

/// Zeroes the memory before each checked run, and checks it afterwards.
void expectShared(Job& job, int* memory, const Ints& expected) {
  job.beforeCheckedRuns.emplace_back(
      [&job, memory, count = expected.size()] { copyShared(job, memory, Ints(count).data(), count); });
  job.checks.emplace_back([&job, memory, expected] {
    Ints actual(expected.size());
    copyShared(job, actual.data(), memory, actual.size());
    compare(actual.data(), expected);
  });
}

/// A kernel and the host take turns to change shared memory.
template <bool fine>
void svmRoundTrip(Job& job, int count) {
  int* memory = allocateShared(job, count, fine);
  const size_t bytes = count * sizeof(int);
  job.useSource(incrementSource);
  cl_kernel kernel = job.bind("increment");
  check(clSetKernelArgSVMPointer(kernel, 0, memory), "clSetKernelArgSVMPointer");
  job.repeat(repetitionsFor(bytes), [=, queue = job.queue.get()] {
    check(launchLinear(queue, kernel, count));
    check(fine ? clFinish(queue)
               : clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, memory, bytes, 0, nullptr,
                                 nullptr));
    ++memory[0];
    return fine ? CL_SUCCESS : clEnqueueSVMUnmap(queue, memory, 0, nullptr, nullptr);
  });
  Ints expected(count, job.operations);
  expected[0] *= 2;
  expectShared(job, memory, expected);
}

void svmCopy(Job& job, int count) {
  int* source = allocateShared(job, count, false);
  int* target = allocateShared(job, count, false);
  const Ints data = job.random.values<int>(count, 1, 1000);
  const size_t bytes = count * sizeof(int);
  copyShared(job, source, data.data(), count);
  job.repeat(repetitionsFor(bytes), [=, &job] {
    return clEnqueueSVMMemcpy(job.queue, CL_FALSE, target, source, bytes, 0, nullptr, nullptr);
  });
  expectShared(job, target, data);
  job.demand = transferDemand(Transfer::Copy, bytes);
}

void svmFill(Job& job, int count) {
  static constexpr int pattern = 0x01020304;
  int* target = allocateShared(job, count, false);
  const size_t bytes = count * sizeof(int);
  job.repeat(repetitionsFor(bytes), [=, &job] {
    return clEnqueueSVMMemFill(job.queue, target, &pattern, sizeof pattern, bytes, 0, nullptr, nullptr);
  });
  expectShared(job, target, Ints(count, pattern));
  job.demand = transferDemand(Transfer::Fill, bytes);
}

#define EXTENSION(job, name) \
  reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform((job).platform, #name))

/// The time is for each of 64 launches, recorded or enqueued afresh.
template <bool recorded>
void sequence(Job& job, int count) {
  constexpr int launches = 64;
  job.useSource(incrementSource);
  cl_kernel kernel = job.bind("increment", job.updated(Ints(count), Ints(count, launches)));
  cl_command_queue queue = job.queue;
  if (!recorded) return job.repeat(launches, [=] { return launchLinear(queue, kernel, count); });

  need(job.hasExtension("cl_khr_command_buffer"), "cl_khr_command_buffer");
  cl_int code = CL_SUCCESS;
  cl_command_buffer_khr commands = EXTENSION(job, clCreateCommandBufferKHR)(1, &queue, nullptr, &code);
  check(code, "clCreateCommandBufferKHR");
  job.cleanUps.emplace_back([&job, commands] { EXTENSION(job, clReleaseCommandBufferKHR)(commands); });
  const size_t global = count;
  for (int i = 0; i < launches; ++i) {
    check(EXTENSION(job, clCommandNDRangeKernelKHR)(commands, nullptr, nullptr, kernel, 1, nullptr, &global,
                                                    nullptr, 0, nullptr, nullptr, nullptr),
          "clCommandNDRangeKernelKHR");
  }
  check(EXTENSION(job, clFinalizeCommandBufferKHR)(commands), "clFinalizeCommandBufferKHR");
  job.steps.emplace_back([commands, enqueue = EXTENSION(job, clEnqueueCommandBufferKHR)] {
    check(enqueue(0, nullptr, commands, 0, nullptr, nullptr), "clEnqueueCommandBufferKHR");
  });
  job.operations = launches;
}

/// Packets may arrive in any order, so each carries the place where it is to be counted.
template <bool reserved>
void throughPipe(Job& job, int count) {
  need(job.deviceValue(CL_DEVICE_PIPE_SUPPORT) != 0, "pipes");
  job.useSource(reserved ? R"(
      kernel void produce(write_only pipe int out) {
        int id = get_global_id(0);
        reserve_id_t place = work_group_reserve_write_pipe(out, get_local_size(0));
        if (!is_valid_reserve_id(place)) return;
        write_pipe(out, place, get_local_id(0), &id);
        work_group_commit_write_pipe(out, place);
      }
      kernel void consume(read_only pipe int in, global int* seen) {
        int id;
        reserve_id_t place = work_group_reserve_read_pipe(in, get_local_size(0));
        if (!is_valid_reserve_id(place)) return;
        if (read_pipe(in, place, get_local_id(0), &id) == 0) seen[id] += 1;
        work_group_commit_read_pipe(in, place);
      })"
                         : R"(
      kernel void produce(write_only pipe int out) {
        int id = get_global_id(0);
        write_pipe(out, &id);
      }
      kernel void consume(read_only pipe int in, global int* seen) {
        int id;
        if (read_pipe(in, &id) == 0) seen[id] += 1;
      })",
                "-cl-std=CL3.0");
  cl_mem pipe = job.hold(create(clCreatePipe, job.context, 0, sizeof(int), count, nullptr));
  job.addLaunch(job.bind("produce", pipe), grid({count}, {64}));
  job.addLaunch(job.bind("consume", pipe, job.updated(Ints(count), Ints(count, 1))), grid({count}, {64}));
}

void enqueueFromDevice(Job& job, int children) {
  constexpr int items = 1024;
  need(job.deviceValue(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES) != 0, "device-side enqueue");
  const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
  job.hold(create(clCreateCommandQueueWithProperties, job.context, job.device, properties));
  job.useSource(R"(kernel void parent(global int* all, int items) {
        global int* own = all + get_global_id(0) * items;
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(items), ^{ own[get_global_id(0)] += 1; });
      })",
                "-cl-std=CL3.0");
  job.addLaunch(job.bind("parent", job.updated(Ints(children * items), Ints(children * items, 1)), items),
                grid({children}));
}

}  // namespace

Rows featureRows() {
  Rows rows;
  addSmallAndLarge(rows, "svm", "svm_coarse", 256, 1 << 22, svmRoundTrip<false>);
  addSmallAndLarge(rows, "svm", "svm_fine", 256, 1 << 22, svmRoundTrip<true>);
  addSmallAndLarge(rows, "svm", "svm_copy", 256, 1 << 23, svmCopy);
  addSmallAndLarge(rows, "svm", "svm_fill", 256, 1 << 23, svmFill);
  addSmallAndLarge(rows, "command buffer", "replay", 64, 1 << 19, sequence<true>);
  addSmallAndLarge(rows, "command buffer", "enqueue_again", 64, 1 << 19, sequence<false>);
  addSmallAndLarge(rows, "pipe", "pipe", 256, 1 << 17, throughPipe<false>);
  addSmallAndLarge(rows, "pipe", "pipe_reserved", 256, 1 << 17, throughPipe<true>);
  addSmallAndLarge(rows, "device enqueue", "children", 1, 256, enqueueFromDevice);
  return rows;
}

}  // namespace bench
