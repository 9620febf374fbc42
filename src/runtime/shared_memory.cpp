#include "runtime/shared_memory.hpp"

#include <mutex>

#include "runtime/residency.hpp"

namespace poclstatic {

SharedAllocation::SharedAllocation(size_t bytes, size_t alignment, std::span<DeviceMemory* const> devices)
    : size(bytes) {
  constexpr size_t pageSize = 4096;
  const size_t unit = devices.empty() ? 1 : pageSize;
  bytes = roundUp(bytes, unit);
  alignment = std::max(alignment, unit);
  for (DeviceMemory* memory : devices) {
    if (!provided) provided = memory->provide(bytes, alignment);
  }
  if (!provided) storage = HostMemory(bytes, alignment);
  data = provided ? provided.get() : storage.data();
  for (DeviceMemory* memory : devices) reachedBy.push_back(memory->reach(data, bytes));
}

void SharedMemory::add(Ref<SharedAllocation> allocation) {
  const uintptr_t start = allocation->range().begin;
  const std::scoped_lock lock(lock_);
  byStart_.emplace(start, std::move(allocation));
}

Ref<SharedAllocation> SharedMemory::containing(const void* address) const {
  const std::scoped_lock lock(lock_);
  const auto after = byStart_.upper_bound(addressOf(address));
  if (after == byStart_.begin()) return {};
  const Ref<SharedAllocation>& candidate = std::prev(after)->second;
  return addressOf(address) < candidate->range().end ? candidate : Ref<SharedAllocation>();
}

bool SharedMemory::remove(const void* start) {
  const std::scoped_lock lock(lock_);
  return byStart_.erase(addressOf(start)) != 0;
}

}  // namespace poclstatic
