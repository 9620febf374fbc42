#include "targets/level_zero/stream.hpp"

#include <bit>

#include "runtime/host_memory.hpp"
#include "runtime/sync.hpp"

namespace poclstatic::level_zero {
namespace {

using gpu::Box;
using gpu::volume;

/// Larger dense copies come already staged.
constexpr size_t blockSize = size_t{2} << 20;
/// Enough for the constants and variables of a program, whatever they ask for.
constexpr size_t deviceAlignment = 4096;

Box denseAt(const std::byte* start, const Size3& extent) {
  return {addressOf(start), true, extent[0], extent[0] * extent[1]};
}

void copyOnHost(const Box& target, const Box& source, const Size3& extent) {
  gpu::forEachRow(target, source, extent,
                  [&](std::byte* to, const std::byte* from) { std::memcpy(to, from, extent[0]); });
}

/// A region is described in 32 bits.
bool isRegion(const Box& box, const Size3& extent) {
  const size_t slice = box.rowPitch * extent[1];
  return box.rowPitch >= extent[0] && (extent[2] == 1 || box.slicePitch >= slice) &&
         (extent[2] == 1 ? slice : box.slicePitch * extent[2]) <= UINT32_MAX;
}

}  // namespace

Stream::Stream(const Hardware& hardware)
    : hardware_(hardware),
      driver_(*hardware.driver),
      list_(hardware),
      uploads_(driver_.allocateHost(blockSize, HostMemory::minAlignment)),
      downloads_(driver_.allocateHost(blockSize, HostMemory::minAlignment)) {}

uint64_t Stream::allocate(size_t size) {
  const auto description = blank<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  void* memory = nullptr;
  const auto attempt = [&] {
    if (size > hardware_.general.maxMemAllocSize) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    return driver_.api.zeMemAllocDevice(driver_.context(), &description, size, deviceAlignment,
                                        hardware_.device, &memory);
  };
  ze_result_t result = attempt();
  if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY) {
    finish();  // Some may be waiting to be freed.
    result = attempt();
  }
  check(result, "allocating device memory", CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return addressOf(memory);
}

void Stream::release(uint64_t address) noexcept {
  list_.retire([this, address] { driver_.api.zeMemFree(driver_.context(), std::bit_cast<void*>(address)); });
}

std::shared_ptr<std::byte> Stream::provide(size_t size, size_t alignment) {
  require(size <= hardware_.general.maxMemAllocSize, CL_OUT_OF_RESOURCES,
          "that is more shared memory than the GPU's driver allows");
  return driver_.allocateHost(size, alignment);
}

std::shared_ptr<void> Stream::pin(std::byte* pages, size_t /*size*/) {
  require(driver_.holds(addressOf(pages)), CL_OUT_OF_RESOURCES,
          "GPUs with different Level Zero drivers cannot share memory");
  return nullptr;
}

void Stream::copyDirectly(const Box& target, const Box& source, const Size3& extent) {
  const Loader& api = driver_.api;
  if (extent[1] * extent[2] == 1)
    return list_.append("copying", api.zeCommandListAppendMemoryCopy, target.pointer(), source.pointer(),
                        extent[0]);
  const auto narrow = [](size_t size) { return static_cast<uint32_t>(size); };
  const ze_copy_region_t region{
      0, 0, 0, narrow(extent[0]), narrow(extent[1]), extent[2] == 1 ? 0 : narrow(extent[2])};
  list_.append("copying a box", api.zeCommandListAppendMemoryCopyRegion, target.pointer(), &region,
               narrow(target.rowPitch), narrow(target.slicePitch), source.pointer(), &region,
               narrow(source.rowPitch), narrow(source.slicePitch));
}

Box Stream::stash(const Box& source, const Size3& extent) {
  if (stashed_ + volume(extent) > blockSize) {
    finish();
    stashed_ = 0;
  }
  const Box copy = denseAt(uploads_.get() + stashed_, extent);
  stashed_ += roundUp(volume(extent), cacheLine);
  copyOnHost(copy, source, extent);
  return copy;
}

void Stream::copy(const Box& target, const Box& source, const Size3& extent) {
  const auto isOutOfReach = [&](const Box& box) { return box.onHost && !driver_.holds(box.address); };
  const bool uploads = isOutOfReach(source);
  const bool downloads = isOutOfReach(target);
  const bool isExpressible =
      extent[1] * extent[2] == 1 || (isRegion(target, extent) && isRegion(source, extent));
  if (!isExpressible || ((uploads || downloads) && volume(extent) > blockSize)) {
    const size_t axis = extent[2] > 1 ? 2 : extent[1] > 1 ? 1 : 0;
    Size3 part = extent;
    part[axis] /= 2;
    const auto past = [&](const Box& box) {
      return box.plus(part[axis] * Size3{1, box.rowPitch, box.slicePitch}[axis]);
    };
    copy(target, source, part);
    Size3 rest = extent;
    rest[axis] -= part[axis];
    copy(past(target), past(source), rest);
  } else if (uploads) {
    const std::scoped_lock lock(uploading_);
    copyDirectly(target, stash(source, extent), extent);
  } else if (downloads) {
    const std::scoped_lock lock(downloading_);
    const Box block = denseAt(downloads_.get(), extent);
    copyDirectly(block, source, extent);
    finish();
    copyOnHost(target, block, extent);
  } else {
    copyDirectly(target, source, extent);
  }
}

void Stream::fillWords(uint64_t address, uint32_t word, size_t count) {
  // The specification does not say when the pattern is read.
  const std::scoped_lock lock(uploading_);
  list_.append("filling", driver_.api.zeCommandListAppendMemoryFill, std::bit_cast<void*>(address),
               stash({addressOf(&word), true}, {sizeof word, 1, 1}).pointer(), sizeof word,
               count * sizeof word);
}

}  // namespace poclstatic::level_zero
