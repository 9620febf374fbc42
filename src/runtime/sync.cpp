#include "runtime/sync.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace poclstatic {

uint64_t nowNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

void sleepOn(const std::atomic<int32_t>& word, int32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void napOn(const std::atomic<int32_t>& word, int32_t value, long nanoseconds) {
  const timespec timeout{0, nanoseconds};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, &timeout, nullptr, 0);
}

int wakeSleepers(const std::atomic<int32_t>& word, int count) {
  return static_cast<int>(syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0));
}

void Lock::contend() {
  if (spinUntil([this] { return state_.load(std::memory_order_relaxed) == Free && try_lock(); })) return;
  while (state_.exchange(Wanted, std::memory_order_acquire) != Free) sleepOn(state_, Wanted);
}

}  // namespace poclstatic
