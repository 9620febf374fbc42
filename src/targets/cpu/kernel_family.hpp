#pragma once

#include <array>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "runtime/sync.hpp"
#include "targets/cpu/cpu_program.hpp"
#include "targets/cpu/job.hpp"

namespace poclstatic::cpu {

/// The ndrange_t of OpenCL C.
struct ChildRange {
  uint32_t dimensions;
  Size3 offset;
  Size3 globalSize;
  Size3 localSize;
};

/// A kernel that the host launched, and all that it and its descendants enqueue on the device.
///
/// Nothing starts while its parent runs. The commands that are ready run together as one wave, whose tasks
/// are all of theirs, so many small children share the cores as well as one large one does. Device queues
/// are out of order and their events never leave the family, so a queue is only a name.
class KernelFamily {
 public:
  /// The CLK_* results of enqueue_kernel and enqueue_marker.
  enum Result : int16_t {
    Success = 0,
    OutOfResources = -5,
    InvalidArgumentSize = -51,
    InvalidWaitList = -57,
    Failure = -101,
    InvalidQueue = -102,
    InvalidRange = -160,
    QueueFull = -161,
  };
  /// A clk_event_t: a member's index and, above that, its generation.
  using EventHandle = uint64_t;
  static constexpr EventHandle nullEvent = UINT64_MAX;

  /// A command, or a user event. A running kernel's enqueue context is its Member.
  struct Member {
    struct alignas(arenaAlignment) Line {
      std::array<std::byte, arenaAlignment> bytes;
    };
    KernelFamily* family = nullptr;
    EventHandle handle = 0;
    Member* parent = nullptr;      // null for the first, and for a user event
    uint32_t references = 0;       // the kernels'; it also lives until it has finished
    uint32_t blockers = 0;         // unfinished events that it waits for
    uint32_t unfinishedParts = 0;  // itself and its children
    cl_int outcome = CL_COMPLETE;  // so far
    std::vector<Member*> dependents;
    KernelCode* code = nullptr;  // null where there is nothing to run
    Dispatch dispatch;
    std::vector<Line> storage;  // the argument block, then the block's literal
    void* profile = nullptr;
    uint64_t started = 0;
    uint64_t ended = 0;
    uint64_t completed = 0;
  };

  struct Ordering {
    uint64_t queue;
    uint32_t waitCount;
    const EventHandle* waits;
    EventHandle* event;
  };

  struct Block {
    size_t kernelIndex;
    const uint32_t* literal;  // starts with its size and its alignment
    std::span<const uint64_t> localSizes;
  };

  /// Children inherit the program's data, the printf buffer and the number of workers from `dispatch`.
  KernelFamily(CpuProgram& program, const Dispatch& dispatch, uint64_t defaultQueue);

  Member& first() { return members_.front(); }
  /// Call it when the first kernel has ended. Throws Error if a descendant has failed or can never start.
  void runDescendants(const std::function<void(Tasks&)>& run);

  // For running kernels; thread-safe. An invalid event is ignored.
  Result enqueueKernel(Member& parent, const Ordering& ordering, const ChildRange& range,
                       const Block& block) noexcept;
  Result enqueueMarker(Member& parent, const Ordering& ordering) noexcept;
  EventHandle createUserEvent() noexcept;
  void setUserEventStatus(EventHandle handle, cl_int status) noexcept;
  void retain(EventHandle handle) noexcept;
  void release(EventHandle handle) noexcept;
  bool isValid(EventHandle handle) noexcept;
  void captureProfile(EventHandle handle, void* times) noexcept;
  uint64_t defaultQueue() const { return defaultQueue_; }
  KernelCode& code(size_t kernelIndex) { return program_.kernel(kernelIndex).code; }
  /// With its local size as given, or else as a launch would choose it.
  size_t groupSize(size_t kernelIndex, const ChildRange& range);

 private:
  Dispatch dispatchFor(const ChildRange& range) const;
  Result check(const Dispatch& dispatch, const Block& block);
  Result enqueue(Member& parent, const Ordering& ordering, const ChildRange* range,
                 const Block* block) noexcept;
  Result admit(Member& parent, const Ordering& ordering, const Dispatch& dispatch, const Block* block);
  void storeArguments(Member& member, const Block& block);
  Member& allocate();
  Member* find(EventHandle handle);
  void freeIfUnused(Member& member) noexcept;
  void finishPart(Member& member, cl_int outcome) noexcept;
  void conclude(Member& member) noexcept;
  std::vector<Member*> takeWave();

  CpuProgram& program_;
  Dispatch inherited_;
  uint64_t defaultQueue_;
  Lock lock_;
  std::deque<Member> members_;
  // Both have room for every member, so that finishing cannot fail.
  std::vector<Member*> free_;
  std::vector<Member*> ready_;
  size_t heldBytes_ = 0;
};

}  // namespace poclstatic::cpu
