#include "targets/cpu/kernel_family.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "runtime/error.hpp"
#include "targets/cpu/kernel_tasks.hpp"

namespace poclstatic::cpu {
namespace {

using Member = KernelFamily::Member;

/// Since no child starts while its parent runs, a queue's own size would refuse programs that work
/// elsewhere. This only stops a runaway.
constexpr size_t maxHeldBytes = size_t{1} << 30;
constexpr size_t maxWaveSize = 256;
constexpr uint64_t oneGeneration = uint64_t{1} << 32;

size_t bytesOf(const Member& member) { return sizeof member + member.storage.size() * sizeof(Member::Line); }

void writeProfile(const Member& member) {
  const std::array times = {member.ended - member.started, member.completed - member.started};
  std::memcpy(member.profile, times.data(), sizeof times);
}

/// The tasks of several kernels, end to end.
class Wave final : public Tasks {
 public:
  void add(const Member& member) {
    const KernelTasks& kernel = kernels_.emplace_back(*member.code, member.dispatch);
    count += kernel.count;
    ends_.push_back(count);
    nanoseconds = std::max(nanoseconds, nanoseconds + kernel.nanoseconds);
    bounded &= kernel.bounded;
    arenaSize = std::max(arenaSize, kernel.arenaSize);
    stackSize = std::max(stackSize, kernel.stackSize);
  }

  void run(size_t first, size_t last, std::byte* arena) noexcept override {
    for (size_t index = std::ranges::upper_bound(ends_, first) - ends_.begin(); first < last; ++index) {
      const size_t start = ends_[index] - kernels_[index].count;
      const size_t end = std::min(last, ends_[index]);
      kernels_[index].run(first - start, end - start, arena);
      first = end;
    }
  }

 private:
  std::deque<KernelTasks> kernels_;
  std::vector<size_t> ends_;
};

}  // namespace

KernelFamily::KernelFamily(CpuProgram& program, const Dispatch& dispatch, uint64_t defaultQueue)
    : program_(program), defaultQueue_(defaultQueue) {
  inherited_.programData = dispatch.programData;
  inherited_.printfBuffer = dispatch.printfBuffer;
  inherited_.extents = dispatch.extents;
  inherited_.workerCount = dispatch.workerCount;
  allocate();
}

void KernelFamily::runDescendants(const std::function<void(Tasks&)>& run) {
  while (!ready_.empty()) {
    const std::vector<Member*> members = takeWave();
    Wave wave;
    for (const Member* member : members) {
      if (member->code != nullptr && member->outcome == CL_COMPLETE) wave.add(*member);
    }
    const uint64_t started = nowNanoseconds();
    if (wave.count != 0) run(wave);
    const uint64_t ended = nowNanoseconds();
    for (Member* member : members) {
      member->started = started;
      member->ended = ended;
      finishPart(*member, CL_COMPLETE);
    }
  }
  require(first().unfinishedParts == 1, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
          "a command enqueued on the device waits for an event that nothing will complete");
  require(first().outcome == CL_COMPLETE, first().outcome, "a command enqueued on the device has failed");
}

/// The newest, which keeps a tree of launches from being held all at once, in the order of their enqueue.
/// A command that is being timed runs alone.
std::vector<Member*> KernelFamily::takeWave() {
  const auto newest = std::span(ready_).last(std::min(ready_.size(), maxWaveSize));
  const auto timed =
      std::find_if(newest.rbegin(), newest.rend(), [](const Member* member) { return member->profile; });
  const auto taken = newest.last(std::max<size_t>(timed - newest.rbegin(), 1));
  std::vector<Member*> wave(taken.begin(), taken.end());
  ready_.resize(ready_.size() - wave.size());
  return wave;
}

Dispatch KernelFamily::dispatchFor(const ChildRange& range) const {
  Dispatch dispatch = inherited_;
  dispatch.dimensions = range.dimensions;
  if (range.localSize[0] != 0) dispatch.localSize = {1, 1, 1};
  for (size_t axis = 0; axis < std::min<size_t>(range.dimensions, 3); ++axis) {
    dispatch.offset[axis] = range.offset[axis];
    dispatch.globalSize[axis] = range.globalSize[axis];
    dispatch.localSize[axis] = range.localSize[axis];
  }
  return dispatch;
}

size_t KernelFamily::groupSize(size_t kernelIndex, const ChildRange& range) {
  const Dispatch dispatch = dispatchFor(range);
  const Size3 size =
      dispatch.localSize[0] != 0
          ? dispatch.localSize
          : code(kernelIndex)
                .suggestedLocalSize(dispatch.dimensions, dispatch.globalSize, dispatch.workerCount);
  return size[0] * size[1] * size[2];
}

KernelFamily::Result KernelFamily::check(const Dispatch& dispatch, const Block& block) {
  const KernelInfo& kernel = program_.module()->kernels[block.kernelIndex];
  if (dispatch.dimensions < 1 || dispatch.dimensions > 3) return InvalidRange;
  size_t items = 1;
  size_t groupSize = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t global = dispatch.globalSize[axis];
    const size_t local = dispatch.localSize[axis];
    if (global > SIZE_MAX - dispatch.offset[axis] || __builtin_mul_overflow(items, global, &items))
      return InvalidRange;
    if (dispatch.localSize == Size3{}) continue;
    if (local == 0 || local > maxWorkGroupSize || (kernel.needsUniformGroups && global % local != 0))
      return InvalidRange;
    groupSize *= local;
  }
  if (groupSize > code(block.kernelIndex).maxGroupSize()) return InvalidRange;

  if (block.localSizes.size() + 1 != kernel.arguments.size()) return InvalidArgumentSize;
  uint64_t localMemory = kernel.localMemorySize;
  for (const uint64_t size : block.localSizes) {
    if (size == 0) return InvalidArgumentSize;
    localMemory += std::min<uint64_t>(size, localMemoryLimit + 1);
  }
  return localMemory > localMemoryLimit ? OutOfResources : Success;
}

KernelFamily::Result KernelFamily::enqueueKernel(Member& parent, const Ordering& ordering,
                                                 const ChildRange& range, const Block& block) noexcept {
  return enqueue(parent, ordering, &range, &block);
}

KernelFamily::Result KernelFamily::enqueueMarker(Member& parent, const Ordering& ordering) noexcept {
  return enqueue(parent, ordering, nullptr, nullptr);
}

KernelFamily::Result KernelFamily::enqueue(Member& parent, const Ordering& ordering, const ChildRange* range,
                                           const Block* block) noexcept {
  Result result = Success;
  try {
    const Dispatch dispatch = range != nullptr ? dispatchFor(*range) : inherited_;
    if (ordering.queue == 0) {
      result = InvalidQueue;
    } else if ((ordering.waitCount == 0) != (ordering.waits == nullptr) ||
               (block == nullptr && ordering.waitCount == 0)) {
      result = InvalidWaitList;
    } else if (block != nullptr) {
      result = check(dispatch, *block);
    }
    const bool isEmpty = std::ranges::count(dispatch.globalSize, 0) != 0;
    if (result == Success) result = admit(parent, ordering, dispatch, isEmpty ? nullptr : block);
  } catch (const std::exception&) {
    result = OutOfResources;
  }
  return result == Success || program_.module()->debug ? result : Failure;
}

KernelFamily::Result KernelFamily::admit(Member& parent, const Ordering& ordering, const Dispatch& dispatch,
                                         const Block* block) {
  const std::span waits(ordering.waits, ordering.waitCount);
  const std::scoped_lock lock(lock_);
  if (!std::ranges::all_of(waits, [&](EventHandle handle) { return find(handle) != nullptr; }))
    return InvalidWaitList;
  if (heldBytes_ > maxHeldBytes) return QueueFull;

  // If memory runs out part of the way, the member stays blocked and belongs to nobody.
  Member& member = allocate();
  member.blockers = 1;
  member.dispatch = dispatch;
  member.dispatch.enqueueContext = &member;
  if (block != nullptr) storeArguments(member, *block);
  for (const EventHandle handle : waits) {
    Member& awaited = *find(handle);
    if (awaited.unfinishedParts != 0) {
      awaited.dependents.push_back(&member);
      ++member.blockers;
    } else if (awaited.outcome < 0) {
      member.outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
  }

  member.parent = &parent;
  ++parent.unfinishedParts;
  if (--member.blockers == 0) ready_.push_back(&member);
  if (ordering.event != nullptr) {
    member.references = 1;
    *ordering.event = member.handle;
  }
  return Success;
}

void KernelFamily::storeArguments(Member& member, const Block& block) {
  const KernelInfo& kernel = program_.module()->kernels[block.kernelIndex];
  const size_t size = block.literal[0];
  const size_t alignment = std::clamp<size_t>(block.literal[1], 1, arenaAlignment);
  const size_t offset = roundUp(kernel.blockSize, alignment);
  member.storage.resize((offset + size + sizeof(Member::Line) - 1) / sizeof(Member::Line));
  heldBytes_ += bytesOf(member) - sizeof member;

  auto* arguments = reinterpret_cast<std::byte*>(member.storage.data());
  std::byte* literal = arguments + offset;
  std::memcpy(literal, block.literal, size);
  std::memcpy(arguments + kernel.arguments[0].offset, static_cast<const void*>(&literal), sizeof(void*));
  for (size_t index = 0; index < block.localSizes.size(); ++index) {
    std::memcpy(arguments + kernel.arguments[index + 1].offset, &block.localSizes[index], sizeof(uint64_t));
  }
  member.dispatch.arguments = arguments;
  member.code = &code(block.kernelIndex);
}

Member& KernelFamily::allocate() {
  if (free_.empty()) {
    for (std::vector<Member*>* list : {&free_, &ready_}) {
      if (list->capacity() <= members_.size()) list->reserve(2 * members_.size() + 1);
    }
    Member& fresh = members_.emplace_back();
    fresh.family = this;
    fresh.handle = members_.size() - 1;
    free_.push_back(&fresh);
  }
  Member& member = *free_.back();
  free_.pop_back();
  member.handle += oneGeneration;
  member.unfinishedParts = 1;
  heldBytes_ += bytesOf(member);
  return member;
}

Member* KernelFamily::find(EventHandle handle) {
  const size_t index = handle % oneGeneration;
  if (index >= members_.size()) return nullptr;
  Member& member = members_[index];
  return member.handle == handle && member.references != 0 ? &member : nullptr;
}

void KernelFamily::freeIfUnused(Member& member) noexcept {
  if (member.references != 0 || member.unfinishedParts != 0) return;
  heldBytes_ -= bytesOf(member);
  member.parent = nullptr;
  member.outcome = CL_COMPLETE;
  member.code = nullptr;
  member.storage.clear();
  member.profile = nullptr;
  member.started = member.ended = 0;
  free_.push_back(&member);
}

void KernelFamily::finishPart(Member& member, cl_int outcome) noexcept {
  for (Member* whole = &member; whole != nullptr;) {
    if (whole->outcome == CL_COMPLETE) whole->outcome = outcome;
    if (--whole->unfinishedParts != 0) return;
    outcome = whole->outcome;
    conclude(*std::exchange(whole, whole->parent));
  }
}

void KernelFamily::conclude(Member& member) noexcept {
  if (member.references != 0 || member.profile != nullptr) member.completed = nowNanoseconds();
  if (member.profile != nullptr) writeProfile(member);
  for (Member* dependent : member.dependents) {
    if (member.outcome < 0) dependent->outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (--dependent->blockers == 0) ready_.push_back(dependent);
  }
  member.dependents.clear();
  freeIfUnused(member);
}

KernelFamily::EventHandle KernelFamily::createUserEvent() noexcept {
  const std::scoped_lock lock(lock_);
  if (heldBytes_ > maxHeldBytes) return nullEvent;
  try {
    Member& event = allocate();
    event.references = 1;
    return event.handle;
  } catch (const std::bad_alloc&) {
    return nullEvent;
  }
}

void KernelFamily::setUserEventStatus(EventHandle handle, cl_int status) noexcept {
  const std::scoped_lock lock(lock_);
  Member* event = find(handle);
  if (event != nullptr && event->parent == nullptr && event->unfinishedParts != 0 && status <= CL_COMPLETE) {
    finishPart(*event, status);
  }
}

void KernelFamily::retain(EventHandle handle) noexcept {
  const std::scoped_lock lock(lock_);
  if (Member* event = find(handle)) ++event->references;
}

void KernelFamily::release(EventHandle handle) noexcept {
  const std::scoped_lock lock(lock_);
  if (Member* event = find(handle)) {
    --event->references;
    freeIfUnused(*event);
  }
}

bool KernelFamily::isValid(EventHandle handle) noexcept {
  const std::scoped_lock lock(lock_);
  return find(handle) != nullptr;
}

void KernelFamily::captureProfile(EventHandle handle, void* times) noexcept {
  const std::scoped_lock lock(lock_);
  Member* event = find(handle);
  if (event == nullptr || times == nullptr) return;
  event->profile = times;
  if (event->unfinishedParts == 0) writeProfile(*event);
}

}  // namespace poclstatic::cpu
