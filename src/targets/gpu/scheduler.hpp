#pragma once

#include <deque>
#include <mutex>

#include "runtime/event.hpp"
#include "targets/gpu/executor.hpp"

namespace poclstatic::gpu {

/// Feeds a stream with commands and finishes them in its order. A command is issued as soon as those that
/// it waits for have been, by the thread that submits it unless that would block. One thread of ours issues
/// the rest and polls for completion, and a thread that waits for a command does so too. It must never be
/// destroyed once it has been given a command.
class Scheduler {
 public:
  Scheduler(Stream& stream, Executor& executor) : stream_(stream), executor_(executor) {}

  /// Starts the thread if need be. Throws Error.
  void prepare();
  void submit(Command& command, bool awaited) noexcept;
  void await(Command& command) noexcept;

 private:
  struct Issued {
    Command* command;
    cl_int status = CL_COMPLETE;
    bool isOver = false;             // Nothing of it or before it is on the stream.
    std::unique_ptr<Fence> start{};  // if it is profiled
    std::unique_ptr<Fence> end{};    // A later command's serves as well.
  };
  struct Deferred {
    Command* command;
    uint64_t after;  // the count of commands that are to finish first, so that it does not hold them up
  };

  /// Returns the commands that may follow it now.
  Command* issue(Command& command) noexcept;
  /// Each says whether it found something to do.
  bool retire() noexcept;
  bool issueDeferred(const Command* awaited) noexcept;
  void conclude(Issued& issued) noexcept;
  void wake() noexcept;
  void serve() noexcept;

  Stream& stream_;
  Executor& executor_;
  std::once_flag started_;
  std::atomic<int32_t> calls_{0};
  std::atomic<bool> asleep_{false};
  std::atomic<int> waiters_{0};

  Lock lock_;
  std::deque<Issued> issued_;
  std::deque<Deferred> deferred_;
  uint64_t issuedCount_ = 0;

  Lock retiring_;
  uint64_t lastEnd_ = 0;
};

}  // namespace poclstatic::gpu
