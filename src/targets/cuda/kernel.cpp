#include "targets/cuda/kernel.hpp"

#include <algorithm>

#include "runtime/hints.hpp"
#include "runtime/image.hpp"
#include "targets/cuda/assemble.hpp"

namespace poclstatic::cuda {
namespace {

using gpu::volume;

/// What a block can have on every supported GPU.
constexpr size_t sharedMemoryLimit = size_t{64} << 10;
constexpr size_t maxPrivateMemory = size_t{512} << 10;
/// Work-items share a thread only while each compute unit is left with this many threads, and their groups
/// have no more local memory than this together. The code for the groups that are left over has its own
/// variables on top.
constexpr size_t threadsPerUnit = 512;
constexpr size_t maxCoarsenedLocalMemory = size_t{24} << 10;
constexpr unsigned maxItemsPerThread = 16;
/// A first launch of fewer work-items gets code that is quick to make, which serves for about as long as
/// compiling takes.
constexpr size_t workItemsWorthTuning = size_t{1} << 15;
constexpr uint64_t compilingNanoseconds = 40'000'000;
/// After this many variants, the next suits every launch.
constexpr size_t maxSpecialised = 5;
/// Scalar arguments are compiled in once this many launches, of this many work-items, have agreed on them
/// for about as long as compiling takes.
constexpr uint64_t launchesBeforeFolding = 16;
constexpr size_t workItemsWorthFolding = 4096;

uint64_t valueOf(const KernelLaunch& launch, size_t argument) {
  const uint64_t slot = gpu::slotOf(launch, argument);
  const bool isImage = launch.info().arguments[argument].kind == ArgumentKind::Image;
  return isImage ? std::bit_cast<const pixels::ImageDescriptor*>(slot)->format : slot;
}

template <class Wanted>
std::vector<Facts::Value> valuesOf(const KernelLaunch& launch, const Wanted& wanted) {
  std::vector<Facts::Value> values;
  for (uint32_t index = 0; index < launch.info().arguments.size(); ++index) {
    if (wanted(launch.info().arguments[index])) values.push_back({index, valueOf(launch, index)});
  }
  return values;
}

size_t sizeOfBuffer(const KernelLaunch& launch, size_t argument) {
  const auto* resource = std::ranges::find(launch.resources, argument, &KernelLaunch::Resource::argument);
  return resource != launch.resources.end() ? launch.use(*resource).bytes.size() : SIZE_MAX;
}

std::vector<Facts::Value> smallBuffersOf(const KernelLaunch& launch, const Facts& facts) {
  std::vector<Facts::Value> buffers;
  for (uint32_t index = 0; facts.room > 1 && index < 64; ++index) {
    const size_t size = (facts.unaliased >> index & 1) != 0 ? sizeOfBuffer(launch, index) : SIZE_MAX;
    if (size <= maxTallySize) buffers.push_back({index, std::bit_ceil(std::max(size, sizeof(uint32_t)))});
  }
  return buffers;
}

/// For a variant that has no use for groups. The application's choice stands if it is a good one.
Size3 blockFor(const Size3& threads, const Size3& given, size_t warpWidth, unsigned computeUnits) {
  const size_t size = volume(given);
  const bool isGood = size % warpSize == 0 && size >= ungroupedBlockSize / 2 && size <= ungroupedBlockSize;
  const Size3 block = isGood ? given : gpu::chooseBlock(threads, computeUnits, false);
  const size_t rows = roundUp(volume(block), warpSize) / warpWidth;
  return warpWidth < warpSize && threads[1] >= rows ? Size3{warpWidth, rows, 1} : block;
}

}  // namespace

Kernel::Kernel(const Target& target, const Module& module, const KernelInfo& info)
    : target_(target),
      subGroupSize_(subGroupSizeOf(info)),
      forcedItems_(numberHint(module, "items", 1, maxItemsPerThread)),
      startsTuned_(forcedItems_ || hintOf(module, "tier") == "tuned") {}

Kernel::~Kernel() {
  const Stream::Scope scope(target_.stream);
  for (const Loaded& loaded : variants_) target_.stream.driver().cuModuleUnload(loaded.module);
}

Size3 Kernel::suggestedLocalSize(const NdRange& range, unsigned computeUnits) const {
  return gpu::chooseBlock(range.globalSize, computeUnits, true);
}

Size3 Kernel::localSizeOf(const KernelLaunch& launch) const {
  return launch.range.localSize[0] != 0 ? launch.range.localSize
                                        : suggestedLocalSize(launch.range, target_.computeUnits);
}

uint32_t Kernel::roomFor(const KernelLaunch& launch) const {
  const NdRange& range = launch.range;
  const size_t items = forcedItems_.value_or(
      std::min({volume(range.globalSize) / (threadsPerUnit * target_.computeUnits),
                range.globalSize[coarseAxis(range.dimensions)] / 16, size_t{maxItemsPerThread}}));
  if (items <= 1) return 1;
  const size_t local = launch.info().localMemorySize + gpu::localArgumentsSize(launch);
  return std::bit_floor(std::clamp<size_t>(maxCoarsenedLocalMemory / std::max<size_t>(local, 1), 1, items));
}

/// All but the values.
Facts Kernel::factsOf(const KernelLaunch& launch) const {
  const NdRange& range = launch.range;
  Facts facts{.dimensions = range.dimensions,
              .localSize = localSizeOf(launch),
              .smallIds = true,
              .aligned = true,
              .room = roomFor(launch),
              .unaliased = launch.unaliasedArguments};
  bool uniform = true;
  for (size_t axis = 0; axis < 3; ++axis) {
    uniform = uniform && range.globalSize[axis] % facts.localSize[axis] == 0;
    facts.smallIds = facts.smallIds && range.offset[axis] == 0 && range.globalSize[axis] < smallIdLimit;
  }
  if (!uniform) facts.localSize = {};
  for (const KernelLaunch::Resource& resource : launch.resources) {
    const ArgumentKind kind = launch.info().arguments[resource.argument].kind;
    if (kind == ArgumentKind::Sampler || launch.use(resource).residency() != nullptr) continue;
    // Shared memory may also be reached through the pointers that it holds.
    facts.unaliased = 0;
    facts.aligned = facts.aligned && gpu::slotOf(launch, resource.argument) % 16 == 0;
  }
  return facts;
}

const Kernel::Loaded* Kernel::find(const KernelLaunch& launch, const Facts& known) const {
  const auto suits = [&](const Loaded& loaded) {
    const Facts& needed = loaded.facts;
    const size_t items = volume(loaded.variant.itemsPerThread);
    const Facts::Value& tally = loaded.variant.tally;
    return known.dimensions <= needed.dimensions &&
           (!loaded.variant.usesGroups || needed.localSize[0] == 0 || needed.localSize == known.localSize) &&
           (known.smallIds || !needed.smallIds) && (known.aligned || !needed.aligned) &&
           items <= known.room &&
           (items == 1 || coarseAxis(known.dimensions) == coarseAxis(needed.dimensions)) &&
           (needed.unaliased & ~known.unaliased) == 0 &&
           (tally.bits == 0 || sizeOfBuffer(launch, tally.argument) <= tally.bits) &&
           std::ranges::all_of(needed.values, [&](const Facts::Value& value) {
             return valueOf(launch, value.argument) == value.bits;
           });
  };
  const std::scoped_lock lock(lock_);
  const auto found = std::ranges::find_if(variants_, suits);
  return found != variants_.end() ? &*found : nullptr;
}

bool Kernel::deservesFolding(const KernelLaunch& launch) {
  if (history_.folded || volume(launch.range.globalSize) < workItemsWorthFolding) return false;
  if (history_.launches++ == 0) {
    history_.since = nowNanoseconds();
    history_.steady = valuesOf(launch, [](const ArgumentInfo& argument) {
      return argument.kind == ArgumentKind::Value && argument.size <= sizeof(uint64_t);
    });
  }
  std::erase_if(history_.steady,
                [&](const Facts::Value& value) { return valueOf(launch, value.argument) != value.bits; });
  history_.folded = history_.steady.empty() || (history_.launches >= launchesBeforeFolding &&
                                                nowNanoseconds() - history_.since >= compilingNanoseconds);
  return history_.folded && !history_.steady.empty();
}

bool Kernel::deservesTuning(const KernelLaunch& launch) const {
  return startsTuned_ || volume(launch.range.globalSize) >= workItemsWorthTuning ||
         (!variants_.empty() && nowNanoseconds() - history_.quickSince >= compilingNanoseconds);
}

void Kernel::compile(const KernelLaunch& launch, bool isForKeeps) {
  require(launch.info().privateMemorySize <= maxPrivateMemory, CL_OUT_OF_RESOURCES,
          "a work-item needs more than 512 KiB of private memory");
  Facts facts = factsOf(launch);
  const std::scoped_lock lock(compiling_);
  const bool folds = deservesFolding(launch);
  const Loaded* found = folds ? nullptr : find(launch, facts);
  const auto isOutgrown = [&](const Loaded& old) {
    return (old.variant.isQuick && (isForKeeps || deservesTuning(launch))) ||
           (old.facts.room == 1 && facts.room >= usualItemsPerThread && variants_.size() < maxSpecialised);
  };
  if (found != nullptr && !isOutgrown(*found)) return;
  if (!folds && variants_.size() >= maxSpecialised) return add(launch, {}, false);
  facts.quick = variants_.empty() && facts.room == 1 && !deservesTuning(launch);
  facts.smallBuffers = smallBuffersOf(launch, facts);
  facts.values = valuesOf(launch, [](const ArgumentInfo& argument) {
    return argument.kind == ArgumentKind::Image || argument.kind == ArgumentKind::Sampler;
  });
  if (found != nullptr) facts.values = found->facts.values;
  if (folds) facts.values.insert(facts.values.end(), history_.steady.begin(), history_.steady.end());
  add(launch, std::move(facts), true);
}

void Kernel::add(const KernelLaunch& launch, Facts facts, bool preferred) {
  std::list<Loaded> fresh(1);
  Loaded& loaded = fresh.front();
  loaded.variant = assemble(target_, *launch.program->module(), launch.info(), facts);
  loaded.facts = std::move(facts);
  const Driver& driver = target_.stream.driver();
  const Stream::Scope scope(target_.stream);
  driver.check(driver.cuModuleLoadData(&loaded.module, std::exchange(loaded.variant.code, {}).data()),
               "loading the kernel");
  CUresult result = driver.cuModuleGetFunction(&loaded.function, loaded.module, entryName);
  // Padding and the collectives' scratch come on top of what the kernel itself may have.
  if (result == CUDA_SUCCESS && loaded.variant.usesGroups && volume(loaded.variant.itemsPerThread) == 1) {
    const auto allowance =
        static_cast<int>(sharedMemoryLimit - roundUp(launch.info().localMemorySize, 1024) - 1024);
    result = driver.cuFuncSetAttribute(loaded.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       allowance);
  }
  if (result != CUDA_SUCCESS) driver.cuModuleUnload(loaded.module);
  driver.check(result, "loading the kernel");
  const std::scoped_lock lock(lock_);
  if (loaded.variant.isQuick) history_.quickSince = nowNanoseconds();
  const auto isQuick = [](const Loaded& other) { return other.variant.isQuick; };
  variants_.splice(preferred ? variants_.begin() : std::ranges::find_if(variants_, isQuick), fresh);
}

void Kernel::issue(const KernelLaunch& launch, gpu::Bindings& bindings) {
  const Loaded& loaded = *find(launch, factsOf(launch));
  const NdRange& range = launch.range;
  const bool usesGroups = loaded.variant.usesGroups;
  const Size3& items = loaded.variant.itemsPerThread;
  Size3 block = usesGroups ? localSizeOf(launch) : range.localSize;
  Size3 threads{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t extent = range.globalSize[axis];
    threads[axis] = divideRoundingUp(extent, items[axis]);
    if (!usesGroups || items[axis] == 1) continue;
    const size_t leftOver = extent % (items[axis] * block[axis]);
    threads[axis] = (extent - leftOver) / items[axis] + leftOver;
  }
  if (!usesGroups) block = blockFor(threads, block, loaded.variant.warpWidth, target_.computeUnits);

  GridParameters grid = gpu::describeGrid(launch, block, bindings);
  size_t sharedBytes =
      grid.scratchOffset * volume(items) + (loaded.variant.usesScratch ? gpu::scratchSize(volume(block)) : 0);
  sharedBytes = usesGroups && sharedBytes != 0 ? sharedBytes + sharedAlignment : 0;

  SmallVector<void*, 16> parameters;
  pixels::ImageDescriptor* image = bindings.images.data();
  for (const ArgumentInfo& argument : launch.info().arguments)
    parameters.push_back(argument.kind == ArgumentKind::Image ? static_cast<void*>(image++)
                                                              : bindings.arguments.data() + argument.offset);
  parameters.push_back(&grid);

  const Driver& driver = target_.stream.driver();
  const Stream::Scope scope(target_.stream);
  gpu::Cover{threads, block, maxBlocks, !usesGroups}.forEachGrid([&](const gpu::Grid& part) {
    grid.firstGroup = part.firstGroup;
    driver.check(driver.cuLaunchKernel(loaded.function, part.blocks[0], part.blocks[1], part.blocks[2],
                                       part.threads[0], part.threads[1], part.threads[2], sharedBytes,
                                       target_.stream.handle(), parameters.data(), nullptr),
                 "launching");
  });
}

}  // namespace poclstatic::cuda
