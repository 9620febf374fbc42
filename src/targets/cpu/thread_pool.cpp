#include "targets/cpu/thread_pool.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/error.hpp"
#include "runtime/process.hpp"
#include "runtime/queue.hpp"
#include "targets/cpu/executor.hpp"
#include "targets/cpu/thread_state.hpp"

namespace poclstatic::cpu {
namespace {

/// A thread is worth involving for this much work.
constexpr uint64_t shareNanoseconds = 3000;
/// A job shorter than this can do without the lookout.
constexpr uint64_t shortJobNanoseconds = 100'000;
constexpr long napNanoseconds = 1'000'000;

constinit thread_local bool isWorker = false;

size_t listFor(const Command& command) { return static_cast<size_t>(2 - command.queue().options().priority); }

}  // namespace

ThreadPool::ThreadPool(unsigned size, Cores cores, bool exclusive)
    : size_(size), cores_(std::move(cores)), exclusive_(exclusive), jobs_(size) {}

void ThreadPool::submit(Command& command) noexcept { post(command, listFor(command)); }

void ThreadPool::post(Command& command, size_t list) noexcept {
  const Ref<ThreadPool> self(exclusive_ ? this : nullptr);  // The command may be a sub-device's last user.
  if (started_.load(std::memory_order_relaxed) == 0 && !startWorker() && started_.load() == 0) {
    const Retiring retiring;
    reportError(&command.context(), "running a command", CL_OUT_OF_RESOURCES, "cannot start a thread");
    for (Command* failing = &command; failing != nullptr;) failing = failing->finish(CL_OUT_OF_RESOURCES);
    return;
  }
  {
    const std::scoped_lock lock(readyLock_);
    ReadyList& ready = ready_[list];
    command.nextReady = nullptr;
    (ready.last != nullptr ? ready.last->nextReady : ready.first) = &command;
    ready.last = &command;
    ++readyCount_;
  }
  invite(1);
}

Command* ThreadPool::takeReady(const Command* awaited) noexcept {
  constexpr int maxLooks = 8;
  if (readyCount_.load() == 0) return nullptr;
  const std::scoped_lock lock(readyLock_);
  for (ReadyList& ready : std::span(ready_).subspan(awaited != nullptr ? workersOnly + 1 : 0)) {
    Command* before = nullptr;
    Command* command = ready.first;
    for (int look = 0; command != nullptr && look < maxLooks; ++look) {
      if (awaited == nullptr || awaited->needs(command->ticket())) {
        (before != nullptr ? before->nextReady : ready.first) = command->nextReady;
        if (ready.last == command) ready.last = before;
        --readyCount_;
        return command;
      }
      before = std::exchange(command, command->nextReady);
    }
  }
  return nullptr;
}

/// Runs a command, and those that it makes ready, without going through the lists.
void ThreadPool::drive(Command* command, const Command* awaited) noexcept {
  while (command != nullptr) {
    cl_int status = CL_COMPLETE;
    try {
      Executor executor(*this, awaited != nullptr ? Executor::Waiter : Executor::Worker, command);
      if (!executor.run(command->operation())) return post(*command, workersOnly);
    } catch (const std::exception&) {
      const Retiring retiring;
      status = reportCurrentException(&command->context(), "running a command");
    }
    command = command->finish(status);
    if (command == nullptr) return;
    // A waiter must not get caught in work that waits for it, and a long chain must not starve others.
    if (awaited != nullptr ? !awaited->needs(command->ticket())
                           : readyCount_.load(std::memory_order_relaxed) != 0) {
      return submit(*command);
    }
  }
}

/// Several posts may have counted on the one worker that has now taken one of them.
void ThreadPool::passOnInvitation() noexcept {
  const auto inUse = std::span(jobs_).first(jobsInUse_.load());
  if (readyCount_.load() != 0 ||
      (inUse.size() > 1 && std::ranges::any_of(inUse, [](const Job& job) { return job.hasVacancy(); }))) {
    invite(1);
  }
}

bool ThreadPool::findWork(const Command* awaited) noexcept {
  if (Command* command = takeReady(awaited)) {
    if (awaited == nullptr) passOnInvitation();
    drive(command, awaited);
    return true;
  }
  for (Job& job : std::span(jobs_).first(jobsInUse_.load())) {
    if (!job.tryJoin(awaited)) continue;
    if (awaited == nullptr) passOnInvitation();
    job.assist();
    return true;
  }
  return false;
}

void ThreadPool::await(Command& command) noexcept {
  if (exclusive_) {
    if (!spinUntil([&] { return command.finished(); })) command.sleep();
    return;
  }
  ++helpingWaiters_;
  int32_t seen = epoch_.load() ^ 1;
  const auto finishedOrWorked = [&] {
    if (command.finished()) return true;
    const int32_t epoch = epoch_.load();
    if (epoch == seen) return false;
    if (findWork(&command)) return true;
    seen = epoch;
    return false;
  };
  while (!command.finished() && spinUntil(finishedOrWorked)) {
  }
  --helpingWaiters_;
  if (!command.finished()) {
    trimThreadArena();
    ++sleepingWaiters_;
    command.sleep();
    --sleepingWaiters_;
  }
}

Job* ThreadPool::reserveJob() {
  for (size_t index = 0; index < jobs_.size(); ++index) {
    if (!jobs_[index].tryReserve()) continue;
    size_t inUse = jobsInUse_.load();
    while (inUse <= index && !jobsInUse_.compare_exchange_weak(inUse, index + 1)) {
    }
    return &jobs_[index];
  }
  return nullptr;
}

void ThreadPool::run(Tasks& tasks, Command::Ticket ticket) {
  std::byte* arena = threadArena(tasks.arenaSize);
  require(arena != nullptr, CL_OUT_OF_RESOURCES, "there is not enough memory for a work-group");
  const size_t worthwhile = tasks.bounded ? tasks.nanoseconds / shareNanoseconds : size_;
  const auto seats = static_cast<unsigned>(std::min<size_t>({size_, tasks.count, worthwhile}));
  // Where every job is taken, so is every core.
  Job* job = seats > 1 ? reserveJob() : nullptr;
  if (job == nullptr) return tasks.run(0, tasks.count, arena);

  job->begin(tasks, seats, ticket);
  const bool leavesSeat = isWorker && !exclusive_ && seats == size_ && lookout_.load() == Napping &&
                          (helpingWaiters_.load() != 0 ||
                           (sleepingWaiters_.load() == 0 && tasks.nanoseconds / seats < shortJobNanoseconds));
  invite(static_cast<int>(seats) - (leavesSeat ? 2 : 1));
  job->drive(arena);
}

void ThreadPool::invite(int count) noexcept {
  ++epoch_;
  count -= spinning_.load();
  if (count > 0 && sleeping_.load() != 0) count -= wakeSleepers(epoch_, count);
  if (count <= 0) return;
  if (int32_t napping = Napping; lookout_.compare_exchange_strong(napping, Called)) {
    wakeSleepers(lookout_);
    --count;
  }
  while (count-- > 0 && started_.load() < size_ && startWorker()) {
  }
}

bool ThreadPool::startWorker() noexcept {
  if (++started_ <= size_) {
    try {
      startThread("cl-worker", workerStackSize, [self = Ref(this)] { self->serve(); });
      return true;
    } catch (const std::exception&) {
      --started_;  // Those that there are will do the work.
      return false;
    }
  }
  --started_;
  return false;
}

/// Leaves the count of workers that are awake unless work turned up.
bool ThreadPool::spinForWork(int32_t seen) noexcept {
  const unsigned limit = exclusive_ || sleepingWaiters_.load() != 0 ? size_ : size_ - 1;
  for (unsigned awake = awake_.load(); awake > limit;) {
    if (awake_.compare_exchange_weak(awake, awake - 1)) return false;
  }
  ++spinning_;
  const bool posted = spinUntil([&] { return epoch_.load(std::memory_order_relaxed) != seen; });
  --spinning_;
  if (!posted) --awake_;
  return posted;
}

void ThreadPool::serve() noexcept {
  isWorker = true;
  confineThisThread(cores_);
  ++awake_;
  bool napped = false;
  for (int32_t seen = 0;;) {
    const int32_t before = std::exchange(seen, epoch_.load());
    if (stopping_.load()) return;
    if (findWork(nullptr)) {
      napped = false;
      continue;
    }
    if (napped) {
      --awake_;
    } else if (spinForWork(seen)) {
      continue;
    }
    int32_t absent = Absent;
    if ((!napped || seen != before) && lookout_.compare_exchange_strong(absent, Napping)) {
      if (epoch_.load() == seen) napOn(lookout_, Napping, napNanoseconds);
      napped = lookout_.exchange(Absent) == Napping;
    } else {
      trimThreadArena();
      ++sleeping_;
      sleepOn(epoch_, seen);
      --sleeping_;
      napped = false;
    }
    ++awake_;
  }
}

void ThreadPool::stop() noexcept {
  stopping_.store(true);
  ++epoch_;
  wakeSleepers(epoch_);
}

}  // namespace poclstatic::cpu
