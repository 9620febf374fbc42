#pragma once

#include "targets/gpu/program.hpp"
#include "targets/level_zero/binary.hpp"
#include "targets/level_zero/stream.hpp"

namespace poclstatic::level_zero {

/// A kernel whose one module suits every launch.
class Kernel final : public DeviceKernel {
 public:
  /// Throws Error.
  Kernel(Stream& stream, DeviceMemory& memory, const Module& module, const KernelInfo& info);
  ~Kernel() override;

  size_t maxGroupSize() const override { return maxGroupSize_; }
  size_t preferredGroupSizeMultiple() const override { return width_; }
  size_t subGroupSize() const override { return subGroupSize_; }
  Size3 suggestedLocalSize(const NdRange& range, unsigned computeUnits) const override;

  const std::string& log() const { return binary_.log; }
  void issue(const KernelLaunch& launch, gpu::Bindings& bindings);

 private:
  uint64_t updateTable(const gpu::Bindings& bindings);
  void setArguments(const LaunchHeader& header, const gpu::Bindings& bindings, size_t localBytes);

  Stream& stream_;
  const Hardware& hardware_;
  DeviceMemory& memory_;
  size_t subGroupSize_;
  Binary binary_;
  size_t width_ = 0;
  size_t maxGroupSize_ = 0;
  size_t ownLocalBytes_ = 0;

  std::mutex issuing_;  // The handle holds the arguments and the group size.
  std::unique_ptr<gpu::Allocation> table_;
  std::string descriptors_;  // as the table will have them when the stream has got this far
};

}  // namespace poclstatic::level_zero
