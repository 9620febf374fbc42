#include <optional>

#include "api/device.hpp"
#include "api/enqueue.hpp"
#include "api/info.hpp"

using namespace poclstatic;

namespace {

constexpr cl_command_queue_properties hostFlags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
constexpr cl_command_queue_properties deviceFlags = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

void requireHostFlags(const Device& device, cl_command_queue_properties flags) {
  require((flags & ~hostFlags) == 0, CL_INVALID_VALUE, "the queue's properties are not valid");
  require((flags & ~device.property<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)) == 0,
          CL_INVALID_QUEUE_PROPERTIES, "the device does not support these properties");
}

int priorityOf(cl_queue_properties hint) {
  switch (hint) {
    case CL_QUEUE_PRIORITY_HIGH_KHR: return 1;
    case CL_QUEUE_PRIORITY_MED_KHR: return 0;
    case CL_QUEUE_PRIORITY_LOW_KHR: return -1;
    default: fail(CL_INVALID_VALUE, "CL_QUEUE_PRIORITY_KHR is not valid");
  }
}

QueueOptions readOptions(const Device& device, const cl_queue_properties* list) {
  QueueOptions options;
  std::optional<cl_queue_properties> size;
  std::optional<int> priority;
  options.properties =
      readProperties(list, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
        switch (name) {
          case CL_QUEUE_PROPERTIES: options.flags = value; break;
          case CL_QUEUE_SIZE: size = value; break;
          case CL_QUEUE_PRIORITY_KHR: priority = priorityOf(value); break;
          default: fail(CL_INVALID_VALUE, "a queue property is not supported");
        }
      });
  if ((options.flags & CL_QUEUE_ON_DEVICE) == 0) {
    requireHostFlags(device, options.flags);
    require(!size, CL_INVALID_VALUE, "CL_QUEUE_SIZE is for device queues");
    options.priority = priority.value_or(0);
    return options;
  }
  require((options.flags & ~(hostFlags | deviceFlags)) == 0 &&
              (options.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
          CL_INVALID_VALUE, "the properties are not valid for a device queue, which is out of order");
  const auto maxSize = device.property<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
  require(maxSize != 0, CL_INVALID_QUEUE_PROPERTIES, "the device has no device queues");
  require(!priority, CL_INVALID_QUEUE_PROPERTIES, "a device queue has no priority");
  require(size.value_or(0) <= maxSize, CL_INVALID_VALUE,
          "CL_QUEUE_SIZE exceeds CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE");
  options.size = static_cast<cl_uint>(size.value_or(0));
  if (options.size == 0) options.size = device.property<cl_uint>(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE);
  return options;
}

void describe(const Queue& queue, cl_command_queue_info name, InfoReply reply) {
  switch (name) {
    case CL_QUEUE_CONTEXT: return reply.handle(&queue.context());
    case CL_QUEUE_DEVICE: return reply.handle(&queue.device());
    case CL_QUEUE_REFERENCE_COUNT: return reply.as<cl_uint>(queue.referenceCount());
    case CL_QUEUE_PROPERTIES: return reply.as<cl_command_queue_properties>(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY: return reply.list<cl_queue_properties>(queue.options().properties);
    case CL_QUEUE_DEVICE_DEFAULT:
      return reply.handle(queue.context().defaultDeviceQueue(queue.device()).get());
    case CL_QUEUE_SIZE:
      require(queue.onDevice(), CL_INVALID_COMMAND_QUEUE, "only a device queue has a size");
      return reply.as<cl_uint>(queue.options().size);
    default: failUnknownQuery();
  }
}

Marker nothing(Queue& /*queue*/) { return {}; }

}  // namespace

cl_command_queue clCreateCommandQueueWithProperties(cl_context contextHandle, cl_device_id deviceHandle,
                                                    const cl_queue_properties* properties, cl_int* error) {
  return guarded(contextHandle, error, [&] {
    auto& context = unwrap<Context>(contextHandle);
    Device& device = deviceIn(context, deviceHandle);
    QueueOptions options = readOptions(device, properties);
    const bool isDefault = (options.flags & CL_QUEUE_ON_DEVICE_DEFAULT) != 0;
    if (const Ref<Queue> existing = isDefault ? context.defaultDeviceQueue(device) : nullptr) {
      cl_command_queue handle = handleOf(existing.get());
      Object::retainHandle(handle, Queue::kind);
      return handle;
    }
    const auto queue = make<Queue>(context, device, std::move(options));
    cl_command_queue handle = publish(queue);
    if (isDefault) context.setDefaultDeviceQueue(*queue);
    return handle;
  });
}

cl_command_queue clCreateCommandQueueWithPropertiesKHR(cl_context context, cl_device_id device,
                                                       const cl_queue_properties_khr* properties,
                                                       cl_int* error) {
  return clCreateCommandQueueWithProperties(context, device, properties, error);
}

cl_command_queue clCreateCommandQueue(cl_context contextHandle, cl_device_id deviceHandle,
                                      cl_command_queue_properties flags, cl_int* error) {
  return guarded(contextHandle, error, [&] {
    auto& context = unwrap<Context>(contextHandle);
    Device& device = deviceIn(context, deviceHandle);
    requireHostFlags(device, flags);
    return publish(make<Queue>(context, device, QueueOptions{.flags = flags}));
  });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context contextHandle, cl_device_id deviceHandle,
                                      cl_command_queue handle) {
  return guarded(contextHandle, [&] {
    auto& context = unwrap<Context>(contextHandle);
    const Device& device = deviceIn(context, deviceHandle);
    require(device.property<cl_uint>(CL_DEVICE_MAX_ON_DEVICE_QUEUES) != 0, CL_INVALID_OPERATION,
            "the device has no device queues");
    auto& queue = unwrap<Queue>(handle);
    require(queue.onDevice() && &queue.device() == &device && &queue.context() == &context,
            CL_INVALID_COMMAND_QUEUE, "command_queue is not a device queue of this device and context");
    context.setDefaultDeviceQueue(queue);
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue handle, cl_command_queue_properties flags, cl_bool enable,
                                 cl_command_queue_properties* oldFlags) {
  return guarded(handle, [&] {
    Queue& queue = hostQueue(handle);
    requireHostFlags(queue.device(), flags);
    const cl_command_queue_properties before = queue.flags();
    const cl_command_queue_properties after = enable != CL_FALSE ? before | flags : before & ~flags;
    if (((before ^ after) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) queue.finish();
    queue.setFlags(after);
    if (oldFlags != nullptr) *oldFlags = before;
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retain<Queue>(queue); }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return release<Queue>(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* size) {
  return guarded(queue, [&] { describe(unwrap<Queue>(queue), name, {capacity, value, size}); });
}

cl_int clFlush(cl_command_queue queue) {
  return guarded(queue, [&] { hostQueue(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return guarded(queue, [&] { hostQueue(queue).finish(); });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waits,
                                   cl_event* event) {
  return enqueue(queue, CL_COMMAND_MARKER, {waitCount, waits, event}, CL_FALSE, nothing);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waits,
                                    cl_event* event) {
  return enqueue(queue, CL_COMMAND_BARRIER, {waitCount, waits, event}, CL_FALSE, nothing);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  return enqueue(queue, CL_COMMAND_MARKER, {0, nullptr, event}, CL_FALSE, [&](Queue&) {
    require(event != nullptr, CL_INVALID_VALUE, "event is null");
    return Marker{};
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return enqueue(queue, CL_COMMAND_BARRIER, {0, nullptr, nullptr}, CL_FALSE, nothing);
}

cl_int clEnqueueWaitForEvents(cl_command_queue handle, cl_uint count, const cl_event* events) {
  return guarded(handle, [&] {
    Queue& queue = hostQueue(handle);
    require(count != 0 && events != nullptr, CL_INVALID_VALUE, "event_list is empty");
    WaitList waits;
    for (cl_event event : std::span(events, count)) waits.push_back(&unwrapIn<Event>(queue.context(), event));
    submit(queue, CL_COMMAND_BARRIER, Marker{}, waits, nullptr, false);
  });
}
