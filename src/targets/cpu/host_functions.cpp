// The other side of the declarations in builtins/device_enqueue.cl.

#include "targets/cpu/host_functions.hpp"

#include "targets/cpu/kernel_family.hpp"

namespace poclstatic::cpu {
namespace {

using Caller = KernelFamily::Member;
using EventHandle = KernelFamily::EventHandle;

int enqueueKernel(Caller* caller, uint64_t queue, const ChildRange* range, uint32_t waitCount,
                  const EventHandle* waits, EventHandle* event, size_t index, const uint32_t* literal,
                  uint32_t sizeCount, const uint64_t* sizes) {
  return caller->family->enqueueKernel(*caller, {queue, waitCount, waits, event}, *range,
                                       {index, literal, {sizes, sizeCount}});
}

int enqueueMarker(Caller* caller, uint64_t queue, uint32_t waitCount, const EventHandle* waits,
                  EventHandle* event) {
  return caller->family->enqueueMarker(*caller, {queue, waitCount, waits, event});
}

uint64_t defaultQueue(Caller* caller) { return caller->family->defaultQueue(); }
EventHandle createUserEvent(Caller* caller) { return caller->family->createUserEvent(); }
void setUserEventStatus(Caller* caller, EventHandle event, int status) {
  caller->family->setUserEventStatus(event, status);
}
void retainEvent(Caller* caller, EventHandle event) { caller->family->retain(event); }
void releaseEvent(Caller* caller, EventHandle event) { caller->family->release(event); }
int isValidEvent(Caller* caller, EventHandle event) { return caller->family->isValid(event) ? 1 : 0; }
void captureProfile(Caller* caller, EventHandle event, void* times) {
  caller->family->captureProfile(event, times);
}

/// Nothing can be thrown through a kernel, and one is a size that every kernel takes.
uint32_t sizeOrOne(const auto& query) noexcept {
  try {
    return static_cast<uint32_t>(query());
  } catch (const std::exception&) {
    return 1;
  }
}

template <auto Query>
uint32_t kernelSize(Caller* caller, size_t index) {
  return sizeOrOne([&] { return (caller->family->code(index).*Query)(); });
}

uint32_t groupSize(Caller* caller, size_t index, const ChildRange* range) {
  return sizeOrOne([&] { return caller->family->groupSize(index, *range); });
}

HostFunction entry(const char* name, auto* function) { return {name, reinterpret_cast<void*>(function)}; }

}  // namespace

std::span<const HostFunction> hostFunctions() {
  static const std::array functions = {
      entry("__poclstatic_host_enqueue_kernel", enqueueKernel),
      entry("__poclstatic_host_enqueue_marker", enqueueMarker),
      entry("__poclstatic_host_default_queue", defaultQueue),
      entry("__poclstatic_host_create_user_event", createUserEvent),
      entry("__poclstatic_host_set_user_event_status", setUserEventStatus),
      entry("__poclstatic_host_retain_event", retainEvent),
      entry("__poclstatic_host_release_event", releaseEvent),
      entry("__poclstatic_host_is_valid_event", isValidEvent),
      entry("__poclstatic_host_capture_profile", captureProfile),
      entry("__poclstatic_host_max_group_size", &kernelSize<&KernelCode::maxGroupSize>),
      entry("__poclstatic_host_group_size_multiple", &kernelSize<&KernelCode::preferredGroupSizeMultiple>),
      entry("__poclstatic_host_sub_group_size", &kernelSize<&KernelCode::subGroupSize>),
      entry("__poclstatic_host_group_size", groupSize),
  };
  return functions;
}

}  // namespace poclstatic::cpu
