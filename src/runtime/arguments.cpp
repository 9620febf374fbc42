#include "runtime/arguments.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/error.hpp"
#include "runtime/loans.hpp"

namespace poclstatic {
namespace {

/// The memory that an argument leads to.
struct Reach {
  size_t argument;
  AddressRange range;
};

uint64_t unaliasedPointers(const KernelInfo& kernel, std::span<const Reach> reaches) {
  uint64_t mask = 0;
  for (const Reach& reach : reaches) {
    if (reach.argument >= 64) break;
    const ArgumentKind kind = kernel.arguments[reach.argument].kind;
    if (kind != ArgumentKind::GlobalPointer && kind != ArgumentKind::ConstantPointer) continue;
    const bool aliased = std::ranges::any_of(
        reaches, [&](const Reach& other) { return &other != &reach && other.range.overlaps(reach.range); });
    if (!aliased) mask |= uint64_t{1} << reach.argument;
  }
  return mask;
}

[[noreturn]] void failArgument(size_t index, const char* problem) {
  fail(CL_INVALID_KERNEL_ARGS, "argument " + std::to_string(index) + problem);
}

}  // namespace

Arguments::Arguments(const KernelInfo& kernel)
    : kernel_(&kernel), block_(kernel.blockSize), bindings_(kernel.arguments.size()) {}

const ArgumentInfo& Arguments::info(cl_uint index) const {
  require(index < bindings_.size(), CL_INVALID_ARG_INDEX, "arg_index is past the kernel's last argument");
  return kernel_->arguments[index];
}

void Arguments::setValue(cl_uint index, const void* bytes) {
  const ArgumentInfo& argument = kernel_->arguments[index];
  if (argument.size != 0) std::memcpy(&block_[argument.offset], bytes, argument.size);
  bindings_[index].source = Source::Bytes;
}

void Arguments::bind(cl_uint index, uint64_t slot, Binding binding) {
  std::memcpy(&block_[kernel_->arguments[index].offset], &slot, sizeof slot);
  bindings_[index] = std::move(binding);
}

void Arguments::setLocalSize(cl_uint index, size_t size) { bind(index, size, {Source::Bytes}); }

void Arguments::setPointer(cl_uint index, const void* pointer) {
  bind(index, addressOf(pointer), {pointer != nullptr ? Source::Pointer : Source::Bytes, pointer});
}

void Arguments::setObject(cl_uint index, const void* handle, const ContextObject& object) {
  bind(index, object.argumentValue(kernel_->arguments[index]), {Source::Object, handle});
}

bool Arguments::complete() const {
  return std::ranges::find(bindings_, Source::Unset, &Binding::source) == bindings_.end();
}

size_t Arguments::localMemorySize(const KernelInfo& kernel) const {
  size_t total = kernel.localMemorySize;
  for (const ArgumentInfo& argument : kernel_->arguments) {
    if (argument.kind != ArgumentKind::LocalPointer) continue;
    size_t size = 0;
    std::memcpy(&size, &block_[argument.offset], sizeof size);
    if (__builtin_add_overflow(total, size, &total)) return SIZE_MAX;
  }
  return total;
}

ContextObject* Arguments::Binding::object() const {
  return held ? held.get() : static_cast<ContextObject*>(Loans::borrow(handleOrPointer));
}

void Arguments::holdObjects() {
  for (Binding& binding : bindings_) {
    if (binding.source == Source::Object) binding.held = binding.object();
  }
}

void Arguments::capture(Context& context, KernelLaunch& launch) const {
  SmallVector<Reach, 16> reaches;
  const auto reach = [&](size_t index, AddressRange range) {
    reaches.push_back({index, range});
    launch.footprint += std::min<size_t>(range.size(), SIZE_MAX - launch.footprint);
  };
  for (size_t index = 0; index < bindings_.size(); ++index) {
    const Binding& binding = bindings_[index];
    switch (binding.source) {
      case Source::Unset: failArgument(index, " has not been set");
      case Source::Bytes: break;
      case Source::Pointer:
        if (Ref<SharedAllocation> allocation = context.sharedMemory().containing(binding.handleOrPointer)) {
          reach(index, allocation->range());
          launch.resources.push_back({std::move(allocation), index});
        } else {
          reach(index, {0, UINTPTR_MAX});
        }
        break;
      case Source::Object: {
        ContextObject* object = binding.object();
        if (object == nullptr) failArgument(index, " has been released");
        launch.resources.push_back({object, index});
        const ArgumentKind kind = kernel_->arguments[index].kind;
        if (kind != ArgumentKind::Sampler && kind != ArgumentKind::Queue) {
          reach(index, static_cast<Memory*>(object)->range());
        }
      }
    }
  }
  launch.arguments.append(block_);
  launch.unaliasedArguments = unaliasedPointers(*kernel_, reaches);
}

}  // namespace poclstatic
