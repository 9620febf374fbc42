#pragma once

#include <cstddef>
#include <utility>

namespace poclstatic {

/// How much memory the process may use: the machine's, or less under a cgroup.
size_t hostMemorySize();

/// An uninitialised block. Large ones are made of huge pages and recycled, and start at staggered
/// offsets so that equal indices of different blocks do not compete for cache sets.
class HostMemory {
 public:
  static constexpr size_t minAlignment = 128;
  static constexpr size_t maxAlignment = size_t{2} << 20;

  HostMemory() = default;
  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit HostMemory(size_t size, size_t alignment = minAlignment);
  HostMemory(HostMemory&& other) noexcept { swap(other); }
  HostMemory& operator=(HostMemory&& other) noexcept {
    swap(other);
    return *this;
  }
  ~HostMemory();

  std::byte* data() const { return data_; }

 private:
  void swap(HostMemory& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(base_, other.base_);
    std::swap(mappedSize_, other.mappedSize_);
  }

  std::byte* data_ = nullptr;
  std::byte* base_ = nullptr;
  size_t mappedSize_ = 0;  // zero for a block from the heap
};

}  // namespace poclstatic
