#include "runtime/context.hpp"

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "runtime/error.hpp"
#include "runtime/names.hpp"
#include "runtime/queue.hpp"
#include "runtime/settings.hpp"
#include "runtime/text.hpp"

namespace poclstatic {

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
                 Listener listener)
    : devices_(std::move(devices)), properties_(std::move(properties)), listener_(std::move(listener)) {
  for (const auto& device : devices_) {
    maxAllocation_ = std::max(maxAllocation_, device->limits().maxAllocation);
    if (DeviceMemory* memory = device->ownMemory()) deviceMemories_.push_back(memory);
  }
}

bool Context::has(const Device& device) const {
  return std::ranges::any_of(devices_, [&](const Ref<Device>& own) { return own.get() == &device; });
}

void Context::addQueue(Queue& queue) {
  const std::scoped_lock lock(queuesLock_);
  queues_.insert(&queue);
}

void Context::removeQueue(Queue& queue) {
  const std::scoped_lock lock(queuesLock_);
  queues_.erase(&queue);
  std::erase_if(defaultDeviceQueues_, [&](const auto& entry) { return entry.second == &queue; });
}

std::vector<Ref<Queue>> Context::queues() const {
  std::vector<Ref<Queue>> alive;
  const std::scoped_lock lock(queuesLock_);
  alive.reserve(queues_.size());
  for (Queue* queue : queues_) {
    if (auto held = Ref<Queue>::ifAlive(*queue)) alive.push_back(std::move(held));
  }
  return alive;
}

Ref<Queue> Context::defaultDeviceQueue(const Device& device) const {
  const std::scoped_lock lock(queuesLock_);
  const auto entry = defaultDeviceQueues_.find(&device);
  return entry != defaultDeviceQueues_.end() ? Ref<Queue>::ifAlive(*entry->second) : Ref<Queue>();
}

void Context::setDefaultDeviceQueue(Queue& queue) {
  const std::scoped_lock lock(queuesLock_);
  defaultDeviceQueues_[&queue.device()] = &queue;
}

void Context::tell(std::string message) const {
  if (!listener_) return;
  // The context's destructor callbacks, which may free the callback's data, must come later.
  invokeCallback([self = Ref(this), text = std::move(message)] { self->listener_(text.c_str()); });
}

void reportError(Context* context, const char* where, cl_int code, const char* message) noexcept {
  try {
    std::string text = std::string(where) + ": " + message;
    if (settings().log)
      std::fprintf(stderr, "poclstatic: %s (%s)\n", printable(text).c_str(), codeName(code).c_str());
    if (context != nullptr) context->tell(std::move(text));
  } catch (const std::bad_alloc&) {
    return;  // The caller still gets the code.
  }
}

cl_int reportCurrentException(Context* context, const char* where) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    reportError(context, where, error.code(), error.what());
    return error.code();
  } catch (const std::bad_alloc&) {
    reportError(context, where, CL_OUT_OF_HOST_MEMORY, "out of host memory");
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    reportError(context, where, CL_OUT_OF_RESOURCES, error.what());
    return CL_OUT_OF_RESOURCES;
  }
}

uint64_t ContextObject::argumentValue(const ArgumentInfo& /*argument*/) const {
  fail(CL_INVALID_ARG_VALUE, "this kind of object cannot be a kernel argument");
}

}  // namespace poclstatic
