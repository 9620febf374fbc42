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

uint64_t Memory::argumentValue(const ArgumentInfo& argument) const {
  require(argument.kind == ArgumentKind::GlobalPointer || argument.kind == ArgumentKind::ConstantPointer,
          CL_INVALID_MEM_OBJECT, "arg_value is a buffer, but the argument is not a pointer");
  return addressOf(data_);
}

void Memory::addMapping(void* pointer, const Region& written) {
  const std::scoped_lock lock(lock_);
  const auto collides = [&](const Mapped& other) { return written.overlaps(other.written); };
  require(written.size[0] == 0 || std::ranges::none_of(mappings_, collides), CL_INVALID_OPERATION,
          "part of the region is already mapped for writing");
  mappings_.push_back({pointer, written});
}

bool Memory::removeMapping(void* pointer) {
  const std::scoped_lock lock(lock_);
  const auto mapping = std::ranges::find(mappings_.rbegin(), mappings_.rend(), pointer, &Mapped::pointer);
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
