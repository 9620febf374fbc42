// The work of a command, as validated data that any device can carry out. An operation holds
// everything that it uses.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <variant>
#include <vector>

#include "runtime/device.hpp"
#include "runtime/memory.hpp"
#include "runtime/recycled.hpp"
#include "runtime/small_vector.hpp"

namespace poclstatic {

/// What a command does to some bytes, which may be those of a memory object.
struct MemoryUse {
  Ref<Memory> memory;
  AddressRange bytes;
  Access access = Access::Read;

  Residency* residency() const { return memory ? memory->residency() : nullptr; }
  /// Readies the bytes in a device's memory, or else the host's, and gives their address there.
  uint64_t claim(DeviceMemory* where) const {
    return residency() != nullptr ? residency()->use(where, bytes, access) : bytes.begin;
  }
};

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
  MemoryUse use(const Size3& extent, bool writes) const;
};

/// Only orders other commands. Devices that share the host's memory map and migrate this way too.
struct Marker {};

/// A mapping or a migration, in a context that moves memory.
struct Migration {
  std::vector<MemoryUse> uses;
  bool toHost = true;
};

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
  struct Resource {
    Ref<Counted> object;
    size_t argument;
  };

  KernelLaunch() noexcept {}  // NOLINT(modernize-use-equals-default): that would zero the inline storage

  Ref<DeviceProgram> program;
  size_t kernelIndex = 0;
  NdRange range;
  SmallVector<std::byte, 128, 16> arguments;
  SmallVector<Resource, 6> resources;
  /// Bit i is set when no other argument overlaps the memory of argument i.
  uint64_t unaliasedArguments = 0;
  size_t footprint = 0;
  /// Set for a kernel that enqueues, if the context has one for the device.
  Ref<ContextObject> defaultDeviceQueue;

  const KernelInfo& info() const { return program->module()->kernels[kernelIndex]; }
  /// Empty unless it is a memory object.
  MemoryUse use(const Resource& resource) const;
};

/// A function of the application's, or one that may take any time.
struct HostCall {
  std::function<void()> function;
  std::vector<Ref<Memory>> buffers{};  // that it uses
};

/// A command buffer's operations, in an order that satisfies their dependencies.
struct Batch {
  /// What a device has made of exactly these steps, kept from one replay to the next.
  struct Compiled {
    std::mutex mutex;
    std::shared_ptr<void> form;
  };

  std::shared_ptr<const std::vector<Operation>> steps;
  std::shared_ptr<Compiled> compiled;  // null unless the context moves memory
  size_t next = 0;
};

struct Operation : Recycled<Operation> {
  template <class Work>
    requires(!std::same_as<std::remove_cvref_t<Work>, Operation>)
  Operation(Work&& what) : work(std::forward<Work>(what)) {}

  /// Leaves out the steps of a batch.
  void forEachUse(const std::function<void(const MemoryUse&)>& visit) const;

  std::variant<Marker, Copy, Fill, KernelLaunch, HostCall, Batch, Migration> work;
};

}  // namespace poclstatic
