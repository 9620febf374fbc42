#include "targets/level_zero/hardware.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <spirv/unified1/spirv.hpp>

#include "targets/gpu/gpu_device.hpp"

namespace poclstatic::level_zero {
namespace {

/// What is set aside for aligning the local variables and arguments.
constexpr size_t localPadding = 2048;

cl_device_fp_config configOf(ze_device_fp_flags_t flags) {
  cl_device_fp_config config = 0;
  for (const auto& [flag, bit] : {std::pair{ZE_DEVICE_FP_FLAG_DENORM, CL_FP_DENORM},
                                  {ZE_DEVICE_FP_FLAG_INF_NAN, CL_FP_INF_NAN},
                                  {ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST, CL_FP_ROUND_TO_NEAREST},
                                  {ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO, CL_FP_ROUND_TO_ZERO},
                                  {ZE_DEVICE_FP_FLAG_ROUND_TO_INF, CL_FP_ROUND_TO_INF},
                                  {ZE_DEVICE_FP_FLAG_FMA, CL_FP_FMA},
                                  {ZE_DEVICE_FP_FLAG_SOFT_FLOAT, CL_FP_SOFT_FLOAT}}) {
    if ((flags & flag) != 0) config |= bit;
  }
  return config;
}

void describeIdentity(DeviceProperties& device, const ze_device_properties_t& general) {
  constexpr uint32_t intel = 0x8086;
  device.setText(CL_DEVICE_NAME, general.name);
  device.setText(CL_DEVICE_VENDOR, general.vendorId == intel ? "Intel(R) Corporation" : "Level Zero");
  device.set<cl_uint>(CL_DEVICE_VENDOR_ID, general.vendorId);
  device.set<ze_device_uuid_t>(CL_DEVICE_UUID, general.uuid);
  device.set<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY, general.coreClockRate);
}

void describeMemory(DeviceProperties& device, const Hardware& hardware) {
  const Loader& api = hardware.driver->api;
  const auto memories =
      listOf(blank<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES),
             api.zeDeviceGetMemoryProperties, hardware.device);
  require(!memories.empty(), CL_DEVICE_NOT_AVAILABLE, "the GPU has no memory");
  gpu::describeGlobalMemory(device, memories.front().totalSize, hardware.general.maxMemAllocSize);
  size_t cacheSize = 0;
  for (const auto& cache :
       listOf(blank<ze_device_cache_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES),
              api.zeDeviceGetCacheProperties, hardware.device))
    cacheSize = std::max(cacheSize, cache.cacheSize);
  device.set<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cacheSize);
  device.set<cl_uint>(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cacheLine);
  device.set<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, hardware.compute.maxSharedLocalMemory - localPadding -
                                                     gpu::scratchSize(hardware.maxGroupSize()));
  device.set<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT,
                      (hardware.general.flags & ZE_DEVICE_PROPERTY_FLAG_ECC) != 0);
}

void describeExecution(DeviceProperties& device, const Hardware& hardware) {
  const ze_device_properties_t& general = hardware.general;
  const size_t most = hardware.maxGroupSize();
  const std::vector<size_t> sizes = hardware.subGroupSizes();
  device.set<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, hardware.computeUnits());
  device.set<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE, most);
  device.set<Size3>(CL_DEVICE_MAX_WORK_ITEM_SIZES,
                    {most, std::min<size_t>(most, hardware.compute.maxGroupSizeY),
                     std::min<size_t>(most, hardware.compute.maxGroupSizeZ)});
  device.set<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizes.back());
  device.set<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS, most / sizes.front());
  device.setList(CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizes);
  // With their padding and the launch's own words, these fit in the 255 parameters that SPIR-V allows.
  device.set<size_t>(CL_DEVICE_MAX_PARAMETER_SIZE, 1024);
  device.set<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION,
                     divideRoundingUp(1'000'000'000, general.timerResolution));
}

void describeArithmetic(DeviceProperties& device, const Hardware& hardware) {
  const ze_device_module_properties_t& modules = hardware.modules;
  const bool roundsDivision = (modules.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT) != 0;
  device.set<cl_device_fp_config>(CL_DEVICE_HALF_FP_CONFIG, configOf(modules.fp16flags));
  device.set<cl_device_fp_config>(
      CL_DEVICE_SINGLE_FP_CONFIG,
      configOf(modules.fp32flags) | (roundsDivision ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0));
  const bool doubles = hardware.dialect().doubles;
  device.set<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG, doubles ? configOf(modules.fp64flags) : 0);
  if (doubles) return;
  device.set<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, 0);
  device.set<cl_uint>(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 0);
  device.set<cl_device_fp_atomic_capabilities_ext>(CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, 0);
}

template <class T>
void withdraw(DeviceProperties& device, cl_device_info name, const auto& isLacking) {
  const std::string& bytes = *device.find(name);
  std::vector<T> list(bytes.size() / sizeof(T));
  std::memcpy(static_cast<void*>(list.data()), bytes.data(), bytes.size());
  std::erase_if(list, isLacking);
  device.setList(name, list);
}

void describeSpirv(DeviceProperties& device, const Dialect& dialect) {
  withdraw<const char*>(device, CL_DEVICE_SPIRV_EXTENSIONS, [&](std::string_view name) {
    return name == "SPV_INTEL_arbitrary_precision_integers";
  });
  withdraw<uint32_t>(device, CL_DEVICE_SPIRV_CAPABILITIES, [&](uint32_t capability) {
    switch (capability) {
      case spv::CapabilityArbitraryPrecisionIntegersINTEL: return true;
      case spv::CapabilityFloat64:
      case spv::CapabilityAtomicFloat64AddEXT:
      case spv::CapabilityAtomicFloat64MinMaxEXT: return !dialect.doubles;
      case spv::CapabilityGroupNonUniformArithmetic:
      case spv::CapabilityGroupNonUniformBallot:
      case spv::CapabilityGroupNonUniformClustered:
      case spv::CapabilityGroupNonUniformVote: return !dialect.nonUniformGroups;
      default: return false;
    }
  });
}

}  // namespace

Hardware::Hardware(std::shared_ptr<Driver> owner, ze_device_handle_t handle)
    : driver(std::move(owner)), device(handle) {
  const Loader& api = driver->api;
  check(api.zeDeviceGetProperties(device, &general), "describing the GPU");
  if (general.type != ZE_DEVICE_TYPE_GPU) return;
  check(api.zeDeviceGetComputeProperties(device, &compute), "describing the GPU");
  check(api.zeDeviceGetModuleProperties(device, &modules), "describing the GPU");
  const auto groups =
      listOf(blank<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES),
             api.zeDeviceGetCommandQueueGroupProperties, device);
  const auto group = std::ranges::find_if(groups, [](const auto& candidate) {
    constexpr uint32_t needed =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    return (candidate.flags & needed) == needed && candidate.maxMemoryFillPatternSize >= sizeof(uint32_t);
  });
  if (group != groups.end()) queueGroup = group - groups.begin();
}

bool Hardware::isSupported() const {
  // The built-ins convert halves, and printf counts in 64 bits.
  constexpr uint32_t needed = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  constexpr size_t leastLocalMemory = size_t{32} << 10;
  return queueGroup && (modules.flags & needed) == needed &&
         modules.spirvVersionSupported >= ZE_MAKE_VERSION(1, 2) && !subGroupSizes().empty() &&
         general.timerResolution != 0 &&
         compute.maxSharedLocalMemory >= leastLocalMemory + localPadding + gpu::scratchSize(maxGroupSize());
}

std::vector<size_t> Hardware::subGroupSizes() const {
  const std::span offered(compute.subGroupSizes, compute.numSubGroupSizes);
  std::vector<size_t> sizes;
  std::ranges::copy_if(poclstatic::subGroupSizes, std::back_inserter(sizes),
                       [&](size_t size) { return std::ranges::find(offered, size) != offered.end(); });
  return sizes;
}

Dialect Hardware::dialect() const {
  Dialect dialect{.doubles = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0,
                  .nonUniformGroups = driver->hasNonUniformGroups};
  const std::vector<size_t> sizes = subGroupSizes();
  if (std::ranges::count(sizes, dialect.usualSubGroupSize) == 0) dialect.usualSubGroupSize = sizes.back();
  return dialect;
}

Offers Hardware::offers() const {
  const auto isLacking = [dialect = dialect()](std::string_view name) {
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    return (!dialect.doubles && has("fp64")) ||
           (!dialect.nonUniformGroups &&
            (has("subgroup_non_uniform") || has("subgroup_ballot") || has("subgroup_clustered")));
  };
  Offers offered;
  std::erase_if(offered.features, isLacking);
  std::erase_if(offered.extensions, [&](const Offer& offer) { return isLacking(offer.name); });
  return offered;
}

DeviceProperties Hardware::properties() const {
  DeviceProperties answers = gpu::gpuProperties(offers());
  describeIdentity(answers, general);
  describeMemory(answers, *this);
  describeExecution(answers, *this);
  describeArithmetic(answers, *this);
  describeSpirv(answers, dialect());
  return answers;
}

}  // namespace poclstatic::level_zero
