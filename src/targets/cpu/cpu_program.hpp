#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/host_memory.hpp"
#include "targets/cpu/checks/inspection.hpp"
#include "targets/cpu/kernel_code.hpp"

namespace poclstatic::cpu {

class CpuKernel final : public DeviceKernel {
 public:
  CpuKernel(const std::shared_ptr<const Module>& module, size_t index)
      : code(module, module->kernels[index]) {}

  size_t maxGroupSize() const override { return code.maxGroupSize(); }
  size_t preferredGroupSizeMultiple() const override { return code.preferredGroupSizeMultiple(); }
  size_t subGroupSize() const override { return code.subGroupSize(); }
  Size3 suggestedLocalSize(const NdRange& range, unsigned computeUnits) const override {
    return code.suggestedLocalSize(range.dimensions, range.globalSize, computeUnits);
  }

  KernelCode code;
  /// It has been compiled once, so a later launch need not look for errors at its enqueue.
  std::atomic<bool> proven{false};
};

class CpuProgram final : public DeviceProgram {
 public:
  explicit CpuProgram(std::shared_ptr<const Module> module);
  ~CpuProgram() override;

  CpuKernel& kernel(size_t index) override;
  std::string log() const override;
  /// Null unless its kernels are checked.
  KnownFaults* faults() const { return faults_.get(); }
  /// The block of program-scope variables, or null.
  void* data() const { return data_.data(); }

  /// Whether the variables' constructors have run.
  bool constructed() const { return constructed_.load(std::memory_order_acquire); }
  /// Calls `run(kernelIndex)` for each constructor, unless another thread has.
  template <class Run>
  void construct(const Run& run) {
    const std::scoped_lock lock(constructing_);
    if (constructed()) return;
    for (const uint32_t constructor : module()->data.constructors) run(constructor);
    constructed_.store(true, std::memory_order_release);
  }

 private:
  std::vector<std::atomic<CpuKernel*>> kernels_;
  HostMemory data_;
  std::unique_ptr<KnownFaults> faults_;
  std::string report_;  // of its vectorisation, for launches of the likeliest kind
  std::mutex constructing_;
  std::atomic<bool> constructed_;
};

}  // namespace poclstatic::cpu
