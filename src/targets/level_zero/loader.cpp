#include "targets/level_zero/loader.hpp"

#include <array>
#include <cstdio>
#include <memory>

#include "runtime/error.hpp"
#include "runtime/sync.hpp"
#include "targets/gpu/library.hpp"

namespace poclstatic::level_zero {
namespace {

constinit std::atomic<int32_t> callsInProgress{0};
constinit std::atomic<bool> isExiting{false};
constinit std::atomic<uint32_t> openedIn{0};

std::string describe(ze_result_t result) {
  switch (result) {
    case ZE_RESULT_ERROR_UNINITIALIZED: return "the driver has shut down, or belongs to the parent process";
    case ZE_RESULT_ERROR_DEVICE_LOST: return "the device is lost";
    case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory";
    case ZE_RESULT_ERROR_UNSUPPORTED_SIZE: return "that is more memory than the driver allows";
    case ZE_RESULT_ERROR_MODULE_BUILD_FAILURE: return "the driver cannot compile it";
    default: break;
  }
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "Level Zero's error %#x", static_cast<unsigned>(result));
  return text.data();
}

}  // namespace

Call::Call() { ++callsInProgress; }
Call::~Call() { --callsInProgress; }
bool Call::isAllowed() { return !isExiting.load() && openedIn.load() == processGeneration(); }

/// A build can take longer than an exit should.
void Call::endAll() {
  constexpr long millisecond = 1'000'000;
  isExiting.store(true);
  for (int nap = 0; nap < 1000 && callsInProgress.load() != 0; ++nap)
    napOn(callsInProgress, callsInProgress.load(), millisecond);
}

const Loader* Loader::open() {
  const gpu::DriverStart start;
  openedIn.store(processGeneration());
  gpu::Library library("libze_loader.so.1");
  auto loader = std::make_unique<Loader>();
#define POCLSTATIC_BIND(name) library.bind(loader->name.pointer, #name);
  POCLSTATIC_LEVEL_ZERO_FUNCTIONS(POCLSTATIC_BIND)
  const bool usable = library.isComplete() && loader->zeInit(ZE_INIT_FLAG_GPU_ONLY) == ZE_RESULT_SUCCESS;
  return usable ? loader.release() : nullptr;
}

void check(ze_result_t result, const char* doing, cl_int outOfMemory) {
  if (result == ZE_RESULT_SUCCESS) return;
  const bool lacksMemory = result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
                           result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY ||
                           result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  fail(lacksMemory ? outOfMemory : CL_OUT_OF_RESOURCES, std::string(doing) + ": " + describe(result));
}

}  // namespace poclstatic::level_zero
