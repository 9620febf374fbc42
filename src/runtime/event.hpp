// The one graph: events are its nodes, and each wait of a command for an event is an edge.
#pragma once

#include <CL/cl.h>

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/operation.hpp"
#include "runtime/recycled.hpp"
#include "runtime/small_vector.hpp"

namespace poclstatic {

class Command;
class Queue;

class Event : public ContextObject {
 public:
  using Handle = cl_event;
  static constexpr ObjectKind kind = ObjectKind::Event;
  static constexpr cl_int invalid = CL_INVALID_EVENT;
  using Callback = std::function<void(cl_int status)>;

  cl_command_type type() const { return type_; }
  cl_int status() const { return status_.load(); }
  bool finished() const { return status() <= CL_COMPLETE; }
  /// Null for a user event.
  Command* asCommand();

  /// Has the callback thread call it once the status is `trigger` or beyond.
  void addCallback(cl_int trigger, Callback callback);
  /// Both return once it has finished. `wait` lets the device put the thread to work.
  void wait();
  void sleep();

 protected:
  /// Lives in the command that waits.
  struct Edge {
    Command* dependent;
    Edge* next;
    bool isInWaitList;
  };

  Event(Context& context, cl_command_type type, cl_int status)
      : ContextObject(context), type_(type), status_(status) {}
  void setStatus(cl_int status) noexcept;
  /// False if the event has finished, and so will not follow the edge.
  bool attach(Edge& edge) noexcept;
  /// Follows the edges of a finished event, and of every command that thereby finishes without
  /// running. Ready commands go to their devices, but the first for `continuing` is returned.
  Command* releaseDependents(const Device* continuing) noexcept;

 private:
  friend class Command;
  struct PendingCallback {
    cl_int trigger;
    Callbacks call;
  };
  void notifyWatchers() noexcept;
  Edge* detachAll() noexcept;
  bool dooms(const Edge& edge) const { return status() < 0 && (edge.isInWaitList || !isFaulty_); }

  static constinit inline Edge closed{};
  cl_command_type type_;
  std::atomic<cl_int> status_;
  std::atomic<Edge*> dependents_{nullptr};
  bool isFaulty_ = false;
  std::atomic<bool> hasSleepers_{false};
  std::atomic<bool> hasCallbacks_{false};
  Lock callbacksLock_;
  std::vector<PendingCallback> callbacks_;
};

class UserEvent final : public Event {
 public:
  explicit UserEvent(Context& context) : Event(context, CL_COMMAND_USER, CL_SUBMITTED) {}
  /// False if the status was set before.
  bool settle(cl_int status) noexcept;

 private:
  /// Nobody can complete it any more, so what waits for it fails instead of waiting for ever.
  void abandoned() noexcept override { settle(CL_INVALID_EVENT); }
  std::atomic_flag settled_;
};

/// An enqueued operation. It holds itself from its enqueue until it has finished.
class Command final : public Event, public Recycled<Command> {
 public:
  enum Moment : uint8_t { Queued, Submitted, Started, Ended, Completed };

  Command(Queue& queue, cl_command_type type);
  ~Command() override;

  Queue& queue() const { return *queue_; }
  Operation& operation() const { return *operation_; }
  /// Whether the application was given its event.
  bool observed() const { return observed_; }
  /// Whether its times are taken, and whether the application may ask for them.
  bool profiled() const { return profiled_; }
  bool showsTimes() const { return showsTimes_; }
  uint64_t time(Moment moment) const { return times_[moment]; }
  /// Names a command without holding it.
  struct Ticket {
    const Queue* queue = nullptr;
    uint64_t position = 0;
  };
  Ticket ticket() const { return {queue_.get(), position_}; }
  /// Whether that is this command, or one that the queue's order makes it wait for.
  bool needs(Ticket other) const {
    return other.queue == queue_.get() &&
           (followsAll_ ? other.position <= position_ : other.position == position_);
  }

  /// Its work begins, with any compiling done. Only the first call counts.
  void start() noexcept;
  /// A device may have this many lanes, each of which runs its work in order.
  static constexpr size_t maxLanes = 4;
  /// This command is in such a lane, so the device's other commands need only follow it. Places count from 1.
  /// Returns those that now wait for nothing, linked by `nextReady`, for `proceed`.
  [[nodiscard]] Command* letOthersFollow(uint8_t lane, uint64_t place) noexcept;
  /// The last place in a lane that it must follow, or zero.
  uint64_t placeFollowed(size_t lane) const { return followed_[lane].load(); }
  /// True if an unblocked command must now run. Otherwise it has finished, and may be gone.
  [[nodiscard]] bool proceed() noexcept;
  /// Replaces the host's view of when it ran.
  void setRunTime(uint64_t started, uint64_t ended) noexcept {
    times_[Started] = started;
    times_[Ended] = ended;
  }
  /// For a kernel that enqueues: it has ended, although its children have not.
  void endBeforeChildren() noexcept { stamp(Ended); }
  /// A check has found fault with it. It will fail once it has run, but what merely follows it in its
  /// queue will not.
  void markFaulty() noexcept { isFaulty_ = true; }
  /// Returns a command for the same device that has become ready, which the caller must run or submit.
  /// This one may be gone by then.
  [[nodiscard]] Command* finish(cl_int status) noexcept;

  /// For whoever holds the command while it is ready.
  Command* nextReady = nullptr;

 private:
  friend class Event;
  friend class Queue;
  void stamp(Moment moment) noexcept;
  /// For one that ran during its enqueue, and so never joined the graph.
  void completeAtOnce() noexcept;
  /// Ends the enqueue of one that has joined it.
  void dispatch(bool awaited) noexcept;
  void dependOn(Event& event, bool isInWaitList) noexcept;
  void follow(const Command& earlier) noexcept;
  /// True when that was the last thing that it waited for.
  bool unblock() noexcept { return blockers_.fetch_sub(1) == 1; }
  /// Finishes an unblocked command that has failed already or has nothing to run, or else readies it.
  bool finishWithoutRunning() noexcept;
  void conclude(cl_int status) noexcept;

  Ref<Queue> queue_;
  std::unique_ptr<Operation> operation_;  // null for a marker
  SmallVector<Edge, 2> edges_;
  std::atomic<uint32_t> blockers_{1};  // One is the enqueue itself.
  std::atomic<bool> doomed_{false};
  std::atomic<bool> followable_{false};
  bool showsTimes_;
  bool profiled_;
  bool observed_ = false;
  bool followsAll_ = false;  // It waits for everything before it in its queue.
  uint8_t lane_ = 0;
  uint64_t place_ = 0;
  std::array<std::atomic<uint64_t>, maxLanes> followed_{};
  uint64_t position_ = 0;
  Command* earlier_ = nullptr;  // among the queue's unfinished commands
  Command* later_ = nullptr;
  std::array<uint64_t, 5> times_{};
  std::unique_ptr<std::string> traced_;  // its description, if there is a trace
};

}  // namespace poclstatic
