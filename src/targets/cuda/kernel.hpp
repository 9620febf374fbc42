#pragma once

#include <list>
#include <mutex>
#include <optional>

#include "targets/cuda/codegen/variant.hpp"
#include "targets/cuda/stream.hpp"
#include "targets/gpu/program.hpp"

namespace poclstatic::cuda {

/// What a kernel needs of its GPU.
struct Target {
  Stream& stream;
  unsigned capability;
  unsigned computeUnits;
};

/// A kernel and the variants that have been compiled for its launches.
class Kernel final : public DeviceKernel {
 public:
  Kernel(const Target& target, const Module& module, const KernelInfo& info);
  ~Kernel() override;

  size_t maxGroupSize() const override { return maxWorkGroupSize; }
  size_t preferredGroupSizeMultiple() const override { return warpSize; }
  size_t subGroupSize() const override { return subGroupSize_; }
  Size3 suggestedLocalSize(const NdRange& range, unsigned computeUnits) const override;

  /// Makes sure of a variant that suits the launch, and that is not the quick one if it is for keeps. Throws
  /// Error.
  void compile(const KernelLaunch& launch, bool isForKeeps);
  void issue(const KernelLaunch& launch, gpu::Bindings& bindings);

 private:
  struct Loaded {
    Facts facts;
    Variant variant;
    CUmodule module = nullptr;
    CUfunction function = nullptr;
  };
  struct History {
    uint64_t quickSince = 0;
    /// The scalar arguments that every large launch so far has agreed on.
    std::vector<Facts::Value> steady;
    uint64_t launches = 0;
    uint64_t since = 0;
    bool folded = false;
  };

  Size3 localSizeOf(const KernelLaunch& launch) const;
  uint32_t roomFor(const KernelLaunch& launch) const;
  Facts factsOf(const KernelLaunch& launch) const;
  const Loaded* find(const KernelLaunch& launch, const Facts& known) const;
  bool deservesTuning(const KernelLaunch& launch) const;
  bool deservesFolding(const KernelLaunch& launch);
  void add(const KernelLaunch& launch, Facts facts, bool preferred);

  Target target_;
  size_t subGroupSize_;
  std::optional<size_t> forcedItems_;
  bool startsTuned_;
  std::mutex compiling_;
  History history_;
  mutable Lock lock_;
  std::list<Loaded> variants_;  // the most specialised first, and the quick one last
};

}  // namespace poclstatic::cuda
