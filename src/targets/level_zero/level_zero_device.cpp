#include "targets/level_zero/level_zero_device.hpp"

#include "targets/gpu/gpu_device.hpp"
#include "targets/level_zero/kernel.hpp"

namespace poclstatic::level_zero {
namespace {

/// Every kernel is built at once, so that the driver's verdict is the build's.
class Program final : public gpu::Program {
 public:
  Program(std::shared_ptr<const Module> module, DeviceMemory& memory, Stream& stream)
      : gpu::Program(std::move(module), memory) {
    for (const KernelInfo& info : this->module()->kernels)
      log_ += kernels_.emplace_back(stream, memory, *this->module(), info).log();
  }

  Kernel& kernel(size_t index) override { return kernels_[index]; }
  std::string log() const override { return log_; }

 private:
  void issue(const KernelLaunch& launch, gpu::Bindings& bindings) override {
    kernels_[launch.kernelIndex].issue(launch, bindings);
  }

  std::deque<Kernel> kernels_;
  std::string log_;
};

class LevelZeroDevice final : public gpu::GpuDevice {
 public:
  LevelZeroDevice(const Hardware& hardware, Device& host)
      : GpuDevice(hardware.properties(), hardware.offers().language(), host), hardware_(hardware) {}

  Ref<DeviceProgram> load(std::shared_ptr<const Module> module) override {
    return make<Program>(std::move(module), *ownMemory(), static_cast<Stream&>(stream()));
  }

 private:
  std::unique_ptr<gpu::Stream> open() const override { return std::make_unique<Stream>(hardware_); }

  Hardware hardware_;
};

}  // namespace

std::vector<Ref<Device>> discoverDevices(Device& host) {
  std::vector<Ref<Device>> devices;
  const Loader* api = Loader::open();
  if (api == nullptr) return devices;
  try {
    for (ze_driver_handle_t handle : listOf(ze_driver_handle_t{}, api->zeDriverGet)) {
      const auto driver = std::make_shared<Driver>(*api, handle);
      if (driver->apiVersion < ZE_API_VERSION_1_2) continue;
      for (ze_device_handle_t device : listOf(ze_device_handle_t{}, api->zeDeviceGet, handle)) {
        const Hardware hardware(driver, device);
        if (hardware.isSupported()) devices.emplace_back(make<LevelZeroDevice>(hardware, host));
      }
    }
  } catch (const Error&) {
    reportCurrentException(nullptr, "listing the GPUs");
  }
  return devices;
}

}  // namespace poclstatic::level_zero
