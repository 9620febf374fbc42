#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "runtime/sync.hpp"

namespace poclstatic::cuda {

/// A GPU's blocks of memory. The driver ends in an exit handler, before the destructors of older static
/// objects, and those may still read their results; so the small blocks are saved on the host. Thread-safe.
class Allocations {
 public:
  void add(uint64_t address, size_t size);
  void remove(uint64_t address) noexcept;

  void save(const std::function<void(std::byte* target, uint64_t address, size_t size)>& download);
  /// Where the byte at a device's address is now. Throws Error if its block was not saved.
  std::byte* saved(uint64_t address);

 private:
  struct Block {
    size_t size;
    std::vector<std::byte> contents{};
  };

  Lock lock_;
  std::map<uint64_t, Block> blocks_;
};

}  // namespace poclstatic::cuda
