#include "targets/cuda/cuda_device.hpp"

#include <deque>

#include "runtime/process.hpp"
#include "targets/common_properties.hpp"
#include "targets/cuda/kernel.hpp"
#include "targets/cuda/properties.hpp"
#include "targets/gpu/scheduler.hpp"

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
      kernels_.emplace_back(target, info);
    }
  }

  Kernel& kernel(size_t index) override { return kernels_[index]; }

 private:
  void compile(const KernelLaunch& launch) override { kernel(launch.kernelIndex).compile(launch); }
  void issue(const KernelLaunch& launch, gpu::Bindings& bindings) override {
    kernel(launch.kernelIndex).issue(launch, bindings);
  }

  std::deque<Kernel> kernels_;
};

/// A GPU that is in use. Opening one takes long, and much of its memory.
struct Session {
  Session(const Hardware& hardware, Device* host)
      : stream(hardware.driver, hardware.device),
        target{stream, hardware.capability(), hardware.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)},
        executor(stream, *host),
        scheduler(stream, executor) {}

  Stream stream;
  Target target;
  gpu::Executor executor;
  gpu::Scheduler scheduler;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(const Hardware& hardware, Device& host)
      : Device(hardware.properties(), Offers().language(), nullptr), hardware_(hardware), host_(host) {}

  std::vector<unsigned> affinityGroups(cl_device_affinity_domain /*domain*/) const override { return {}; }
  std::vector<Ref<Device>> partition(std::span<const unsigned> /*sizes*/,
                                     const std::vector<cl_device_partition_property>& /*how*/) override {
    fail(CL_INVALID_VALUE, "the device cannot be partitioned");
  }

  DeviceMemory* ownMemory() override { return &session().executor.memory(); }

  Ref<DeviceProgram> load(std::shared_ptr<const Module> module) override {
    return make<Program>(std::move(module), *ownMemory(), session().target);
  }

  void prepare(const Operation& operation) override {
    session().scheduler.prepare();
    if (const auto* launch = std::get_if<KernelLaunch>(&operation.work))
      static_cast<Program&>(*launch->program).prepare(*launch);
  }

  bool runIfQuick(Operation& /*operation*/, Command* /*command*/) override { return false; }
  void submit(Command& command, bool awaited) noexcept override {
    session_.get(hardware_, &host_).scheduler.submit(command, awaited);
  }
  void await(Command& command) noexcept override { session_.get(hardware_, &host_).scheduler.await(command); }
  void copyNow(std::byte* target, const std::byte* source, size_t size) override {
    host_.copyNow(target, source, size);
  }

 private:
  Session& session() {
    require(generation_ == processGeneration(), CL_DEVICE_NOT_AVAILABLE,
            "NVIDIA's driver does not work after a fork");
    return session_.get(hardware_, &host_);
  }

  Hardware hardware_;
  Device& host_;
  uint32_t generation_ = processGeneration();
  PerProcess<Session> session_;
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
