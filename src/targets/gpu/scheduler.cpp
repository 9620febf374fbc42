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
/// While commands keep coming it polls less often, because that holds up their issue.
constexpr uint64_t busyPollingInterval = 2'000'000;
/// A longer wait is not worth a core.
constexpr uint64_t pollingNanoseconds = 20'000'000;

cl_int report(Command& command) { return reportCurrentException(&command.context(), "a command on the GPU"); }

}  // namespace

Scheduler::Scheduler(Stream& stream, Executor& executor)
    : stream_(stream), executor_(executor), lanes_(std::min(stream.laneCount(), Command::maxLanes)) {
  startThread("poclstatic-gpu", stackSize, [this] { serve(); });
}

void Scheduler::submit(Command& command, bool awaited) noexcept {
  command.nextReady = nullptr;
  for (Command* ready = &command; ready != nullptr; awaited = false) {
    Command& next = *std::exchange(ready, ready->nextReady);
    if (!awaited && executor_.blocks(next.operation())) {
      {
        const std::scoped_lock lock(lock_);
        deferred_.push_back(&next);
        ++unfinished_;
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

bool Scheduler::mustFollowAny(const Command& command) const {
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    if (mustFollow(command, lane)) return true;
  }
  return false;
}

/// A chain of commands stays in one lane, whatever their queues. Any other command takes the emptiest.
size_t Scheduler::chooseLane(const Command& command) const {
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    if (mustFollow(command, lane) && command.placeFollowed(lane) == lanes_[lane].lastPlace()) return lane;
  }
  const auto load = [](const Lane& lane) { return lane.issued.size() + lane.issuers; };
  const auto emptiest = std::ranges::min_element(lanes_, {}, load);
  for (size_t lane = 0; lane < lanes_.size() && load(*emptiest) != 0; ++lane) {
    if (mustFollow(command, lane)) return lane;
  }
  return static_cast<size_t>(emptiest - lanes_.begin());
}

size_t Scheduler::fenceFrom(size_t lane, size_t index, Marking marking) {
  std::deque<Issued>& issued = lanes_[lane].issued;
  for (; !issued[index].isOver && !issued[index].end; ++index) {
    if (index + 1 < issued.size()) continue;
    const InLane inLane(lane);
    issued[index].end = stream_.mark(marking);
    break;
  }
  return index;
}

void Scheduler::followOtherLanes(Issued& issued, size_t own) {
  const Command& command = *issued.command;
  for (size_t lane = 0; lane < lanes_.size(); ++lane) {
    if (lane == own || !mustFollow(command, lane)) continue;
    std::deque<Issued>& others = lanes_[lane].issued;
    const size_t index = command.placeFollowed(lane) - lanes_[lane].retired - 1;
    if (const Issued& fenced = others[fenceFrom(lane, index, Marking::Plain)]; !fenced.isOver)
      stream_.follow(*fenced.end);
    if (!command.profiled()) continue;
    if (!others[index].ended) others[index].ended = std::make_shared<uint64_t>();
    issued.followed.push_back(others[index].ended);
  }
}

Command* Scheduler::issue(Command& command) noexcept {
  Issued issued{&command};
  std::unique_lock lock(lock_);
  ++issuedCount_;
  ++unfinished_;
  const size_t index = chooseLane(command);
  Lane& lane = lanes_[index];
  ++lane.issuers;
  try {
    const InLane inLane(index);
    followOtherLanes(issued, index);
    if (command.profiled()) issued.time = nowNanoseconds();
    const LaneState before = mustFollowAny(command) ? LaneState::Busy : LaneState::Done;
    // From busy to done, the executor has waited for the whole lane.
    const bool speaksForLane = before == LaneState::Busy || lane.issued.empty();
    const uint64_t lastPlace = lane.lastPlace();
    lock.unlock();
    if (command.profiled()) issued.start = stream_.mark(Marking::Timed);
    const LaneState after = executor_.issue(command.operation(), before);
    lock.lock();  // Fences must be in the order of the list.
    issued.isOver =
        !command.profiled() && after == LaneState::Done && speaksForLane && lane.lastPlace() == lastPlace;
    if (command.profiled() || (command.observed() && !issued.isOver))
      issued.end = stream_.mark(command.profiled() ? Marking::Timed : Marking::Plain);
  } catch (const std::exception&) {
    if (lock) lock.unlock();
    const Retiring retiring;
    issued.status = report(command);
    lock.lock();
  }
  Command* followers = issued.status == CL_COMPLETE
                           ? command.letOthersFollow(static_cast<uint8_t>(index), lane.lastPlace() + 1)
                           : nullptr;
  lane.issued.push_back(std::move(issued));
  --lane.issuers;
  lock.unlock();
  if (asleep_.load()) wake();
  return followers;
}

bool Scheduler::issueDeferred(const Command* awaited) noexcept {
  std::unique_lock lock(lock_);
  const auto due = std::ranges::find_if(deferred_, [&](const Command* deferred) {
    // Our thread must not wait for the device, since all other commands would wait for it.
    if (awaited == nullptr) return !mustFollowAny(*deferred);
    return awaited->needs(deferred->ticket()) &&
           !std::holds_alternative<HostCall>(deferred->operation().work);
  });
  if (due == deferred_.end()) return false;
  Command& command = **due;
  deferred_.erase(due);
  lock.unlock();
  submit(command, true);
  --unfinished_;
  return true;
}

bool Scheduler::retire() noexcept {
  const std::unique_lock turn(retiring_, std::try_to_lock);
  bool retired = false;
  for (size_t lane = 0; turn && lane < lanes_.size(); ++lane) retired = retireFrom(lane) || retired;
  return retired;
}

bool Scheduler::retireFrom(size_t index) noexcept {
  Lane& lane = lanes_[index];
  std::unique_lock lock(lock_);
  if (lane.issued.empty()) return false;
  uint64_t place = lane.lastPlace();
  cl_int status = CL_COMPLETE;
  try {
    lane.unfenced = fenceFrom(index, lane.unfenced, waiters_.load() != 0 ? Marking::Awaited : Marking::Plain);
    place = lane.retired + lane.unfenced + 1;
    const Issued& last = lane.issued[lane.unfenced];
    lock.unlock();
    if (!last.isOver && !last.end->passed()) return false;
  } catch (const std::exception&) {
    if (!lock) lock.lock();
    Command& first = *lane.issued.front().command;
    lock.unlock();
    const Retiring retiring;
    status = report(first);
  }
  retireUpTo(index, place, status);
  return true;
}

/// What these commands followed in other lanes is over too, and finishes first.
void Scheduler::retireUpTo(size_t index, uint64_t place, cl_int status) noexcept {
  for (Lane& lane = lanes_[index]; lane.retired < place;) {
    std::unique_lock lock(lock_);
    Command& command = *lane.issued.front().command;
    lock.unlock();
    for (size_t other = 0; other < lanes_.size(); ++other)
      retireUpTo(other, command.placeFollowed(other), status);

    lock.lock();
    Issued issued = std::move(lane.issued.front());
    lane.issued.pop_front();
    ++lane.retired;
    lane.unfenced = 0;
    lock.unlock();
    if (issued.status == CL_COMPLETE) issued.status = status;
    try {
      if (issued.status == CL_COMPLETE) command.start();
      if (issued.status == CL_COMPLETE && issued.start) noteTimes(issued, lane);
    } catch (const std::exception&) {
      const Retiring retiring;
      issued.status = report(command);
    }
    if (issued.ended) *issued.ended = lane.lastEnd;
    if (Command* next = command.finish(issued.status)) submit(*next, false);
    --unfinished_;
  }
}

/// The error between the clocks must not show as events out of order.
void Scheduler::noteTimes(Issued& issued, Lane& lane) {
  Command& command = *issued.command;
  uint64_t start = std::max({issued.start->time(), issued.time, lane.lastEnd});
  for (const std::shared_ptr<uint64_t>& end : issued.followed) start = std::max(start, *end);
  const uint64_t now = nowNanoseconds();
  start = std::min(start, now);
  lane.lastEnd = std::min(now, start + issued.end->since(*issued.start));
  command.setRunTime(start, lane.lastEnd);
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

bool Scheduler::drain(uint64_t nanoseconds) noexcept {
  const uint64_t deadline = nowNanoseconds() + nanoseconds;
  while (!isIdle() && nowNanoseconds() < deadline) napOn(calls_, calls_.load(), napNanoseconds);
  return isIdle();
}

void Scheduler::wake() noexcept {
  ++calls_;
  wakeSleepers(calls_);
}

void Scheduler::serve() noexcept {
  long naps = 0;
  for (uint64_t countSeen = 0, lastPoll = 0;;) {
    const int32_t calls = calls_.load();
    const bool isBusy = countSeen != issuedCount_.load();
    // A waiter's polling would only be slowed by ours.
    const bool polls = waiters_.load() == 0 && (!isBusy || nowNanoseconds() - lastPoll > busyPollingInterval);
    if (polls) lastPoll = nowNanoseconds();
    const bool worked = (polls && retire()) || issueDeferred(nullptr);
    countSeen = issuedCount_.load();
    if (isBusy || worked) naps = 0;
    if (worked) continue;

    asleep_.store(++naps > napsBeforeSleep);
    if (asleep_.load() && isIdle()) {
      sleepOn(calls_, calls);
      asleep_.store(false);
    } else {
      asleep_.store(false);
      napOn(calls_, calls, napNanoseconds * std::min(1 + naps / napsBeforeSleep, 5L));
    }
  }
}

}  // namespace poclstatic::gpu
