#include "runtime/event.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/callbacks.hpp"
#include "runtime/queue.hpp"

namespace poclstatic {

Command* Event::asCommand() { return type_ != CL_COMMAND_USER ? static_cast<Command*>(this) : nullptr; }

void Event::addCallback(cl_int trigger, Callback callback) {
  // The callback may release the event before this returns.
  const Ref<Event> self(this);
  prepareForCallbacks();
  Callbacks call;
  call.emplace_back([self, trigger, callback = std::move(callback)] {
    callback(self->status() < 0 ? self->status() : trigger);
  });
  {
    const std::scoped_lock lock(callbacksLock_);
    callbacks_.push_back({trigger, std::move(call)});
  }
  hasCallbacks_.store(true);
  if (status() <= trigger) notifyWatchers();
}

void Event::notifyWatchers() noexcept {
  const std::scoped_lock lock(callbacksLock_);
  const cl_int reached = std::max(status(), CL_COMPLETE);
  for (cl_int passed = CL_SUBMITTED; passed >= reached; --passed) {
    for (PendingCallback& pending : callbacks_) {
      if (pending.trigger == passed) deferCallbacks(pending.call);
    }
  }
  std::erase_if(callbacks_, [](const PendingCallback& pending) { return pending.call.empty(); });
}

void Event::setStatus(cl_int status) noexcept {
  status_.store(status);
  if (status <= CL_COMPLETE && hasSleepers_.load()) wakeSleepers(status_);
  if (hasCallbacks_.load()) notifyWatchers();
}

void Event::wait() {
  if (finished()) return;
  if (Command* command = asCommand()) return command->queue().device().await(*command);
  sleep();
}

void Event::sleep() {
  relieveCallbackThread();
  hasSleepers_.store(true);
  for (cl_int seen = status(); seen > CL_COMPLETE; seen = status()) sleepOn(status_, seen);
}

bool Event::attach(Edge& edge) noexcept {
  if (finished()) return false;
  edge.next = dependents_.load();
  while (edge.next != &closed) {
    if (dependents_.compare_exchange_weak(edge.next, &edge)) return true;
  }
  return false;
}

/// Oldest first, so that commands start in the order of their enqueue.
Event::Edge* Event::detachAll() noexcept {
  Edge* oldest = nullptr;
  for (Edge* edge = dependents_.exchange(&closed); edge != nullptr;) {
    oldest = std::exchange(edge, std::exchange(edge->next, oldest));
  }
  return oldest;
}

Command* Event::releaseDependents(const Device* continuing) noexcept {
  Command* kept = nullptr;
  Command* concluded = nullptr;  // A stack of those whose own edges are still to follow.
  const auto follow = [&](Event& event) {
    for (Edge* edge = event.detachAll(); edge != nullptr;) {
      if (event.dooms(*edge)) edge->dependent->doomed_.store(true);
      Command& dependent = *std::exchange(edge, edge->next)->dependent;
      if (!dependent.unblock()) continue;
      if (dependent.finishWithoutRunning()) {
        dependent.nextReady = std::exchange(concluded, &dependent);
      } else if (Device& device = dependent.queue().device(); kept == nullptr && &device == continuing) {
        kept = &dependent;
      } else {
        device.submit(dependent, false);
      }
    }
  };
  follow(*this);
  while (concluded != nullptr) {
    Command* command = std::exchange(concluded, concluded->nextReady);
    follow(*command);
    command->release();
  }
  return kept;
}

bool UserEvent::settle(cl_int status) noexcept {
  if (settled_.test_and_set()) return false;
  const Ref<Event> self(this);  // A thread that sees the status may release the event at once.
  const Retiring retiring;
  setStatus(status);
  releaseDependents(nullptr);
  return true;
}

Command::Command(Queue& queue, cl_command_type type)
    : Event(queue.context(), type, CL_QUEUED),
      queue_(queue),
      showsTimes_(queue.profiles()),
      profiled_(showsTimes_ || queue.track()) {
  stamp(Queued);
}

Command::~Command() = default;

void Command::stamp(Moment moment) noexcept {
  if (profiled_) times_[moment] = nowNanoseconds();
}

void Command::completeAtOnce() noexcept {
  stamp(Completed);
  if (times_[Started] == 0) times_[Started] = times_[Completed];
  times_[Submitted] = times_[Queued];
  times_[Ended] = times_[Completed];
  if (traced_) trace::record(*this, *traced_, CL_COMPLETE);
  status_.store(CL_COMPLETE, std::memory_order_release);
}

void Command::dispatch(bool awaited) noexcept {
  if (unblock() && proceed()) queue_->device().submit(*this, awaited);
}

bool Command::proceed() noexcept {
  if (!finishWithoutRunning()) return true;
  const Retiring retiring;
  releaseDependents(nullptr);
  release();
  return false;
}

void Command::follow(const Command& earlier) noexcept {
  std::atomic<uint64_t>& followed = followed_[earlier.lane_];
  for (uint64_t seen = followed.load(); seen < earlier.place_;) {
    if (followed.compare_exchange_weak(seen, earlier.place_)) return;
  }
}

Command* Command::letOthersFollow(uint8_t lane, uint64_t place) noexcept {
  lane_ = lane;
  place_ = place;
  followable_.store(true);
  Command* unblocked = nullptr;
  for (Edge* next = dependents_.exchange(nullptr); next != nullptr;) {
    Edge& edge = *std::exchange(next, next->next);
    Command& dependent = *edge.dependent;
    if (&dependent.queue().device() != &queue_->device()) {
      attach(edge);
      continue;
    }
    dependent.follow(*this);
    if (dependent.unblock()) dependent.nextReady = std::exchange(unblocked, &dependent);
  }
  return unblocked;
}

void Command::dependOn(Event& event, bool isInWaitList) noexcept {
  const Command* earlier = event.asCommand();
  if (earlier != nullptr && earlier->followable_.load() && earlier->status() >= CL_COMPLETE &&
      &earlier->queue().device() == &queue_->device()) {
    return follow(*earlier);
  }
  ++blockers_;
  edges_.push_back({this, nullptr, isInWaitList});  // The queue has reserved room, so edges never move.
  Edge& edge = edges_[edges_.size() - 1];
  if (event.attach(edge)) return;
  if (event.dooms(edge)) doomed_.store(true);
  --blockers_;
}

bool Command::finishWithoutRunning() noexcept {
  stamp(Submitted);
  if (operation_ != nullptr && !doomed_.load()) {
    setStatus(CL_SUBMITTED);
    return false;
  }
  const Retiring retiring;
  times_[Started] = times_[Submitted];
  conclude(doomed_.load() ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE);
  return true;
}

void Command::start() noexcept {
  if (status() == CL_RUNNING) return;
  stamp(Started);
  setStatus(CL_RUNNING);
}

void Command::conclude(cl_int status) noexcept {
  stamp(Completed);
  if (times_[Ended] == 0) times_[Ended] = times_[Completed];
  if (traced_) trace::record(*this, *traced_, status);
  // Once the application sees the status, its own release of a buffer should be the last.
  operation_.reset();
  setStatus(status);
  queue_->retire(*this);
}

Command* Command::finish(cl_int status) noexcept {
  const Retiring retiring;
  start();
  conclude(isFaulty_ && status == CL_COMPLETE ? CL_OUT_OF_RESOURCES : status);
  Command* next = releaseDependents(&queue_->device());
  release();
  return next;
}

}  // namespace poclstatic
