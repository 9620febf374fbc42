#include "runtime/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/arithmetic.hpp"
#include "runtime/process.hpp"
#include "runtime/sync.hpp"
#include "runtime/system_files.hpp"

namespace poclstatic {
namespace {

constexpr size_t pageSize = 4096;
constexpr size_t hugePageSize = HostMemory::maxAlignment;
/// Below this, a huge page would be mostly waste.
constexpr size_t largeSize = hugePageSize / 2;

using Mapping = std::span<std::byte>;

size_t measureHostMemory() {
  size_t size = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  for (const auto& [controller, name] : {std::pair{"", "memory.max"}, {"memory", "memory.limit_in_bytes"}}) {
    for (const std::string& text : readControlGroupFiles(controller, name)) {
      if (const size_t limit = std::strtoull(text.c_str(), nullptr, 10); limit != 0)
        size = std::min(size, limit);
    }
  }
  return size;
}

Mapping mapHugePages(size_t size) {
  void* mapped =
      mmap(nullptr, size + hugePageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return {};
  const size_t gap = gapToAlignment(mapped, hugePageSize);
  std::byte* start = static_cast<std::byte*>(mapped) + gap;
  if (gap != 0) munmap(mapped, gap);
  munmap(start + size, hugePageSize - gap);
  madvise(start, size, MADV_HUGEPAGE);
  return {start, size};
}

/// Keeps a few released mappings, because faulting pages in costs more than most kernels that use them.
class LargeBlocks {
 public:
  LargeBlocks() { spares_.reserve(maxSpares + 1); }

  Mapping take(size_t size) {
    const std::scoped_lock lock(lock_);
    if (size > capacity_ - std::min(used_, capacity_)) return {};
    Mapping mapping = takeSpare(size);
    if (mapping.empty()) {
      trim(capacity_ - used_ - size);
      mapping = mapHugePages(size);
    }
    if (mapping.empty()) {
      // From now on, what is released must be free for any use.
      maxSpareBytes_ = 0;
      trim(0);
      mapping = mapHugePages(size);
    }
    used_ += mapping.size();
    return mapping;
  }

  void give(Mapping mapping) {
    const std::scoped_lock lock(lock_);
    used_ -= std::min(used_, mapping.size());  // A forked child may release its parent's.
    if (mapping.size() > maxSpareBytes_) {
      munmap(mapping.data(), mapping.size());
      return;
    }
    spares_.push_back(mapping);
    spareBytes_ += mapping.size();
    trim(maxSpareBytes_);
  }

 private:
  static constexpr size_t maxSpares = 16;

  Mapping takeSpare(size_t size) {
    const auto fit = std::find_if(spares_.rbegin(), spares_.rend(), [size](Mapping spare) {
      return spare.size() >= size && spare.size() <= size + size / 4;
    });
    if (fit == spares_.rend()) return {};
    const Mapping mapping = *fit;
    spares_.erase(std::next(fit).base());
    spareBytes_ -= mapping.size();
    return mapping;
  }

  void trim(size_t bytes) {
    while (spareBytes_ > bytes || spares_.size() > maxSpares) {
      munmap(spares_.front().data(), spares_.front().size());
      spareBytes_ -= spares_.front().size();
      spares_.erase(spares_.begin());
    }
  }

  const size_t capacity_ = hostMemorySize();
  size_t maxSpareBytes_ = std::min(capacity_ / 16, size_t{256} << 20);
  Lock lock_;
  std::vector<Mapping> spares_;  // oldest first
  size_t spareBytes_ = 0;
  size_t used_ = 0;
};

constinit PerProcess<LargeBlocks> largeBlocks;

/// Differs within a page, for the first-level cache, and in its page, for the second.
size_t nextStagger(size_t alignment) {
  static constinit std::atomic<size_t> count{0};
  constexpr size_t step = pageSize + 5 * HostMemory::minAlignment;
  return count.fetch_add(1, std::memory_order_relaxed) % 13 * step / alignment * alignment;
}

}  // namespace

size_t hostMemorySize() {
  static constinit std::atomic<size_t> size{0};
  if (size.load() == 0) size.store(measureHostMemory());
  return size.load();
}

HostMemory::HostMemory(size_t size, size_t alignment) {
  alignment = std::max(alignment, minAlignment);
  if (size < largeSize) {
    // Aligning by hand keeps to malloc's fast path.
    base_ = static_cast<std::byte*>(std::malloc(roundUp(size, minAlignment) + alignment));
    if (base_ != nullptr) data_ = base_ + gapToAlignment(base_, alignment);
  } else if (size <= hostMemorySize()) {
    const size_t stagger = nextStagger(alignment);
    // Room for any stagger makes blocks of one size interchangeable. A short tail gets small pages.
    const size_t padded = roundUp(size, getpagesize()) + 16 * pageSize;
    const bool shortTail = padded % hugePageSize < largeSize;
    const Mapping mapping = largeBlocks.get().take(shortTail ? padded : roundUp(padded, hugePageSize));
    base_ = mapping.data();
    mappedSize_ = mapping.size();
    if (base_ != nullptr) data_ = base_ + stagger;
  }
  require(data_ != nullptr, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is not enough memory");
}

HostMemory::~HostMemory() {
  if (mappedSize_ != 0) {
    largeBlocks.get().give({base_, mappedSize_});
  } else {
    std::free(base_);
  }
}

}  // namespace poclstatic
