// The work of a command, as validated data that any device can carry out. An operation holds
// everything that it uses.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/memory.hpp"
#include "runtime/recycled.hpp"
#include "runtime/small_vector.hpp"

namespace poclstatic {

/// The corner of a box of bytes, in a memory object, a shared allocation or the application's memory.
struct Place {
  Ref<Counted> owner;  // null for the application's memory
  std::byte* address = nullptr;
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  static Place in(Memory& memory, size_t offset, size_t rowPitch = 0, size_t slicePitch = 0) {
    return {memory, memory.data() + offset, rowPitch, slicePitch};
  }
  static Place onHost(const void* address, size_t rowPitch = 0, size_t slicePitch = 0) {
    return {{}, static_cast<std::byte*>(const_cast<void*>(address)), rowPitch, slicePitch};
  }
};

/// Only orders other commands. Devices that share the host's memory map and migrate this way too.
struct Marker {};

struct Copy {
  Place source;
  Place target;
  Size3 extent;  // bytes in a row, rows, slices
  /// If set, the copy may stop `*contentSize - contentOffset` bytes into its one row.
  Ref<Memory> contentSize{};
  size_t contentOffset = 0;
};

struct Fill {
  static constexpr size_t maxPatternSize = 128;
  Place target;
  Size3 extent;        // a row is a whole number of patterns
  size_t patternSize;  // a power of two
  std::array<std::byte, maxPatternSize> pattern;

  static Fill with(Place target, const Size3& extent, const void* pattern, size_t patternSize) {
    Fill fill{std::move(target), extent, patternSize, {}};
    std::memcpy(fill.pattern.data(), pattern, patternSize);
    return fill;
  }
};

struct KernelLaunch {
  KernelLaunch() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero the inline storage

  Ref<DeviceProgram> program;
  size_t kernelIndex = 0;
  NdRange range;
  SmallVector<std::byte, 128, 16> arguments;
  SmallVector<Ref<Counted>, 6> resources;
  /// Bit i is set when no other argument overlaps the memory of argument i.
  uint64_t unaliasedArguments = 0;
  size_t footprint = 0;
  /// Set for a kernel that enqueues, if the context has one for the device.
  Ref<ContextObject> defaultDeviceQueue;

  const KernelInfo& info() const { return program->module()->kernels[kernelIndex]; }
};

/// A function of the application's, or one that may take any time.
struct HostCall {
  std::function<void()> function;
};

/// A command buffer's operations, in an order that satisfies their dependencies.
struct Batch {
  std::shared_ptr<const std::vector<Operation>> steps;
  size_t next = 0;
};

struct Operation : Recycled<Operation> {
  template <class Work>
    requires(!std::same_as<std::remove_cvref_t<Work>, Operation>)
  Operation(Work&& what) : work(std::forward<Work>(what)) {}

  std::variant<Marker, Copy, Fill, KernelLaunch, HostCall, Batch> work;
};

}  // namespace poclstatic
