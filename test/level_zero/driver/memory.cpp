// Allocations. Each is a block of its own that starts as rubbish, and is rubbish again once freed.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "driver.hpp"

namespace test_driver {
namespace {

struct Block {
  size_t size;
  bool onDevice;
};

struct Heap {
  std::mutex mutex;
  std::map<const char*, Block> blocks;
  size_t deviceBytes = 0;
};

Heap& heap() {
  static auto& one = *new Heap;
  return one;
}

void spoil(void* start, size_t size) {
  constexpr size_t worthTouching = size_t{16} << 20;
  std::fill_n(static_cast<char*>(start), std::min(size, worthTouching), '\xa5');
  asm volatile("" : : "r"(start) : "memory");
}

ze_result_t allocate(const Block& block, size_t alignment, void** out) {
  expect(block.size <= maxAllocationSize, "allocate at most maxMemAllocSize");
  const std::scoped_lock lock(heap().mutex);
  if (block.onDevice && (control().lacksDeviceMemory || heap().deviceBytes + block.size > memorySize))
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  if ((!block.onDevice && control().lacksHostMemory) ||
      posix_memalign(out, std::max<size_t>(alignment, 8), block.size) != 0)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  spoil(*out, block.size);
  heap().blocks.emplace(static_cast<const char*>(*out), block);
  heap().deviceBytes += block.onDevice ? block.size : 0;
  ++control().liveObjects;
  return ZE_RESULT_SUCCESS;
}

ze_result_t release(ze_context_handle_t /*context*/, void* start) {
  expect(!isInUse(start), "not free memory that the device may be using");
  const std::scoped_lock lock(heap().mutex);
  const auto node = heap().blocks.extract(static_cast<const char*>(start));
  expect(!node.empty(), "free only what it has allocated");
  heap().deviceBytes -= node.mapped().onDevice ? node.mapped().size : 0;
  spoil(start, node.mapped().size);
  std::free(start);
  --control().liveObjects;
  return ZE_RESULT_SUCCESS;
}

}  // namespace

const void* allocationOf(const void* start, size_t size) {
  const auto* first = static_cast<const char*>(start);
  const std::scoped_lock lock(heap().mutex);
  const auto after = heap().blocks.upper_bound(first);
  expect(after != heap().blocks.begin() &&
             first + size <= std::prev(after)->first + std::prev(after)->second.size,
         "give the device only memory that it can reach");
  return std::prev(after)->first;
}

}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(Mem, mem) {
  table.pfnAllocDevice = [](ze_context_handle_t, const ze_device_mem_alloc_desc_t* description, size_t size,
                            size_t alignment, ze_device_handle_t, void** out) {
    expect(description->stype == ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, "set stype");
    return allocate({size, true}, alignment, out);
  };
  table.pfnAllocHost = [](ze_context_handle_t, const ze_host_mem_alloc_desc_t* description, size_t size,
                          size_t alignment, void** out) {
    expect(description->stype == ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, "set stype");
    return allocate({size, false}, alignment, out);
  };
  table.pfnFree = release;
}
