#include "targets/cuda/allocations.hpp"

#include <mutex>

#include "runtime/error.hpp"

namespace poclstatic::cuda {
namespace {

/// Every process that exits without releasing its buffers pays for this much.
constexpr size_t maxSavedBytes = size_t{16} << 20;

}  // namespace

void Allocations::add(uint64_t address, size_t size) {
  const std::scoped_lock lock(lock_);
  blocks_.insert_or_assign(address, Block{size});
}

void Allocations::remove(uint64_t address) noexcept {
  const std::scoped_lock lock(lock_);
  blocks_.erase(address);
}

void Allocations::save(const std::function<void(std::byte*, uint64_t, size_t)>& download) {
  const std::scoped_lock lock(lock_);
  std::multimap<size_t, uint64_t> bySize;
  for (const auto& [address, block] : blocks_) bySize.emplace(block.size, address);
  size_t total = 0;
  for (const auto& [size, address] : bySize) {
    total += size;
    if (total > maxSavedBytes) return;
    std::vector<std::byte> contents(size);
    download(contents.data(), address, size);
    blocks_.at(address).contents = std::move(contents);
  }
}

std::byte* Allocations::saved(uint64_t address) {
  const std::scoped_lock lock(lock_);
  const auto after = blocks_.upper_bound(address);
  require(after != blocks_.begin() && !std::prev(after)->second.contents.empty(), CL_OUT_OF_RESOURCES,
          "the process is exiting, and the driver has taken this memory with it");
  auto& [start, block] = *std::prev(after);
  return block.contents.data() + (address - start);
}

}  // namespace poclstatic::cuda
