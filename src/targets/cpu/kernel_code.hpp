#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "runtime/module.hpp"

namespace poclstatic::cpu {

inline constexpr size_t maxWorkGroupSize = 4096;
inline constexpr size_t localMemoryLimit = size_t{1} << 20;
inline constexpr size_t arenaAlignment = 128;

/// One launch of a kernel. Axes past `dimensions` have offset 0 and sizes 1; no size is 0.
struct Dispatch {
  uint32_t dimensions = 1;
  Size3 offset{};
  Size3 globalSize{1, 1, 1};
  Size3 localSize{};                     // zeros leave the choice to KernelCode
  const std::byte* arguments = nullptr;  // the argument block; outlives the Launch
  /// Bit i is set when argument i is a pointer to memory that no other argument overlaps.
  uint64_t unaliasedArguments = 0;
  /// Bytes in the buffers that the arguments name.
  size_t footprint = 0;
  void* programData = nullptr;
  void* printfBuffer = nullptr;
  void* enqueueContext = nullptr;
  unsigned workerCount = 1;
};

class KernelCode;

/// A launch that is ready to run: independent tasks, to be started in about ascending order.
class Launch {
 public:
  /// Compiles the kernel if need be. Throws Error.
  Launch(KernelCode& code, const Dispatch& dispatch);

  size_t taskCount() const;
  /// Each running task needs this much memory of its own.
  size_t arenaSize() const;
  /// And about this much stack.
  size_t stackSize() const;
  /// The kernel has no loop whose end is unknown and cannot wait for anything.
  bool bounded() const;
  /// Of all tasks on one core: measured where the kernel has run before, and else guessed.
  double expectedNanoseconds() const;

  /// Runs tasks [first, last). Thread-safe. Sets the floating-point mode, and restores it.
  void run(size_t first, size_t last, std::byte* arena) noexcept;
};

/// The native code of one kernel, made on first use. Thread-safe.
class KernelCode {
 public:
  KernelCode(std::shared_ptr<const Module> module, const KernelInfo& kernel);
  ~KernelCode();

  size_t maxGroupSize() const;
  size_t preferredGroupSizeMultiple() const;
  uint32_t subGroupSize() const;
  /// What a launch with no local size uses.
  Size3 suggestedLocalSize(uint32_t dimensions, const Size3& globalSize, unsigned workerCount) const;
};

}  // namespace poclstatic::cpu
