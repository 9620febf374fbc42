// A Level Zero driver that runs SPIR-V on a processor, through OpenCL. Wherever the specification leaves a
// driver free, it does what is worst for a careless client, and it ends the process when a rule is broken.
#pragma once

#include <ze_ddi.h>

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "control.hpp"

namespace test_driver {

inline Control& control() { return *testDriverControl(); }
inline bool countDown(std::atomic<int>& count) { return count.load() > 0 && count.fetch_sub(1) == 1; }

/// Ends the process unless the rule has been kept.
void expect(bool kept, const std::string& rule);

/// TEST_DRIVER_DEVICE=old chooses an early driver and a small GPU.
struct Profile {
  ze_api_version_t version;
  bool hasDoubles;
  bool hasSubGroupsExtension;
  uint32_t maxGroupSize;
  uint32_t maxGroupCount;
  uint32_t timestampBits;
};
const Profile& profile();
inline constexpr uint32_t computeGroup = 1;
inline constexpr uint32_t maxGroupDepth = 64;
inline constexpr uint32_t localMemorySize = 64 << 10;
inline constexpr uint32_t maxArgumentsSize = 2048;
inline constexpr uint64_t memorySize = uint64_t{2} << 30;
inline constexpr uint64_t maxAllocationSize = memorySize / 4;
uint64_t readTimer();

/// Marks a handle that only one thread may use at a time.
class Exclusive {
 public:
  explicit Exclusive(const void* handle);
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive();

 private:
  const void* handle_;
};

/// The start of the allocation that holds these bytes, which there must be.
const void* allocationOf(const void* start, size_t size);
/// Whether a command that has not finished uses an allocation or a handle.
bool isInUse(const void* object);

struct Work {
  std::function<void()> run;
  std::vector<const void*> uses;
};
/// Captures the kernel's arguments and group size.
Work launchOf(ze_kernel_handle_t kernel, const ze_group_count_t& groups);

/// Answers a query that takes a count and then an array. Each element keeps its `stype`.
template <class Element>
ze_result_t answer(const std::vector<Element>& all, uint32_t* count, Element* elements) {
  if (*count == 0 || *count > all.size()) *count = all.size();
  for (uint32_t index = 0; elements != nullptr && index < *count; ++index) {
    if constexpr (requires { elements->stype; })
      expect(elements[index].stype == all[index].stype, "set stype");
    elements[index] = all[index];
  }
  return ZE_RESULT_SUCCESS;
}

}  // namespace test_driver

// Defines the function by which the loader fetches a table, whose entries the body sets.
#define TEST_DRIVER_TABLE(Name, name)                                                                       \
  static void fill##Name(ze_##name##_dditable_t& table);                                                    \
  ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t /*version*/, ze_##name##_dditable_t* pDdiTable) { \
    fill##Name(*pDdiTable);                                                                                 \
    return ZE_RESULT_SUCCESS;                                                                               \
  }                                                                                                         \
  static void fill##Name([[maybe_unused]] ze_##name##_dditable_t& table)
