#pragma once

#include <cstddef>
#include <memory>

#include "targets/cpu/variant_set.hpp"

namespace poclstatic::cpu {

inline constexpr size_t localMemoryLimit = size_t{1} << 20;

/// One launch of a kernel. Axes past `dimensions` have offset 0 and sizes 1; no size is 0.
struct Dispatch {
  uint32_t dimensions = 1;
  Size3 offset{};
  Size3 globalSize{1, 1, 1};
  Size3 localSize{};                     // zeros leave the choice to KernelCode
  const std::byte* arguments = nullptr;  // the argument block; outlives the Launch
  /// Bit i is set when argument i is a pointer to memory that no other argument overlaps.
  uint64_t unaliasedArguments = 0;
  /// Bytes in the buffers that the arguments name; SIZE_MAX if one points to memory of unknown size.
  size_t footprint = 0;
  void* programData = nullptr;
  void* printfBuffer = nullptr;
  void* enqueueContext = nullptr;
  const void* extents = nullptr;
  unsigned workerCount = 1;
};

class KernelCode;

/// A launch that is ready to run: independent tasks, to be started in about ascending order.
class Launch {
 public:
  /// Compiles the kernel if need be. Throws Error.
  Launch(KernelCode& code, const Dispatch& dispatch);

  size_t taskCount() const { return tasks_[0] * tasks_[1] * tasks_[2]; }
  /// Each running task needs this much memory of its own.
  size_t arenaSize() const { return context_.arenaSize; }
  /// And about this much stack.
  size_t stackSize() const { return runnable_->variant.stackBytes; }
  /// The kernel has no loop whose end is unknown and cannot wait for anything.
  bool bounded() const { return runnable_->variant.bounded; }
  /// Of all tasks on one core: measured where the kernel has run before, and else guessed.
  double expectedNanoseconds() const { return runnable_->expectedNanoseconds(context_); }

  /// Runs tasks [first, last). Thread-safe. Sets the floating-point mode, and restores it.
  void run(size_t first, size_t last, std::byte* arena) noexcept;

 private:
  void layOutArena();
  /// In the order of the variant's axes.
  Size3 walkedRange() const;
  void divideRange(unsigned workerCount);
  void addTally(const Tally& tally, const std::byte* counters) const;

  LaunchContext context_{};
  Runnable* runnable_;
  const KernelInfo* kernel_;
  Size3 tasks_{1, 1, 1};
  Size3 taskSize_{1, 1, 1};  // in work-items or in groups, as the variant's boxes are
};

/// The native code of one kernel, made on first use. Thread-safe.
class KernelCode {
 public:
  KernelCode(std::shared_ptr<const Module> module, const KernelInfo& kernel);

  size_t maxGroupSize() const;
  size_t preferredGroupSizeMultiple() const;
  uint32_t subGroupSize() const;
  std::string report() const { return variants_.report(); }
  /// What a launch with no local size uses.
  Size3 suggestedLocalSize(uint32_t dimensions, const Size3& globalSize, unsigned workerCount) const;

 private:
  friend class Launch;

  std::shared_ptr<const Module> module_;
  const KernelInfo& kernel_;
  VariantSet variants_;
};

}  // namespace poclstatic::cpu
