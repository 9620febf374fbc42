// What a thread needs in order to run kernels, be it a worker or one of the application's.
#pragma once

#include <pmmintrin.h>

#include <cstddef>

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
  explicit DefaultFloatMode(bool flushesDenormals = false) {
    const unsigned wanted = standard | (flushesDenormals ? flushing : 0);
    if ((saved_ & ~unsigned{_MM_EXCEPT_MASK}) != wanted) _mm_setcsr(wanted);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  static constexpr unsigned standard = _MM_MASK_MASK;
  static constexpr unsigned flushing = _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
  unsigned saved_ = _mm_getcsr();
};

}  // namespace poclstatic::cpu
