#include <algorithm>
#include <cstring>

#include "targets/cpu/kernel_code.hpp"
#include "targets/cpu/thread_state.hpp"

namespace poclstatic::cpu {
namespace {

constexpr size_t tasksPerWorker = 32;
/// A shorter task is not worth its call.
constexpr double shortestTaskNanoseconds = 1500;
/// Tasks that begin at multiples of this many work-items seldom share a cache line.
constexpr size_t rowGrain = 64;

size_t divideUp(size_t value, size_t unit) { return unit == 1 ? value : (value - 1) / unit + 1; }

/// A counter that was never touched may lie beyond the buffer.
template <class Counter>
void addCounters(void* buffer, const void* counters) {
  const std::span all(static_cast<const Counter*>(counters), Tally::bytes / sizeof(Counter));
  for (size_t index = 0; index < all.size(); ++index) {
    if (all[index] != 0)
      std::atomic_ref(static_cast<Counter*>(buffer)[index]).fetch_add(all[index], std::memory_order_relaxed);
  }
}

}  // namespace

Launch::Launch(KernelCode& code, const Dispatch& dispatch) : kernel_(&code.kernel_) {
  context_.arguments = dispatch.arguments;
  context_.offset = dispatch.offset;
  context_.globalSize = dispatch.globalSize;
  context_.localSize = dispatch.localSize;
  if (context_.localSize[0] == 0) {
    context_.localSize =
        code.variants_.observesGroups()
            ? code.suggestedLocalSize(dispatch.dimensions, dispatch.globalSize, dispatch.workerCount)
            : Size3{1, 1, 1};
  }
  for (unsigned axis = 0; axis < 3; ++axis)
    context_.groupCount[axis] = divideUp(context_.globalSize[axis], context_.localSize[axis]);
  context_.dimensions = dispatch.dimensions;
  context_.programData = dispatch.programData;
  context_.printfBuffer = dispatch.printfBuffer;
  context_.enqueueContext = dispatch.enqueueContext;
  context_.extents = dispatch.extents;

  runnable_ = &code.variants_.variantFor(
      {code.kernel_, context_, dispatch.unaliasedArguments, dispatch.footprint, dispatch.workerCount});
  layOutArena();
  if (runnable_->variant.walksRange) {
    divideRange(dispatch.workerCount);
  } else if (runnable_->variant.walksBlocks) {
    tasks_ = {divideUp(context_.globalSize[0], blockSize), context_.globalSize[1], context_.globalSize[2]};
  } else {
    tasks_ = context_.groupCount;
  }
}

void Launch::layOutArena() {
  const Variant& variant = runnable_->variant;
  const size_t groupSize = context_.localSize[0] * context_.localSize[1] * context_.localSize[2];
  context_.groupCapacity = groupCapacity(variant.walksBlocks ? blockSize : groupSize);
  context_.stateOffset = roundUp(variant.tileBytes, arenaAlignment);
  context_.localOffset =
      context_.stateOffset + roundUp(variant.stateBytesPerItem * context_.groupCapacity, arenaAlignment);
  // Kernels written for GPUs get away with reading a little outside their local arrays.
  constexpr size_t margin = 1024;
  context_.localOffset += margin;
  context_.scratchOffset = context_.localOffset + variant.localVariableBytes;
  for (const ArgumentInfo& argument : kernel_->arguments) {
    if (argument.kind != ArgumentKind::LocalPointer) continue;
    size_t size = 0;
    std::memcpy(&size, context_.arguments + argument.offset, sizeof size);
    context_.scratchOffset += roundUp(size, arenaAlignment);
  }
  context_.arenaSize = context_.scratchOffset + (variant.usesScratch ? scratchSize(groupSize) : 0) + margin;
}

Size3 Launch::walkedRange() const {
  const Size3& size = context_.globalSize;
  return runnable_->variant.reversesAxes ? Size3{size[2], size[1], size[0]} : size;
}

/// Fills a task with whole tiles, along the lanes first unless the variant prefers columns.
void Launch::divideRange(unsigned workerCount) {
  const Variant& variant = runnable_->variant;
  const Size3 range = walkedRange();
  taskSize_ = range;
  const double worthwhile =
      variant.bounded ? expectedNanoseconds() / shortestTaskNanoseconds : tasksPerWorker * workerCount;
  if (worthwhile < 2 && !variant.prefersColumns) return;

  double items = 1 / std::clamp<double>(worthwhile, 1, static_cast<double>(tasksPerWorker * workerCount));
  for (const size_t size : range) items *= static_cast<double>(size);
  const unsigned first = variant.prefersColumns ? 1 - variant.laneAxis : variant.laneAxis;
  Size3 grain = variant.tile;
  if (!variant.prefersColumns && items > rowGrain) grain[first] = std::max(grain[first], rowGrain);
  items /= static_cast<double>(grain[0] * grain[1]);
  for (const unsigned axis : {first, 1 - first, 2U}) {
    const auto available = static_cast<double>(divideUp(range[axis], grain[axis]));
    const double taken = std::clamp(items, 1.0, available);
    taskSize_[axis] = taken < available ? static_cast<size_t>(taken) * grain[axis] : range[axis];
    tasks_[axis] = divideUp(range[axis], taskSize_[axis]);
    items /= taken;
  }
}

void Launch::addTally(const Tally& tally, const std::byte* counters) const {
  void* buffer = nullptr;
  std::memcpy(static_cast<void*>(&buffer), context_.arguments + kernel_->arguments[tally.argument].offset,
              sizeof buffer);
  tally.wide ? addCounters<uint64_t>(buffer, counters) : addCounters<uint32_t>(buffer, counters);
}

void Launch::run(size_t first, size_t last, std::byte* arena) noexcept {
  const DefaultFloatMode floatMode(kernel_->flushesDenormals);
  const Entry entry = runnable_->entry.load(std::memory_order_relaxed);
  const bool walksRange = runnable_->variant.walksRange;
  const Size3 limit = walksRange ? walkedRange() : tasks_;
  const uint64_t start = nowNanoseconds();
  const std::vector<Tally>& tallies = runnable_->variant.tallies;
  for (const Tally& tally : tallies) std::memset(arena + context_.localOffset + tally.place, 0, Tally::bytes);
  Size3 task{};
  if (first != 0) task = {first % tasks_[0], first / tasks_[0] % tasks_[1], first / tasks_[0] / tasks_[1]};
  for (size_t done = first; done < last;) {
    // The generated code walks a row of groups by itself.
    const size_t count = walksRange ? 1 : std::min(last - done, tasks_[0] - task[0]);
    Box box{};
    for (unsigned axis = 0; axis < 3; ++axis) {
      box.begin[axis] = task[axis] * taskSize_[axis];
      box.end[axis] = box.begin[axis] + std::min(limit[axis] - box.begin[axis],
                                                 axis == 0 ? count * taskSize_[0] : taskSize_[axis]);
    }
    entry(&context_, arena, &box);
    done += count;
    task[0] += count;
    for (unsigned axis = 0; axis < 2 && task[axis] == tasks_[axis]; ++axis) {
      task[axis] = 0;
      ++task[axis + 1];
    }
  }
  for (const Tally& tally : tallies) addTally(tally, arena + context_.localOffset + tally.place);
  architecture::fenceStreams();
  double items = static_cast<double>(last - first) / static_cast<double>(taskCount());
  for (const size_t size : context_.globalSize) items *= static_cast<double>(size);
  runnable_->record(nowNanoseconds() - start, items);
}

}  // namespace poclstatic::cpu
