#pragma once

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "runtime/event.hpp"
#include "targets/gpu/executor.hpp"

namespace poclstatic::gpu {

/// Feeds a stream's lanes with commands, and finishes them in the order of their lanes and their waits. A
/// command is issued as soon as those that it waits for have been, by the thread that submits it unless that
/// would block. One thread of ours issues the rest and polls for completion, and a thread that waits for a
/// command does so too. It must never be destroyed.
class Scheduler {
 public:
  /// Starts the thread. Throws Error.
  Scheduler(Stream& stream, Executor& executor);

  void submit(Command& command, bool awaited) noexcept;
  void await(Command& command) noexcept;
  /// Waits for all the commands that it has been given. False if they take longer.
  bool drain(uint64_t nanoseconds) noexcept;

 private:
  struct Issued {
    Command* command;
    cl_int status = CL_COMPLETE;
    bool isOver = false;             // Nothing of it or before it is in the lane.
    std::unique_ptr<Fence> start{};  // if it is profiled
    std::unique_ptr<Fence> end{};    // A later command's serves as well.
    uint64_t time = 0;               // of its issue, if it is profiled
    /// Where the profiled commands of other lanes look for the time by which it had ended, and where this one
    /// does.
    std::shared_ptr<uint64_t> ended{};
    std::vector<std::shared_ptr<uint64_t>> followed{};
  };
  struct Lane {
    uint64_t lastPlace() const { return retired + issued.size(); }

    std::deque<Issued> issued;
    uint64_t retired = 0;
    size_t unfenced = 0;   // At least this many at the front have no fence.
    unsigned issuers = 0;  // threads whose commands are not in the list yet
    uint64_t lastEnd = 0;
  };

  // These need the lock.
  bool mustFollow(const Command& command, size_t lane) const {
    return command.placeFollowed(lane) > lanes_[lane].retired;
  }
  bool mustFollowAny(const Command& command) const;
  size_t chooseLane(const Command& command) const;
  /// The index of the first command, from this one on, that is over or has a fence. The last is given one.
  size_t fenceFrom(size_t lane, size_t index, Marking marking);
  void followOtherLanes(Issued& issued, size_t own);

  /// Returns the commands that may follow it now.
  Command* issue(Command& command) noexcept;
  // Each says whether it found something to do.
  bool issueDeferred(const Command* awaited) noexcept;
  bool retire() noexcept;
  bool retireFrom(size_t lane) noexcept;

  void retireUpTo(size_t lane, uint64_t place, cl_int status) noexcept;
  void noteTimes(Issued& issued, Lane& lane);
  bool isIdle() const { return unfinished_.load() == 0; }
  void wake() noexcept;
  void serve() noexcept;

  Stream& stream_;
  Executor& executor_;
  std::atomic<int32_t> calls_{0};
  std::atomic<bool> asleep_{false};
  std::atomic<int> waiters_{0};
  std::atomic<uint64_t> issuedCount_{0};
  std::atomic<uint64_t> unfinished_{0};  // deferred or issued

  Lock lock_;
  std::vector<Lane> lanes_;
  std::deque<Command*> deferred_;

  Lock retiring_;
};

}  // namespace poclstatic::gpu
