#include "targets/cuda/cuda_device.hpp"

#include <deque>

#include "targets/cuda/kernel.hpp"
#include "targets/cuda/properties.hpp"
#include "targets/cuda/stored_code.hpp"
#include "targets/gpu/gpu_device.hpp"

namespace poclstatic::cuda {
namespace {

class Program final : public gpu::Program {
 public:
  Program(std::shared_ptr<const Module> module, DeviceMemory& memory, const Target& target)
      : gpu::Program(std::move(module), memory) {
    for (const KernelInfo& info : this->module()->kernels) {
      if (warpSize % subGroupSizeOf(info) != 0)
        fail(CL_BUILD_PROGRAM_FAILURE,
             "'" + info.name + "' requires a sub-group size that does not divide 32");
      kernels_.emplace_back(target, *this->module(), info);
    }
  }

  Kernel& kernel(size_t index) override { return kernels_[index]; }

 private:
  void compile(const KernelLaunch& launch) override { kernel(launch.kernelIndex).compile(launch, false); }
  void tune(const KernelLaunch& launch) override { kernel(launch.kernelIndex).compile(launch, true); }
  void issue(const KernelLaunch& launch, gpu::Bindings& bindings) override {
    kernel(launch.kernelIndex).issue(launch, bindings);
  }

  std::deque<Kernel> kernels_;
};

class CudaDevice final : public gpu::GpuDevice {
 public:
  CudaDevice(const Hardware& hardware, Device& host)
      : GpuDevice(hardware.properties(), offers().language(), host), hardware_(hardware) {}

  Ref<DeviceProgram> load(std::shared_ptr<const Module> module) override {
    if (!compiler().isAvailable()) requireStoredTarget(*module, hardware_.capability());
    const Target target{static_cast<Stream&>(stream()), hardware_.capability(),
                        property<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)};
    return make<Program>(std::move(module), *ownMemory(), target);
  }

 private:
  std::unique_ptr<gpu::Stream> open() const override {
    return std::make_unique<Stream>(hardware_.driver, hardware_.device);
  }

  Hardware hardware_;
};

}  // namespace

std::vector<Ref<Device>> discoverDevices(Device& host) {
  std::vector<Ref<Device>> devices;
  const Driver* driver = Driver::open();
  int count = 0;
  if (driver == nullptr || driver->cuDeviceGetCount(&count) != CUDA_SUCCESS) return devices;
  for (int index = 0; index < count; ++index) {
    try {
      Hardware hardware{*driver, 0};
      driver->check(driver->cuDeviceGet(&hardware.device, index), "finding a GPU");
      if (hardware.isSupported()) devices.emplace_back(make<CudaDevice>(hardware, host));
    } catch (const Error&) {
      reportCurrentException(nullptr, "listing the GPUs");
    }
  }
  return devices;
}

}  // namespace poclstatic::cuda
