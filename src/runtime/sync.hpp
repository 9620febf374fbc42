#pragma once

#include <sched.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "architecture/architecture.hpp"

namespace poclstatic {

inline constexpr size_t cacheLine = 64;

/// The clock of profiling, and of the host and device timers.
uint64_t nowNanoseconds();

/// Sleeps while `word` holds `value`. May return for no reason.
void sleepOn(const std::atomic<int32_t>& word, int32_t value);
void napOn(const std::atomic<int32_t>& word, int32_t value, long nanoseconds);
/// Returns how many it woke.
int wakeSleepers(const std::atomic<int32_t>& word, int count = INT32_MAX);

/// Polls for about as long as it takes to wake a sleeping thread, and says whether `done` came true.
template <class Condition>
bool spinUntil(Condition done) {
  constexpr int pollsPerRound = 64;
  constexpr uint64_t patience = 60'000;
  uint64_t deadline = 0;
  for (;;) {
    for (int poll = 0; poll < pollsPerRound; ++poll) {
      if (done()) return true;
      architecture::relax();
    }
    const uint64_t now = nowNanoseconds();
    if (deadline == 0) {
      deadline = now + patience;
    } else if (now > deadline) {
      return false;
    } else {
      sched_yield();  // The thread that we wait for may be queued behind us on this core.
    }
  }
}

/// A mutex of four bytes that spins before it sleeps, for short critical sections.
class Lock {
 public:
  bool try_lock() {
    int32_t expected = Free;
    return state_.compare_exchange_strong(expected, Held, std::memory_order_acquire);
  }
  void lock() {
    if (!try_lock()) contend();
  }
  void unlock() {
    if (state_.exchange(Free, std::memory_order_release) == Wanted) wakeSleepers(state_, 1);
  }

 private:
  enum State : uint8_t { Free, Held, Wanted };
  void contend();
  std::atomic<int32_t> state_{Free};
};

}  // namespace poclstatic
