#include "targets/cuda/driver.hpp"

#include <memory>

#include "runtime/error.hpp"
#include "targets/gpu/library.hpp"

namespace poclstatic::cuda {
namespace {

/// The first that reads the PTX that we write.
constexpr int minVersion = 12010;

}  // namespace

const Driver* Driver::open() {
  const gpu::DriverStart start;
  gpu::Library library("libcuda.so.1");
  auto driver = std::make_unique<Driver>();
#define POCLSTATIC_QUOTE(name) #name
#define POCLSTATIC_BIND(name) library.bind(driver->name, POCLSTATIC_QUOTE(name));
  POCLSTATIC_CUDA_FUNCTIONS(POCLSTATIC_BIND)
  library.bind(driver->eventElapsedTime, "cuEventElapsedTime");
  const bool usable = library.isComplete() && driver->cuDriverGetVersion(&driver->version) == CUDA_SUCCESS &&
                      driver->version >= minVersion && driver->cuInit(0) == CUDA_SUCCESS;
  return usable ? driver.release() : nullptr;
}

void Driver::check(CUresult result, const char* doing, cl_int outOfMemory) const {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? outOfMemory : CL_OUT_OF_RESOURCES,
       std::string(doing) + ": " + (text != nullptr ? text : "an unknown error of the driver"));
}

}  // namespace poclstatic::cuda
