#include "targets/cpu/job.hpp"

#include <algorithm>

#include "targets/cpu/thread_state.hpp"

namespace poclstatic::cpu {
namespace {

/// Claiming less work than this would be mostly overhead.
constexpr uint64_t grainNanoseconds = 1500;
/// A claim takes this part of what is left, so claims are few and the last ones small.
constexpr size_t claimDivisor = 6;

constinit thread_local unsigned lastSeat = 1;

}  // namespace

bool Job::tryReserve() {
  int32_t state = state_.load(std::memory_order_relaxed);
  return (state & reserved) == 0 && state_.compare_exchange_strong(state, state | reserved);
}

void Job::begin(Tasks& tasks, unsigned seats, Command::Ticket ticket) {
  try {
    if (seats_.size() < seats) seats_ = std::vector<Seat>(seats);
  } catch (const std::bad_alloc&) {
    state_.fetch_and(~reserved);
    throw;
  }
  const size_t share = tasks.count / seats;
  const size_t longer = tasks.count % seats;
  size_t next = 0;
  for (unsigned seat = 0; seat < seats; ++seat) {
    seats_[seat].next.store(next, std::memory_order_relaxed);
    seats_[seat].taken.store(seat == 0, std::memory_order_relaxed);
    next += share + (seat < longer ? 1 : 0);
    seats_[seat].end = next;
  }
  tasks_ = &tasks;
  grain_ = std::max<size_t>(
      tasks.count / std::max<uint64_t>(tasks.nanoseconds / grainNanoseconds, 2 * uint64_t{seats}), 1);
  seatCount_.store(seats, std::memory_order_relaxed);
  queue_.store(ticket.queue, std::memory_order_relaxed);
  position_.store(ticket.position, std::memory_order_relaxed);
  stackSize_.store(tasks.stackSize, std::memory_order_relaxed);
  const int32_t uses = (state_.load(std::memory_order_relaxed) + oneUse) & useMask;
  state_.store(uses | reserved | open, std::memory_order_release);
}

void Job::work(unsigned seat, std::byte* arena) noexcept {
  const unsigned seats = seatCount_.load(std::memory_order_relaxed);
  for (unsigned step = 0; step < seats; ++step) {
    Seat& run = seats_[(seat + step) % seats];
    for (size_t first = run.next.load(std::memory_order_relaxed); first < run.end;) {
      const size_t left = run.end - first;
      const size_t last = first + std::min(left, std::max(grain_, left / claimDivisor));
      if (!run.next.compare_exchange_weak(first, last, std::memory_order_relaxed)) continue;
      tasks_->run(first, last, arena);
      first = run.next.load(std::memory_order_relaxed);
    }
    if ((state_.load(std::memory_order_relaxed) & open) == 0) return;
  }
  state_.fetch_and(~open);
}

void Job::drive(std::byte* arena) noexcept {
  work(0, arena);
  if (!spinUntil([this] { return (state_.load(std::memory_order_acquire) & guestMask) == 0; })) {
    state_.fetch_or(driverSleeps);
    for (int32_t state = state_.load(); (state & guestMask) != 0; state = state_.load())
      sleepOn(state_, state);
  }
  state_.store(state_.load(std::memory_order_relaxed) & useMask, std::memory_order_release);
}

bool Job::tryJoin(const Command* awaited) noexcept {
  for (int32_t state = state_.load(); hasVacancy(state);) {
    if (awaited != nullptr) {
      if (!awaited->needs({queue_.load(), position_.load()}) || !stackHasRoom(stackSize_.load()))
        return false;
    }
    if (state_.compare_exchange_weak(state, state + 1)) return true;
  }
  return false;
}

void Job::assist() noexcept {
  const unsigned seats = seatCount_.load(std::memory_order_relaxed);
  std::byte* arena = threadArena(tasks_->arenaSize);
  if (arena != nullptr) {
    unsigned seat = lastSeat % seats;
    for (unsigned tried = 0; tried < seats && seats_[seat].taken.exchange(true); ++tried)
      seat = (seat + 1) % seats;
    lastSeat = seat;
    work(seat, arena);
  } else {
    // Leaving at once would only make this thread join again.
    for (int32_t state = state_.load(); (state & open) != 0; state = state_.load())
      napOn(state_, state, 1'000'000);
  }
  const int32_t before = state_.fetch_sub(1);
  if ((before & guestMask) == 1 && (before & driverSleeps) != 0) wakeSleepers(state_);
}

}  // namespace poclstatic::cpu
