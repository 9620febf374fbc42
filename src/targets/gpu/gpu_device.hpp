#pragma once

#include "runtime/process.hpp"
#include "targets/common_properties.hpp"
#include "targets/gpu/scheduler.hpp"

namespace poclstatic::gpu {

/// A GPU whose stream is opened at first use. A target adds the stream and its programs.
class GpuDevice : public Device {
 public:
  std::vector<unsigned> affinityGroups(cl_device_affinity_domain /*domain*/) const override { return {}; }
  std::vector<Ref<Device>> partition(std::span<const unsigned> sizes,
                                     const std::vector<cl_device_partition_property>& how) override;

  DeviceMemory* ownMemory() override { return &session().executor.memory(); }
  void prepare(const Operation& operation) override;
  bool runIfQuick(Operation& /*operation*/, Command* /*command*/) override { return false; }
  void submit(Command& command, bool awaited) noexcept override {
    session_->scheduler.submit(command, awaited);
  }
  void await(Command& command) noexcept override { session_->scheduler.await(command); }
  void copyNow(std::byte* target, const std::byte* source, size_t size, Staging staging) override {
    host_.copyNow(target, source, size, staging);
  }

 protected:
  GpuDevice(DeviceProperties properties, LanguageSupport language, Device& host)
      : Device(std::move(properties), std::move(language), nullptr), host_(host) {}

  Stream& stream() { return *session().stream; }

 private:
  /// A GPU that is in use. Opening one takes long, and much of its memory.
  struct Session {
    explicit Session(const GpuDevice* device)
        : stream(device->open()), executor(*stream, device->host_), scheduler(*stream, executor) {}

    std::unique_ptr<Stream> stream;
    Executor executor;
    Scheduler scheduler;
  };

  virtual std::unique_ptr<Stream> open() const = 0;
  Session& session();
  void close() noexcept;

  Device& host_;
  Size3 maxLocalSize_ = property<Size3>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  uint32_t generation_ = processGeneration();
  std::once_flag opened_;
  std::unique_ptr<Session> session_;  // There is one before there is a queue.
};

/// The common properties, and those that every GPU has or lacks.
DeviceProperties gpuProperties(const Offers& offers);
/// Given what the driver allows, in all and in one allocation.
void describeGlobalMemory(DeviceProperties& device, size_t total, size_t largest);

}  // namespace poclstatic::gpu
