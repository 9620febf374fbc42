#include <algorithm>

#include "api/kernel.hpp"
#include "api/memory.hpp"

namespace poclstatic {
namespace {

bool isEmpty(const NdRange& range) {
  return std::ranges::find(range.globalSize, 0) != range.globalSize.end();
}

Operation describeLaunch(const Queue& queue, cl_kernel handle, cl_uint dimensions, const size_t* offset,
                         const size_t* globalSize, const size_t* localSize) {
  auto& kernel = unwrapIn<Kernel>(queue.context(), handle);
  const Kernel::Instance& instance = kernel.on(queue.device());
  const NdRange range = fitRange(readRange(dimensions, offset, globalSize, localSize), instance);
  return kernel.withArguments(
      [&](const Arguments& arguments) { return launchOperation(queue, instance, arguments, range); });
}

HostCall describeNativeKernel(const Queue& queue, void(CL_CALLBACK* function)(void*),
                              std::span<const std::byte> block, std::span<const cl_mem> buffers,
                              const void** locations) {
  std::vector<std::byte> arguments(block.begin(), block.end());
  std::vector<Ref<Memory>> held;
  for (size_t index = 0; index < buffers.size(); ++index) {
    const size_t offset = addressOf(locations[index]) - addressOf(block.data());
    require(block.size() >= sizeof(void*) && offset <= block.size() - sizeof(void*), CL_INVALID_VALUE,
            "an entry of args_mem_loc is not inside args");
    uintptr_t address = 0;
    if (buffers[index] != nullptr) {
      held.emplace_back(bufferFor(queue, buffers[index], "an entry of mem_list"));
      address = addressOf(held.back()->data());
    }
    std::memcpy(&arguments[offset], &address, sizeof address);
  }
  return {[function, arguments = std::move(arguments)]() mutable {
            function(arguments.empty() ? nullptr : arguments.data());
          },
          std::move(held)};
}

}  // namespace

NdRange readRange(cl_uint dimensions, const size_t* offset, const size_t* globalSize,
                  const size_t* localSize) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "work_dim is not 1, 2 or 3");
  NdRange range{.dimensions = dimensions};
  if (localSize != nullptr) range.localSize = {1, 1, 1};
  size_t workItems = 1;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    range.globalSize[axis] = globalSize != nullptr ? globalSize[axis] : 0;
    if (offset != nullptr) range.offset[axis] = offset[axis];
    if (localSize != nullptr) range.localSize[axis] = localSize[axis];
    workItems = checkedMultiply(workItems, range.globalSize[axis], CL_INVALID_GLOBAL_WORK_SIZE);
    checkedAdd(range.offset[axis], range.globalSize[axis], CL_INVALID_GLOBAL_OFFSET);
  }
  require(localSize == nullptr || std::ranges::find(range.localSize, 0) == range.localSize.end(),
          CL_INVALID_WORK_GROUP_SIZE, "local_work_size has a zero");
  return range;
}

NdRange fitRange(NdRange range, const Kernel::Instance& kernel) {
  const KernelInfo& info = kernel.info();
  if (info.requiredLocalSize[0] != 0) {
    const auto unusedAxes = std::span(info.requiredLocalSize).subspan(range.dimensions);
    require((range.localSize[0] == 0 || range.localSize == info.requiredLocalSize) &&
                std::ranges::all_of(unusedAxes, [](size_t size) { return size == 1; }),
            CL_INVALID_WORK_GROUP_SIZE, "local_work_size is not the kernel's reqd_work_group_size");
    range.localSize = info.requiredLocalSize;
  }
  if (range.localSize[0] == 0) return range;
  size_t workItems = 1;
  for (size_t axis = 0; axis < range.dimensions; ++axis) {
    workItems = checkedMultiply(workItems, range.localSize[axis], CL_INVALID_WORK_GROUP_SIZE);
    require(!info.needsUniformGroups || range.globalSize[axis] % range.localSize[axis] == 0,
            CL_INVALID_WORK_GROUP_SIZE,
            "global_work_size is not a multiple of local_work_size, as this kernel's language version or "
            "options require");
  }
  require(workItems <= kernel.code().maxGroupSize(), CL_INVALID_WORK_GROUP_SIZE,
          "local_work_size exceeds CL_KERNEL_WORK_GROUP_SIZE");
  return range;
}

Operation launchOperation(const Queue& queue, const Kernel::Instance& kernel, const Arguments& arguments,
                          const NdRange& range) {
  Operation operation(std::in_place_type<KernelLaunch>);
  auto& launch = std::get<KernelLaunch>(operation.work);
  launch.program = kernel.executable.program;
  launch.kernelIndex = kernel.index;
  launch.range = range;
  arguments.capture(queue.context(), launch);
  require(arguments.localMemorySize(kernel.info()) <= queue.device().limits().localMemory,
          CL_OUT_OF_RESOURCES, "the kernel and its arguments need more than CL_DEVICE_LOCAL_MEM_SIZE");
  if (kernel.info().enqueues) launch.defaultDeviceQueue = queue.context().defaultDeviceQueue(queue.device());
  if (isEmpty(range)) operation.work = Marker{};
  return operation;
}

}  // namespace poclstatic

using namespace poclstatic;

cl_int clEnqueueNDRangeKernel(cl_command_queue handle, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* globalSize, const size_t* localSize,
                              cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(handle, CL_COMMAND_NDRANGE_KERNEL, {waitCount, waits, event}, CL_FALSE, [&](Queue& queue) {
    return describeLaunch(queue, kernel, dimensions, offset, globalSize, localSize);
  });
}

cl_int clEnqueueTask(cl_command_queue handle, cl_kernel kernel, cl_uint waitCount, const cl_event* waits,
                     cl_event* event) {
  const size_t one = 1;
  return enqueue(handle, CL_COMMAND_TASK, {waitCount, waits, event}, CL_FALSE,
                 [&](Queue& queue) { return describeLaunch(queue, kernel, 1, nullptr, &one, &one); });
}

cl_int clEnqueueNativeKernel(cl_command_queue handle, void(CL_CALLBACK* function)(void*), void* block,
                             size_t blockSize, cl_uint bufferCount, const cl_mem* buffers,
                             const void** locations, cl_uint waitCount, const cl_event* waits,
                             cl_event* event) {
  return enqueue(handle, CL_COMMAND_NATIVE_KERNEL, {waitCount, waits, event}, CL_FALSE, [&](Queue& queue) {
    require((queue.device().property<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES) &
             CL_EXEC_NATIVE_KERNEL) != 0,
            CL_INVALID_OPERATION, "the device cannot run native kernels");
    require(function != nullptr, CL_INVALID_VALUE, "user_func is null");
    require((block == nullptr) == (blockSize == 0), CL_INVALID_VALUE, "args does not agree with cb_args");
    require((bufferCount == 0) == (buffers == nullptr) && (bufferCount == 0) == (locations == nullptr),
            CL_INVALID_VALUE, "mem_list and args_mem_loc do not agree with num_mem_objects");
    return describeNativeKernel(queue, function, {static_cast<const std::byte*>(block), blockSize},
                                {buffers, bufferCount}, locations);
  });
}

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue handle, cl_kernel kernelHandle, cl_uint dimensions,
                                         const size_t* offset, const size_t* globalSize, size_t* suggestion) {
  return guarded(handle, [&] {
    const Queue& queue = hostQueue(handle);
    auto& kernel = unwrapIn<Kernel>(queue.context(), kernelHandle);
    const Kernel::Instance& instance = kernel.on(queue.device());
    require(kernel.withArguments(std::mem_fn(&Arguments::complete)), CL_INVALID_KERNEL_ARGS,
            "an argument has not been set");
    const NdRange range = readRange(dimensions, offset, globalSize, nullptr);
    require(!isEmpty(range), CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is null or has a zero");
    require(suggestion != nullptr, CL_INVALID_VALUE, "suggested_local_work_size is null");
    Size3 size = instance.info().requiredLocalSize;
    if (size[0] == 0)
      size = instance.code().suggestedLocalSize(
          range, queue.device().property<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS));
    std::copy_n(size.begin(), dimensions, suggestion);
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                            const size_t* offset, const size_t* globalSize,
                                            size_t* suggestion) {
  return clGetKernelSuggestedLocalWorkSize(queue, kernel, dimensions, offset, globalSize, suggestion);
}
