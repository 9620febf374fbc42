#include "targets/gpu/scheduler.hpp"

#include <algorithm>

#include "runtime/process.hpp"
#include "runtime/queue.hpp"

namespace poclstatic::gpu {
namespace {

constexpr size_t stackSize = size_t{8} << 20;
/// The thread polls at this interval, so that an enqueue need not wake it, and later a few times less often.
constexpr long napNanoseconds = 100'000;
constexpr long napsBeforeSleep = 32;
/// A longer wait is not worth a core.
constexpr uint64_t pollingNanoseconds = 20'000'000;

cl_int report(Command& command) { return reportCurrentException(&command.context(), "a command on the GPU"); }

}  // namespace

void Scheduler::prepare() {
  std::call_once(started_, [this] { startThread("poclstatic-gpu", stackSize, [this] { serve(); }); });
}

void Scheduler::submit(Command& command, bool awaited) noexcept {
  command.nextReady = nullptr;
  for (Command* ready = &command; ready != nullptr; awaited = false) {
    Command& next = *std::exchange(ready, ready->nextReady);
    if (!awaited && executor_.blocks(next.operation())) {
      {
        const std::scoped_lock lock(lock_);
        deferred_.push_back({&next, issuedCount_});
      }
      wake();
      continue;
    }
    for (Command* followers = issue(next); followers != nullptr;) {
      Command& follower = *std::exchange(followers, followers->nextReady);
      if (follower.proceed()) follower.nextReady = std::exchange(ready, &follower);
    }
  }
}

Command* Scheduler::issue(Command& command) noexcept {
  Issued issued{&command};
  std::unique_lock lock(lock_, std::defer_lock);
  try {
    if (command.profiled()) issued.start = stream_.mark(true);
    executor_.issue(command.operation());
    lock.lock();  // Fences must be in the order of the list.
    issued.isOver = !command.profiled() && issued_.empty() && !Executor::leavesWork(command.operation());
    if (command.profiled() || (command.observed() && !issued.isOver))
      issued.end = stream_.mark(command.profiled());
  } catch (const std::exception&) {
    if (lock) lock.unlock();
    const Retiring retiring;
    issued.status = report(command);
    lock.lock();
  }
  Command* followers = issued.status == CL_COMPLETE ? command.letOthersFollow() : nullptr;
  issued_.push_back(std::move(issued));
  ++issuedCount_;
  lock.unlock();
  if (asleep_.load()) wake();
  return followers;
}

bool Scheduler::issueDeferred(const Command* awaited) noexcept {
  std::unique_lock lock(lock_);
  const auto due = std::ranges::find_if(deferred_, [&](const Deferred& deferred) {
    if (awaited == nullptr) return issuedCount_ - issued_.size() >= deferred.after;
    return awaited->needs(deferred.command->ticket()) &&
           !std::holds_alternative<HostCall>(deferred.command->operation().work);
  });
  if (due == deferred_.end()) return false;
  Command& command = *due->command;
  deferred_.erase(due);
  lock.unlock();
  submit(command, true);
  return true;
}

bool Scheduler::retire() noexcept {
  const std::unique_lock turn(retiring_, std::try_to_lock);
  std::unique_lock lock(lock_);
  if (!turn || issued_.empty()) return false;
  const auto fenced = std::ranges::find_if(
      issued_, [](const Issued& issued) { return issued.isOver || issued.end != nullptr; });
  size_t count = std::min<size_t>(fenced - issued_.begin() + 1, issued_.size());
  Issued& last = issued_[count - 1];
  cl_int status = CL_COMPLETE;
  try {
    if (!last.isOver && !last.end) last.end = stream_.mark(false);
    lock.unlock();
    if (!last.isOver && !last.end->passed()) return false;
  } catch (const std::exception&) {
    if (lock) lock.unlock();
    const Retiring retiring;
    status = report(*last.command);
  }
  for (; count != 0; --count) {
    lock.lock();
    Issued issued = std::move(issued_.front());
    issued_.pop_front();
    lock.unlock();
    if (issued.status == CL_COMPLETE) issued.status = status;
    conclude(issued);
  }
  return true;
}

void Scheduler::conclude(Issued& issued) noexcept {
  Command& command = *issued.command;
  try {
    if (issued.status == CL_COMPLETE) command.start();
    if (issued.status == CL_COMPLETE && issued.start) {
      // The two clocks agree only to microseconds, which must not show as events out of order.
      const uint64_t now = nowNanoseconds();
      const uint64_t start =
          std::min(now, std::max({issued.start->time(), command.time(Command::Submitted), lastEnd_}));
      lastEnd_ = std::min(now, start + issued.end->since(*issued.start));
      command.setRunTime(start, lastEnd_);
    }
  } catch (const std::exception&) {
    const Retiring retiring;
    issued.status = report(command);
  }
  if (Command* next = command.finish(issued.status)) submit(*next, false);
}

void Scheduler::await(Command& command) noexcept {
  ++waiters_;
  uint64_t deadline = nowNanoseconds() + pollingNanoseconds;
  while (!command.finished() && nowNanoseconds() < deadline) {
    if (spinUntil([&] { return command.finished() || retire() || issueDeferred(&command); }))
      deadline = nowNanoseconds() + pollingNanoseconds;
  }
  --waiters_;
  if (!command.finished()) command.sleep();
}

void Scheduler::wake() noexcept {
  ++calls_;
  wakeSleepers(calls_);
}

void Scheduler::serve() noexcept {
  long naps = 0;
  for (uint64_t countSeen = 0;;) {
    const int32_t calls = calls_.load();
    // A waiter's polling would only be slowed by ours.
    if ((waiters_.load() == 0 && retire()) || issueDeferred(nullptr)) {
      naps = 0;
      continue;
    }
    std::unique_lock lock(lock_);
    if (std::exchange(countSeen, issuedCount_) != issuedCount_) naps = 0;
    const bool sleeps = ++naps > napsBeforeSleep && issued_.empty() && deferred_.empty();
    asleep_.store(sleeps);
    lock.unlock();
    if (sleeps) {
      sleepOn(calls_, calls);
      asleep_.store(false);
    } else {
      napOn(calls_, calls, napNanoseconds * std::min(1 + naps / napsBeforeSleep, 5L));
    }
  }
}

}  // namespace poclstatic::gpu
