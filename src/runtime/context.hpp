#pragma once

#include <CL/cl.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "runtime/callbacks.hpp"
#include "runtime/device.hpp"
#include "runtime/object.hpp"
#include "runtime/shared_memory.hpp"

namespace poclstatic {

class Queue;

class Context final : public Object {
 public:
  using Handle = cl_context;
  static constexpr ObjectKind kind = ObjectKind::Context;
  static constexpr cl_int invalid = CL_INVALID_CONTEXT;
  using Listener = std::function<void(const char* message)>;

  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Listener listener);

  const std::vector<Ref<Device>>& devices() const { return devices_; }
  bool has(const Device& device) const;
  const std::vector<cl_context_properties>& properties() const { return properties_; }
  /// The largest that any of its devices allows.
  size_t maxAllocation() const { return maxAllocation_; }
  /// Those of its devices that have their own. Without any, nothing ever moves.
  const std::vector<DeviceMemory*>& deviceMemories() const { return deviceMemories_; }
  bool movesMemory() const { return !deviceMemories_.empty(); }
  SharedMemory& sharedMemory() { return sharedMemory_; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }
  /// Calls the application's callback, if it gave one.
  void tell(std::string message) const;
  Context* owner() override { return this; }

  /// The context's queues, which it does not keep alive. A queue adds and removes itself.
  void addQueue(Queue& queue);
  void removeQueue(Queue& queue);
  std::vector<Ref<Queue>> queues() const;
  /// Where kernels on `device` enqueue by default, or null.
  Ref<Queue> defaultDeviceQueue(const Device& device) const;
  void setDefaultDeviceQueue(Queue& queue);

 private:
  DestructorCallbacks destructorCallbacks_;
  std::vector<Ref<Device>> devices_;
  std::vector<DeviceMemory*> deviceMemories_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  size_t maxAllocation_ = 0;
  SharedMemory sharedMemory_;
  mutable Lock queuesLock_;
  std::set<Queue*> queues_;
  std::map<const Device*, Queue*> defaultDeviceQueues_;
};

/// Tells the context's callback, if there is a context, and the log what went wrong.
void reportError(Context* context, const char* where, cl_int code, const char* message) noexcept;

/// Turns the exception being handled into its code, and reports it.
cl_int reportCurrentException(Context* context, const char* where) noexcept;

/// An object that belongs to a context, and keeps it alive.
class ContextObject : public Object {
 public:
  explicit ContextObject(Context& context) : context_(context) {}
  Context& context() const { return *context_; }
  Context* owner() override { return context_.get(); }

  /// What a kernel receives for this object in an argument's 8 bytes. Images, pipes, samplers and
  /// device queues override this too. Throws the error of clSetKernelArg if it does not suit the argument.
  virtual uint64_t argumentValue(const ArgumentInfo& argument) const;

 private:
  Ref<Context> context_;
};

}  // namespace poclstatic
