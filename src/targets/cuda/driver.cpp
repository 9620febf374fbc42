#include "targets/cuda/driver.hpp"

#include <dlfcn.h>

#include <memory>

#include "runtime/error.hpp"

namespace poclstatic::cuda {
namespace {

/// The first that reads the PTX that we write.
constexpr int minVersion = 12010;

}  // namespace

const Driver* Driver::open() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  auto driver = std::make_unique<Driver>();
  bool complete = true;
  const auto bind = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    complete = complete && function != nullptr;
  };
#define POCLSTATIC_QUOTE(name) #name
#define POCLSTATIC_BIND(name) bind(driver->name, POCLSTATIC_QUOTE(name));
  POCLSTATIC_CUDA_FUNCTIONS(POCLSTATIC_BIND)
  bind(driver->eventElapsedTime, "cuEventElapsedTime");
  const bool usable = complete && driver->cuDriverGetVersion(&driver->version) == CUDA_SUCCESS &&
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
