// What a thread needs in order to run kernels, be it a worker or one of the application's.
#pragma once

#include <cstddef>

#include "architecture/architecture.hpp"

namespace poclstatic::cpu {

/// The calling thread's scratch memory, between guard pages, or null if there is not enough. It lasts
/// until the thread asks for more, or ends.
std::byte* threadArena(size_t size) noexcept;
/// Returns an unusually large arena to the system.
void trimThreadArena() noexcept;

/// Whether the calling thread has this much stack to spare. False when that cannot be known.
bool stackHasRoom(size_t size) noexcept;

/// Keeps the host's floating-point traps and flags apart from our own arithmetic.
class DefaultFloatMode {
 public:
  explicit DefaultFloatMode(bool flushesDenormals = false)
      : previous_(architecture::enterFloatMode(flushesDenormals)) {}
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() { architecture::restoreFloatMode(previous_); }

 private:
  uint64_t previous_;
};

}  // namespace poclstatic::cpu
