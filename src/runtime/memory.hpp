#pragma once

#include <CL/cl.h>

#include <optional>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/residency.hpp"

namespace poclstatic {

/// What every kind of memory object is created with, already validated.
struct MemoryOptions {
  cl_mem_flags flags = CL_MEM_READ_WRITE;
  void* hostPointer = nullptr;
  std::vector<cl_mem_properties> properties{};  // with the closing zero, or empty
};

/// Part of a memory object, in pixels or bytes. The default is empty.
struct Region {
  Size3 origin{};
  Size3 size{};

  bool overlaps(const Region& other) const {
    for (size_t axis = 0; axis < 3; ++axis) {
      if (origin[axis] >= other.origin[axis] + other.size[axis]) return false;
      if (other.origin[axis] >= origin[axis] + size[axis]) return false;
    }
    return true;
  }
};

/// A buffer or sub-buffer, and the base of images and pipes.
class Memory : public ContextObject {
 public:
  using Handle = cl_mem;
  static constexpr ObjectKind kind = ObjectKind::Memory;
  static constexpr cl_int invalid = CL_INVALID_MEM_OBJECT;

  /// Lives at the host pointer under CL_MEM_USE_HOST_PTR, and else in uninitialised storage of its own.
  /// CL_MEM_COPY_HOST_PTR is left to the caller, who knows the layout.
  Memory(Context& context, cl_mem_object_type type, size_t size, MemoryOptions options);
  /// A view of part of `parent`.
  Memory(Memory& parent, cl_mem_object_type type, size_t offset, size_t size, MemoryOptions options);
  ~Memory() override;

  cl_mem_object_type type() const { return type_; }
  bool isBuffer() const { return type_ == CL_MEM_OBJECT_BUFFER; }
  cl_mem_flags flags() const { return options_.flags; }
  const std::vector<cl_mem_properties>& properties() const { return options_.properties; }
  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  AddressRange range() const { return AddressRange::of(data_, size_); }
  /// Null where every device uses the bytes at `data()`.
  Residency* residency() const { return parent_ ? parent_->residency() : residency_.get(); }
  Memory* parent() const { return parent_.get(); }
  size_t offset() const { return parent_ ? static_cast<size_t>(data_ - parent_->data_) : 0; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }
  uint64_t argumentValue(const ArgumentInfo& argument) const override;

  /// Throws if another mapping writes part of what this one does. The first axis of `written` is in
  /// bytes. A buffer, its sub-buffers and their 1-D images count as one object.
  void addMapping(void* pointer, const Region& written);
  /// Returns what the mapping wrote, or nothing if the pointer is not mapped.
  std::optional<Region> removeMapping(void* pointer);
  cl_uint mapCount() const;

  /// The buffer whose first 8 bytes say how much of this one is meaningful, or null.
  Ref<Memory> contentSize() const;
  void setContentSize(Ref<Memory> buffer);

 private:
  struct Mapping {
    const Memory* through;
    void* pointer;
    Region written;
  };

  /// The object that keeps this one's mappings.
  const Memory& whole() const;

  Ref<Memory> parent_;
  DestructorCallbacks destructorCallbacks_;  // Runs before the parent's.
  cl_mem_object_type type_;
  MemoryOptions options_;
  HostMemory storage_;
  std::byte* data_;
  size_t size_;
  std::unique_ptr<Residency> residency_;
  mutable Lock lock_;
  mutable std::vector<Mapping> mappings_;
  Ref<Memory> contentSize_;
};

}  // namespace poclstatic
