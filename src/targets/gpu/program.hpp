#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "builtins/images/layout.h"
#include "runtime/operation.hpp"
#include "targets/gpu/grid.hpp"
#include "targets/gpu/stream.hpp"

namespace poclstatic::gpu {

/// A launch's arguments and buffers, at the device's addresses.
struct Bindings {
  SmallVector<std::byte, 128, 16> arguments;
  SmallVector<pixels::ImageDescriptor, 4> images;  // in the order of their arguments
  uint64_t programData = 0;
  uint64_t printfBuffer = 0;
};

/// Owns a block of a device's memory.
class Allocation {
 public:
  Allocation(DeviceMemory& memory, size_t size) : memory_(memory), address_(memory.allocate(size)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { memory_.release(address_); }
  uint64_t address() const { return address_; }

 private:
  DeviceMemory& memory_;
  uint64_t address_;
};

/// A program on a GPU, with its variables in the device's memory. A target adds the code.
class Program : public DeviceProgram {
 public:
  /// Throws CL_BUILD_PROGRAM_FAILURE for a kernel that needs pipes or device queues.
  Program(std::shared_ptr<const Module> module, DeviceMemory& memory);

  /// Compiles what the launch and the constructors need. Throws Error.
  void prepare(const KernelLaunch& launch);
  /// The launch will be repeated without another `prepare`, so it is worth the best code.
  virtual void tune(const KernelLaunch& /*launch*/) {}
  /// Runs the constructors of the variables, unless they have run.
  void construct(Stream& stream);
  /// Brings the launch's memory to the device, and puts it on the stream. Waits for one that prints.
  void run(const KernelLaunch& launch);

 private:
  /// For a target that compiles a kernel at its launch.
  virtual void compile(const KernelLaunch& /*launch*/) {}
  virtual void issue(const KernelLaunch& launch, Bindings& bindings) = 0;
  void issueWith(const KernelLaunch& launch, uint64_t printfBuffer);
  KernelLaunch launchOfConstructor(size_t kernelIndex);

  DeviceMemory& memory_;
  std::optional<Allocation> variables_;
  uint64_t data_ = 0;
  std::mutex constructing_;
  std::atomic<bool> constructed_;
};

/// The bytes of the block that holds them all.
size_t localArgumentsSize(const KernelLaunch& launch);
/// Also replaces the sizes of the local arguments with their offsets in one block, where the scratch follows.
GridParameters describeGrid(const KernelLaunch& launch, const Size3& block, Bindings& bindings);

/// The 8 bytes, or fewer, of an argument.
uint64_t slotOf(const KernelLaunch& launch, size_t argument);

}  // namespace poclstatic::gpu
