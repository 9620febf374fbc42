#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "runtime/event.hpp"
#include "targets/cpu/job.hpp"
#include "targets/cpu/topology.hpp"

namespace poclstatic::cpu {

/// A device's workers, one for each compute unit, started when first needed. They take ready commands,
/// and join the jobs that commands open.
///
/// Who sleeps where: whatever is posted advances `epoch_`. An idle worker spins on it briefly and then
/// sleeps on it. One core is left to the application, whose thread usually comes to wait and then works
/// in a worker's stead; so the last worker does not spin, and is not woken for short jobs. It is the
/// lookout: as long as the pool is in use it wakes every millisecond, in case no such thread came.
class ThreadPool final : public Counted {
 public:
  static constexpr size_t workerStackSize = size_t{64} << 20;

  /// The workers keep to `cores`. If those are a sub-device's, no other thread runs its kernels.
  ThreadPool(unsigned size, Cores cores, bool exclusive);

  unsigned size() const { return size_; }
  bool exclusive() const { return exclusive_; }

  void submit(Command& command) noexcept;
  /// Runs a ready command on the calling thread, which is about to wait for it.
  void runAwaited(Command& command) noexcept { drive(&command, &command); }
  void await(Command& command) noexcept;
  /// Runs all the tasks, on the calling thread and as many others as pays. Throws Error.
  void run(Tasks& tasks, Command::Ticket ticket);
  /// Lets the workers end. Nothing may be pending.
  void stop() noexcept;

 private:
  struct ReadyList {
    Command* first = nullptr;
    Command* last = nullptr;
  };
  enum Lookout : uint8_t { Absent, Napping, Called };
  /// The first list is for what a waiting thread had to give back; then come the three priorities.
  static constexpr size_t workersOnly = 0;

  void post(Command& command, size_t list) noexcept;
  Command* takeReady(const Command* awaited) noexcept;
  void drive(Command* command, const Command* awaited) noexcept;
  bool findWork(const Command* awaited) noexcept;
  void passOnInvitation() noexcept;
  Job* reserveJob();
  void invite(int count) noexcept;
  bool startWorker() noexcept;
  void serve() noexcept;
  bool spinForWork(int32_t seen) noexcept;

  const unsigned size_;
  const Cores cores_;
  const bool exclusive_;
  std::vector<Job> jobs_;
  std::atomic<size_t> jobsInUse_{0};  // the most ever, which bounds every search
  std::atomic<unsigned> started_{0};
  std::atomic<bool> stopping_{false};

  alignas(cacheLine) std::atomic<int32_t> epoch_{0};
  std::atomic<int> spinning_{0};
  std::atomic<unsigned> readyCount_{0};
  Lock readyLock_;
  alignas(cacheLine) std::array<ReadyList, 4> ready_{};

  alignas(cacheLine) std::atomic<unsigned> awake_{0};
  std::atomic<int> sleeping_{0};
  std::atomic<int32_t> lookout_{Absent};
  std::atomic<int> helpingWaiters_{0};
  std::atomic<int> sleepingWaiters_{0};
};

}  // namespace poclstatic::cpu
