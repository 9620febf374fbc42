#include "targets/gpu/gpu_device.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/host_memory.hpp"
#include "targets/gpu/library.hpp"
#include "targets/gpu/program.hpp"

namespace poclstatic::gpu {
namespace {

/// In nanoseconds. A kernel may never end.
constexpr uint64_t patienceAtExit = 1'000'000'000;

void describeWhatIsLacking(DeviceProperties& device) {
  device.setText(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 ");
  device.set<cl_version>(CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, CL_MAKE_VERSION(1, 2, 0));
  for (const cl_device_info name :
       {CL_DEVICE_PIPE_SUPPORT, CL_DEVICE_MAX_PIPE_ARGS, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
        CL_DEVICE_PIPE_MAX_PACKET_SIZE, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
        CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CL_DEVICE_MAX_ON_DEVICE_QUEUES, CL_DEVICE_MAX_ON_DEVICE_EVENTS,
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES}) {
    device.set<cl_uint>(name, 0);
  }
  for (const cl_device_info name :
       {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN})
    device.set<cl_bitfield>(name, 0);
  device.setList<cl_device_partition_property>(CL_DEVICE_PARTITION_PROPERTIES, {0});
  device.setList<cl_device_partition_property>(CL_DEVICE_PARTITION_TYPE, {});
}

}  // namespace

DeviceProperties gpuProperties(const Offers& offers) {
  DeviceProperties device = commonProperties(offers, sizeof(float));
  device.set<cl_device_type>(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU);
  device.setText(CL_DEVICE_VERSION, "OpenCL 3.1 GPU");
  device.set<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE, CL_LOCAL);
  device.set<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE);
  device.set<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
  device.set<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL);
  describeWhatIsLacking(device);
  return device;
}

void describeGlobalMemory(DeviceProperties& device, size_t total, size_t largest) {
  constexpr size_t largestPixel = 16;
  // Every memory object has room on the host too.
  total = std::min(total, hostMemorySize());
  largest = std::min(largest, total / 2);
  device.set<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE, total);
  device.set<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest);
  device.set<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
                     std::min(device.get<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), largest / largestPixel));
}

std::vector<Ref<Device>> GpuDevice::partition(std::span<const unsigned> /*sizes*/,
                                              const std::vector<cl_device_partition_property>& /*how*/) {
  fail(CL_INVALID_VALUE, "the device cannot be partitioned");
}

void GpuDevice::prepare(const Operation& operation) {
  session();
  const auto* launch = std::get_if<KernelLaunch>(&operation.work);
  if (launch == nullptr) return;
  require(std::ranges::equal(launch->range.localSize, maxLocalSize_, std::less_equal{}),
          CL_INVALID_WORK_ITEM_SIZE, "local_work_size exceeds CL_DEVICE_MAX_WORK_ITEM_SIZES");
  static_cast<Program&>(*launch->program).prepare(*launch);
}

GpuDevice::Session& GpuDevice::session() {
  require(generation_ == processGeneration(), CL_DEVICE_NOT_AVAILABLE,
          "a GPU's driver does not work after a fork");
  std::call_once(opened_, [this] {
    const DriverStart start;
    session_ = std::make_unique<Session>(this);
    // Handlers run newest first, so ours precedes the driver's.
    on_exit([](int /*status*/, void* device) { static_cast<GpuDevice*>(device)->close(); }, this);
  });
  return *session_;
}

void GpuDevice::close() noexcept {
  if (generation_ != processGeneration()) return;
  try {
    if (session().scheduler.drain(patienceAtExit)) return stream().close();
    stream().abandon();
  } catch (const std::exception&) {
    reportCurrentException(nullptr, "leaving the GPU");
  }
}

}  // namespace poclstatic::gpu
