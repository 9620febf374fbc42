#include "runtime/memory.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/error.hpp"

namespace poclstatic {

Memory::Memory(Context& context, cl_mem_object_type type, size_t size, MemoryOptions options)
    : ContextObject(context),
      type_(type),
      options_(std::move(options)),
      storage_((flags() & CL_MEM_USE_HOST_PTR) != 0 ? HostMemory() : HostMemory(size)),
      data_(storage_.data() != nullptr ? storage_.data() : static_cast<std::byte*>(options_.hostPointer)),
      size_(size) {
  if (context.movesMemory() && !context.sharedMemory().containing(data_)) {
    residency_ = std::make_unique<Residency>(data_, size_, options_.hostPointer != nullptr);
  }
}

Memory::Memory(Memory& parent, cl_mem_object_type type, size_t offset, size_t size, MemoryOptions options)
    : ContextObject(parent.context()),
      parent_(parent),
      type_(type),
      options_(std::move(options)),
      data_(parent.data() + offset),
      size_(size) {}

Memory::~Memory() {
  if (mappings_.empty()) return;
  Memory& keeper = whole();
  const std::scoped_lock lock(keeper.lock_);
  std::erase_if(keeper.written_, [&](const MappedForWriting& mapping) { return mapping.through == this; });
}

uint64_t Memory::argumentValue(const ArgumentInfo& argument) const {
  require(argument.kind == ArgumentKind::GlobalPointer || argument.kind == ArgumentKind::ConstantPointer,
          CL_INVALID_MEM_OBJECT, "arg_value is a buffer, but the argument is not a pointer");
  return addressOf(data_);
}

Memory& Memory::whole() {
  return parent_ && (isBuffer() || type_ == CL_MEM_OBJECT_IMAGE1D_BUFFER) ? parent_->whole() : *this;
}

void Memory::addMapping(void* pointer, const Region& written) {
  if (written.size[0] != 0) {
    Memory& keeper = whole();
    Region region = written;
    region.origin[0] += static_cast<size_t>(data_ - keeper.data_);
    const auto collides = [&](const MappedForWriting& other) { return region.overlaps(other.region); };
    const std::scoped_lock lock(keeper.lock_);
    require(std::ranges::none_of(keeper.written_, collides), CL_INVALID_OPERATION,
            "part of the region is already mapped for writing");
    keeper.written_.push_back({this, pointer, region});
  }
  const std::scoped_lock lock(lock_);
  mappings_.push_back(pointer);
}

bool Memory::removeMapping(void* pointer) {
  Memory& keeper = whole();
  {
    // If the pointer is mapped for reading too, nothing says which is meant: end the one for writing.
    const std::scoped_lock lock(keeper.lock_);
    std::erase_if(keeper.written_, [&](const MappedForWriting& mapping) {
      return mapping.through == this && mapping.pointer == pointer;
    });
  }
  const std::scoped_lock lock(lock_);
  const auto mapping = std::find(mappings_.rbegin(), mappings_.rend(), pointer);
  if (mapping == mappings_.rend()) return false;
  *mapping = mappings_.back();
  mappings_.pop_back();
  return true;
}

cl_uint Memory::mapCount() const {
  const std::scoped_lock lock(lock_);
  return static_cast<cl_uint>(mappings_.size());
}

Ref<Memory> Memory::contentSize() const {
  const std::scoped_lock lock(lock_);
  return contentSize_;
}

void Memory::setContentSize(Ref<Memory> buffer) {
  const std::scoped_lock lock(lock_);
  std::swap(contentSize_, buffer);
}

}  // namespace poclstatic
