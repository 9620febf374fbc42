#include "runtime/residency.hpp"

#include <algorithm>

namespace poclstatic {

Residency::Residency(std::byte* hostBytes, size_t size, bool hasContents)
    : host_(hostBytes),
      size_(size),
      // Bytes that were never written are as good in one place as in another.
      runs_{{addressOf(host_), hasContents ? host : ~Holders{0}}, {addressOf(host_) + size, 0}} {}

Residency::~Residency() {
  for (const Replica& replica : replicas_) replica.memory->release(replica.address);
}

size_t Residency::indexOf(const DeviceMemory& memory) const {
  return static_cast<size_t>(std::ranges::find(replicas_, &memory, &Replica::memory) - replicas_.begin());
}

Residency::Runs::iterator Residency::splitAt(uintptr_t address) {
  const auto run = std::prev(runs_.upper_bound(address));
  return run->first == address ? run : runs_.emplace_hint(std::next(run), address, run->second);
}

/// From one device to another, bytes go through the host.
void Residency::fetch(Runs::iterator run, const Replica* target) {
  const size_t offset = run->first - addressOf(host_);
  const size_t size = std::next(run)->first - run->first;
  if ((run->second & host) == 0) {
    const Replica& source = replicas_[std::countr_zero(run->second) - 1];
    source.memory->download(host_ + offset, source.address + offset, size);
    run->second |= host;
  }
  if (target != nullptr) target->memory->upload(target->address + offset, host_ + offset, size);
}

uint64_t Residency::use(DeviceMemory* where, AddressRange bytes, Access access) {
  const std::scoped_lock lock(mutex_);
  const Replica* replica = nullptr;
  Holders own = host;
  if (where != nullptr) {
    const size_t index = indexOf(*where);
    if (index == replicas_.size()) {
      require(index < 63, CL_MEM_OBJECT_ALLOCATION_FAILURE, "a memory object is on too many devices");
      replicas_.reserve(index + 1);
      replicas_.push_back({where, where->allocate(size_)});
    }
    replica = &replicas_[index];
    own = replicaBit(index);
  }

  const auto first = splitAt(bytes.begin);
  const auto last = splitAt(bytes.end);
  for (auto run = first; run != last; ++run) {
    if (access != Access::Overwrite && (run->second & own) == 0) fetch(run, replica);
    run->second = access == Access::Read ? run->second | own : own;
  }
  for (auto run = first == runs_.begin() ? first : std::prev(first); run->first < bytes.end;) {
    const auto next = std::next(run);
    if (next->second == run->second) {
      runs_.erase(next);
    } else {
      run = next;
    }
  }
  return replica != nullptr ? replica->address + (bytes.begin - addressOf(host_)) : bytes.begin;
}

bool Residency::isCurrent(const DeviceMemory& where, AddressRange bytes) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const Holders own = replicaBit(indexOf(where));
  for (auto run = std::prev(runs_.upper_bound(bytes.begin)); run->first < bytes.end; ++run) {
    if ((run->second & own) == 0) return false;
  }
  return true;
}

}  // namespace poclstatic
