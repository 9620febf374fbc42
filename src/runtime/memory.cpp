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
  const Memory& keeper = whole();
  if (&keeper == this) return;
  const std::scoped_lock lock(keeper.lock_);
  std::erase_if(keeper.mappings_, [&](const Mapping& mapping) { return mapping.through == this; });
}

uint64_t Memory::argumentValue(const ArgumentInfo& argument) const {
  require(argument.kind == ArgumentKind::GlobalPointer || argument.kind == ArgumentKind::ConstantPointer,
          CL_INVALID_MEM_OBJECT, "arg_value is a buffer, but the argument is not a pointer");
  return addressOf(data_);
}

const Memory& Memory::whole() const {
  return parent_ && (isBuffer() || type_ == CL_MEM_OBJECT_IMAGE1D_BUFFER) ? parent_->whole() : *this;
}

void Memory::addMapping(void* pointer, const Region& written) {
  const Memory& keeper = whole();
  const auto inKeeper = [&](const Memory& view, Region region) {
    region.origin[0] += static_cast<size_t>(view.data_ - keeper.data_);
    return region;
  };
  const auto collides = [&](const Mapping& other) {
    return inKeeper(*this, written).overlaps(inKeeper(*other.through, other.written));
  };
  const std::scoped_lock lock(keeper.lock_);
  require(written.size[0] == 0 || std::ranges::none_of(keeper.mappings_, collides), CL_INVALID_OPERATION,
          "part of the region is already mapped for writing");
  keeper.mappings_.push_back({this, pointer, written});
}

std::optional<Region> Memory::removeMapping(void* pointer) {
  const Memory& keeper = whole();
  const std::scoped_lock lock(keeper.lock_);
  Mapping* found = nullptr;
  for (Mapping& mapping : keeper.mappings_) {
    if (mapping.through != this || mapping.pointer != pointer) continue;
    // If the pointer is mapped for reading too, nothing says which is meant: end the one for writing.
    if (found == nullptr || mapping.written.size[0] != 0) found = &mapping;
  }
  if (found == nullptr) return std::nullopt;
  const Region written = std::exchange(*found, keeper.mappings_.back()).written;
  keeper.mappings_.pop_back();
  return written;
}

cl_uint Memory::mapCount() const {
  const Memory& keeper = whole();
  const std::scoped_lock lock(keeper.lock_);
  return static_cast<cl_uint>(std::ranges::count(keeper.mappings_, this, &Mapping::through));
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
