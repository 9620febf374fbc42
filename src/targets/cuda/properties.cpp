#include "targets/cuda/properties.hpp"

#include <CL/cl_ext.h>

#include "targets/cuda/codegen/variant.hpp"
#include "targets/gpu/gpu_device.hpp"

namespace poclstatic::cuda {
namespace {

constexpr size_t maxBlockDepth = 64;
/// A block has this much shared memory without asking for more.
constexpr size_t localMemorySize = size_t{48} << 10;

void describeIdentity(DeviceProperties& device, const Hardware& hardware) {
  const Driver& driver = hardware.driver;
  std::array<char, 256> name{};
  driver.check(driver.cuDeviceGetName(name.data(), name.size() - 1, hardware.device), "naming the GPU");
  CUuuid uuid{};
  driver.check(driver.cuDeviceGetUuid(&uuid, hardware.device), "naming the GPU");
  device.setText(CL_DEVICE_NAME, name.data());
  device.setText(CL_DEVICE_VENDOR, "NVIDIA Corporation");
  device.set<cl_uint>(CL_DEVICE_VENDOR_ID, 0x10de);
  device.set<CUuuid>(CL_DEVICE_UUID, uuid);
  device.set<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY,
                      hardware.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000);
}

void describeMemory(DeviceProperties& device, const Hardware& hardware) {
  size_t total = 0;
  hardware.driver.check(hardware.driver.cuDeviceTotalMem(&total, hardware.device),
                        "measuring the GPU's memory");
  gpu::describeGlobalMemory(device, total, total);
  device.set<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 128);
  device.set<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
                       hardware.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
  device.set<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, localMemorySize);
  device.set<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT,
                      hardware.attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED));
}

void describeExecution(DeviceProperties& device, const Hardware& hardware) {
  device.set<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS,
                      hardware.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  device.set<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, maxWorkGroupSize);
  device.set<Size3>(CL_DEVICE_MAX_WORK_ITEM_SIZES, {maxWorkGroupSize, maxWorkGroupSize, maxBlockDepth});
  device.set<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, warpSize);
  device.set<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS, maxWorkGroupSize / subGroupSizes.front());
  device.set<cl_bool>(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_TRUE);
  device.set<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION, 1000);
}

}  // namespace

Offers offers() {
  static constexpr std::array extensions{Offer{"cl_khr_subgroups"}};
  return Offers(extensions);
}

unsigned Hardware::attribute(CUdevice_attribute name) const {
  int value = 0;
  driver.check(driver.cuDeviceGetAttribute(&value, name, device), "describing the GPU");
  return static_cast<unsigned>(value);
}

unsigned Hardware::capability() const {
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

bool Hardware::isSupported() const {
  return capability() >= 75 && attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0 &&
         attribute(CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM) != 0;
}

DeviceProperties Hardware::properties() const {
  DeviceProperties answers = gpu::gpuProperties(offers());
  describeIdentity(answers, *this);
  describeMemory(answers, *this);
  describeExecution(answers, *this);
  return answers;
}

}  // namespace poclstatic::cuda
