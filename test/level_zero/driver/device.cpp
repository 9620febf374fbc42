// The driver, its one device and their queries.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "driver.hpp"

test_driver::Control* testDriverControl() {
  static constinit test_driver::Control control;
  return &control;
}

namespace test_driver {
namespace {

constexpr uint64_t ticksPerSecond = 19'200'000;

constinit std::mutex exclusiveMutex;

std::set<const void*>& exclusiveHandles() {
  static auto& handles = *new std::set<const void*>;
  return handles;
}

template <class Handle>
Handle theOnly() {
  static int object = 0;
  return reinterpret_cast<Handle>(&object);
}

ze_result_t describeDevice(ze_device_handle_t /*device*/, ze_device_properties_t* out) {
  const bool inTicks = out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  expect(inTicks || out->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, "set stype");
  out->type = ZE_DEVICE_TYPE_GPU;
  out->vendorId = 0x8086;
  out->coreClockRate = 1000;
  out->maxMemAllocSize = maxAllocationSize;
  out->numSlices = 1;
  out->numSubslicesPerSlice = 2;
  out->timerResolution = inTicks ? ticksPerSecond : 1'000'000'000 / ticksPerSecond;
  out->timestampValidBits = profile().timestampBits;
  out->uuid = {{1}};
  std::snprintf(out->name, sizeof out->name, "Level Zero test device");
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeCompute(ze_device_handle_t /*device*/, ze_device_compute_properties_t* out) {
  expect(out->stype == ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES, "set stype");
  const uint32_t size = profile().maxGroupSize;
  const uint32_t count = profile().maxGroupCount;
  *out = {out->stype, nullptr,         size, size,       size, maxGroupDepth, count, count,
          count,      localMemorySize, 3,    {8, 16, 32}};
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeModules(ze_device_handle_t /*device*/, ze_device_module_properties_t* out) {
  expect(out->stype == ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES, "set stype");
  constexpr uint32_t ieee = ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN |
                            ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST | ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO |
                            ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA;
  out->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
  out->flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS |
               (profile().hasDoubles ? ZE_DEVICE_MODULE_FLAG_FP64 : 0);
  out->fp16flags = ieee;
  out->fp32flags = ieee | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
  out->fp64flags = profile().hasDoubles ? ieee : 0;
  out->maxArgumentsSize = maxArgumentsSize;
  out->nativeKernelSupported = {{1}};
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeQueues(ze_device_handle_t /*device*/, uint32_t* count,
                           ze_command_queue_group_properties_t* out) {
  constexpr auto type = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  constexpr uint32_t copies = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  return answer({{type, nullptr, copies, 1, 1},
                 {type, nullptr, copies | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE, 4, 1}},
                count, out);
}

}  // namespace

void expect(bool kept, const std::string& rule) {
  if (kept) return;
  std::fprintf(stderr, "test driver: a client must %s\n", rule.c_str());
  std::abort();
}

const Profile& profile() {
  static constexpr Profile current{ZE_API_VERSION_1_12, true, true, 1024, UINT32_MAX, 36};
  static constexpr Profile old{ZE_API_VERSION_1_3, false, false, 256, 1000, 32};
  static const bool isOld = [] {
    const char* choice = std::getenv("TEST_DRIVER_DEVICE");
    return choice != nullptr && std::string_view(choice) == "old";
  }();
  return isOld ? old : current;
}

/// Wraps a second after it is first read.
uint64_t readTimer() {
  using namespace std::chrono;
  static const auto wrap = steady_clock::now() + 1s;
  const auto ticks =
      duration_cast<duration<int64_t, std::ratio<1, ticksPerSecond>>>(steady_clock::now() - wrap);
  return static_cast<uint64_t>(ticks.count()) % (uint64_t{1} << profile().timestampBits);
}

Exclusive::Exclusive(const void* handle) : handle_(handle) {
  const std::scoped_lock lock(exclusiveMutex);
  expect(exclusiveHandles().insert(handle).second,
         "use a list, a kernel or a pool from one thread at a time");
}

Exclusive::~Exclusive() {
  const std::scoped_lock lock(exclusiveMutex);
  exclusiveHandles().erase(handle_);
}

}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(Global, global) {
  table.pfnInit = [](ze_init_flags_t) { return ZE_RESULT_SUCCESS; };
}

TEST_DRIVER_TABLE(Driver, driver) {
  table.pfnGet = [](uint32_t* count, ze_driver_handle_t* out) {
    return answer({theOnly<ze_driver_handle_t>()}, count, out);
  };
  table.pfnGetApiVersion = [](ze_driver_handle_t, ze_api_version_t* out) {
    *out = profile().version;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetProperties = [](ze_driver_handle_t, ze_driver_properties_t* out) {
    out->driverVersion = profile().version;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetExtensionProperties = [](ze_driver_handle_t, uint32_t* count,
                                       ze_driver_extension_properties_t* out) {
    const ze_driver_extension_properties_t subGroups{ZE_SUBGROUPS_EXT_NAME, ZE_SUBGROUP_EXT_VERSION_1_0};
    return answer(std::vector(profile().hasSubGroupsExtension ? 1 : 0, subGroups), count, out);
  };
}

TEST_DRIVER_TABLE(Device, device) {
  table.pfnGet = [](ze_driver_handle_t, uint32_t* count, ze_device_handle_t* out) {
    const char* choice = std::getenv("TEST_DRIVER_DEVICE");
    const bool isAbsent = choice != nullptr && std::string_view(choice) == "none";
    return answer(std::vector(isAbsent ? 0 : 1, theOnly<ze_device_handle_t>()), count, out);
  };
  table.pfnGetProperties = describeDevice;
  table.pfnGetComputeProperties = describeCompute;
  table.pfnGetModuleProperties = describeModules;
  table.pfnGetCommandQueueGroupProperties = describeQueues;
  table.pfnGetMemoryProperties = [](ze_device_handle_t, uint32_t* count, ze_device_memory_properties_t* out) {
    return answer({{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, nullptr, 0, 1000, 64, memorySize, "DDR"}},
                  count, out);
  };
  table.pfnGetCacheProperties = [](ze_device_handle_t, uint32_t* count, ze_device_cache_properties_t* out) {
    return answer({{ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES, nullptr, 0, 1 << 20}}, count, out);
  };
  table.pfnGetGlobalTimestamps = [](ze_device_handle_t, uint64_t* host, uint64_t* device) {
    *host = *device = readTimer();
    return ZE_RESULT_SUCCESS;
  };
}

TEST_DRIVER_TABLE(Context, context) {
  table.pfnCreate = [](ze_driver_handle_t, const ze_context_desc_t* description, ze_context_handle_t* out) {
    expect(description->stype == ZE_STRUCTURE_TYPE_CONTEXT_DESC, "set stype");
    *out = theOnly<ze_context_handle_t>();
    return ZE_RESULT_SUCCESS;
  };
}

// The loader turns away a driver that lacks any table, even of the APIs for tools and system management.
TEST_DRIVER_TABLE(CommandQueue, command_queue) {}
TEST_DRIVER_TABLE(Fence, fence) {}
TEST_DRIVER_TABLE(Image, image) {}
TEST_DRIVER_TABLE(PhysicalMem, physical_mem) {}
TEST_DRIVER_TABLE(Sampler, sampler) {}
TEST_DRIVER_TABLE(VirtualMem, virtual_mem) {}

#define EMPTY(name)                                                                  \
  extern "C" ZE_DLLEXPORT ze_result_t name##ProcAddrTable(ze_api_version_t, void*) { \
    return ZE_RESULT_SUCCESS;                                                        \
  }
// clang-format off
EMPTY(zesGetDevice) EMPTY(zesGetDiagnostics) EMPTY(zesGetDriver) EMPTY(zesGetEngine) EMPTY(zesGetFabricPort)
EMPTY(zesGetFan) EMPTY(zesGetFirmware) EMPTY(zesGetFrequency) EMPTY(zesGetGlobal) EMPTY(zesGetLed)
EMPTY(zesGetMemory) EMPTY(zesGetOverclock) EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower) EMPTY(zesGetPsu)
EMPTY(zesGetRas) EMPTY(zesGetScheduler) EMPTY(zesGetStandby) EMPTY(zesGetTemperature) EMPTY(zetGetCommandList)
EMPTY(zetGetContext) EMPTY(zetGetDebug) EMPTY(zetGetDevice) EMPTY(zetGetKernel) EMPTY(zetGetMetric)
EMPTY(zetGetMetricGroup) EMPTY(zetGetMetricQuery) EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricStreamer)
EMPTY(zetGetModule) EMPTY(zetGetTracerExp)
    // clang-format on
