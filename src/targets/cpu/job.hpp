// Fork and join: one thread drives a job, and any others that turn up share it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/event.hpp"
#include "runtime/sync.hpp"

namespace poclstatic::cpu {

/// Independent tasks, numbered from zero.
class Tasks {
 public:
  virtual void run(size_t first, size_t last, std::byte* arena) noexcept = 0;

  size_t count = 0;
  uint64_t nanoseconds = 0;  // expected of all of them on one core
  /// If not, the estimate may be far out, and tasks may even wait for each other.
  bool bounded = true;
  size_t arenaSize = 0;
  size_t stackSize = 0;

 protected:
  ~Tasks() = default;
};

/// The tasks are cut into one run for each seat. A thread works through its own run and then through
/// what is left of the others', so they share no counter until the end. The driver has the first seat,
/// and a guest prefers the seat it had last, which keeps data in the same core's cache from launch to
/// launch. Runs are only ever taken from the front, so the lowest unfinished task is always running.
///
/// A Job is reused and outlives its guests' interest, so they can look at it without a lock.
class alignas(cacheLine) Job {
 public:
  bool tryReserve();
  /// For the thread that reserved it. `begin` throws std::bad_alloc, and then the job is free again.
  void begin(Tasks& tasks, unsigned seats, Command::Ticket ticket);
  /// Returns when every task has run and the job is free again.
  void drive(std::byte* arena) noexcept;

  bool hasVacancy() const { return hasVacancy(state_.load()); }
  /// A thread that waits for `awaited` joins only work that it needs. If this succeeds, call `assist`.
  bool tryJoin(const Command* awaited) noexcept;
  void assist() noexcept;

 private:
  struct alignas(cacheLine) Seat {
    std::atomic<size_t> next;
    size_t end;
    std::atomic<bool> taken;
  };
  // The state: the number of guests, three flags, and a count of uses.
  static constexpr int32_t guestMask = (1 << 12) - 1;
  static constexpr int32_t reserved = 1 << 12;
  static constexpr int32_t open = 1 << 13;
  static constexpr int32_t driverSleeps = 1 << 14;
  static constexpr int32_t oneUse = 1 << 15;
  static constexpr int32_t useMask = 0x7fff * oneUse;

  bool hasVacancy(int32_t state) const {
    return (state & open) != 0 && static_cast<unsigned>(state & guestMask) + 1 < seatCount_.load();
  }
  void work(unsigned seat, std::byte* arena) noexcept;

  std::atomic<int32_t> state_{0};
  std::atomic<unsigned> seatCount_{0};
  std::atomic<const Queue*> queue_{nullptr};
  std::atomic<uint64_t> position_{0};
  std::atomic<size_t> stackSize_{0};
  Tasks* tasks_ = nullptr;
  size_t grain_ = 1;
  std::vector<Seat> seats_;
};

}  // namespace poclstatic::cpu
