#include "targets/cpu/properties.hpp"

#include <CL/cl_ext.h>

#include "architecture/architecture.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/sync.hpp"
#include "targets/common_properties.hpp"
#include "targets/cpu/kernel_code.hpp"
#include "targets/cpu/topology.hpp"

namespace poclstatic::cpu {
namespace {

constexpr auto extensions = std::to_array<Offer>({
    {"cl_khr_priority_hints"},
    {"cl_ext_buffer_device_address", CL_MAKE_VERSION(1, 0, 2)},
    {"cl_intel_unified_shared_memory", CL_MAKE_VERSION(1, 1, 0)},
    {"cl_pocl_content_size"},
});

constexpr std::array features{"__opencl_c_device_enqueue", "__opencl_c_pipes"};

void describeIdentity(DeviceProperties& device) {
  const architecture::Processor processor = architecture::identifyProcessor();
  device.set<cl_device_type>(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU);
  device.setText(CL_DEVICE_NAME, processor.name);
  device.setText(CL_DEVICE_VENDOR, processor.vendor);
  device.set<cl_uint>(CL_DEVICE_VENDOR_ID, processor.vendorId);
  device.set<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY, clockMegahertz());
  // Some clients refuse a device whose version mentions the platform's name.
  device.setText(CL_DEVICE_VERSION, "OpenCL 3.1 CPU");
  device.set<Uuid>(CL_DEVICE_UUID, uuidOf(processor.name));
}

void describeMemory(DeviceProperties& device) {
  device.set<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE, hostMemorySize());
  device.set<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, hostMemorySize() / 2);
  device.set<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cacheLine);
  device.set<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, lastLevelCacheSize());
  device.set<cl_device_local_mem_type>(CL_DEVICE_LOCAL_MEM_TYPE, CL_GLOBAL);
  device.set<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, localMemoryLimit);
  device.set<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_FALSE);
  device.set<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY, CL_TRUE);
  device.set<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES,
                                         CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                             CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS);
  for (const cl_device_info name :
       {CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL,
        CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
        CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
        CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL}) {
    device.set<cl_device_unified_shared_memory_capabilities_intel>(
        name, CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                  CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                  CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL);
  }
}

void describePipes(DeviceProperties& device) {
  device.set<cl_bool>(CL_DEVICE_PIPE_SUPPORT, CL_TRUE);
  device.set<cl_uint>(CL_DEVICE_MAX_PIPE_ARGS, 16);
  device.set<cl_uint>(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, 1);
  device.set<cl_uint>(CL_DEVICE_PIPE_MAX_PACKET_SIZE, 1024);
}

void describeExecution(DeviceProperties& device, cl_uint vectorBytes) {
  device.set<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, maxWorkGroupSize);
  device.set<Size3>(CL_DEVICE_MAX_WORK_ITEM_SIZES, {maxWorkGroupSize, maxWorkGroupSize, maxWorkGroupSize});
  device.set<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, vectorBytes / sizeof(float));
  device.set<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS, maxWorkGroupSize / subGroupSizes.front());
  device.set<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES,
                                          CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
}

void describeDeviceQueues(DeviceProperties& device) {
  device.set<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
                                          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  device.set<cl_device_device_enqueue_capabilities>(
      CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
  device.set<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, 1 << 20);
  device.set<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 64 << 20);
  device.set<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_QUEUES, 16);
  device.set<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_EVENTS, 4096);
  device.set<cl_device_command_buffer_capabilities_khr>(
      CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
      device.get<cl_device_command_buffer_capabilities_khr>(CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR) |
          CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR);
}

}  // namespace

DeviceProperties deviceProperties() {
  const cl_uint vectorBytes = hostLevel().unit.registerBytes;
  DeviceProperties device = commonProperties(Offers(extensions, features), vectorBytes);
  describeIdentity(device);
  describeMemory(device);
  describePipes(device);
  describeExecution(device, vectorBytes);
  describeDeviceQueues(device);
  return device;
}

LanguageSupport languageSupport() { return Offers(extensions, features).language(); }

}  // namespace poclstatic::cpu
