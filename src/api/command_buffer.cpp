#include "api/command_buffer.hpp"

#include <algorithm>

#include "api/info.hpp"

namespace poclstatic {
namespace {

CommandBuffer::Options readOptions(const cl_command_buffer_properties_khr* list) {
  CommandBuffer::Options options;
  options.properties = readProperties(list, CL_INVALID_VALUE, [&](cl_properties name, cl_properties value) {
    if (name == CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR) {
      options.asserts = readAsserts(value);
      return;
    }
    constexpr cl_command_buffer_flags_khr known =
        CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR;
    require(name == CL_COMMAND_BUFFER_FLAGS_KHR && (value & ~known) == 0, CL_INVALID_VALUE,
            "a property or a flag is not known");
    options.flags = value;
  });
  return options;
}

void describe(const CommandBuffer& buffer, cl_command_buffer_info_khr name, InfoReply reply) {
  switch (name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return reply.as<cl_uint>(1);
    case CL_COMMAND_BUFFER_QUEUES_KHR: return reply.handle(&buffer.queue());
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return reply.as<cl_uint>(buffer.referenceCount());
    case CL_COMMAND_BUFFER_STATE_KHR: return reply.as<cl_command_buffer_state_khr>(buffer.state());
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
      return reply.list<cl_properties>(buffer.options().properties);
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return reply.handle(&buffer.context());
    default: failUnknownQuery();
  }
}

}  // namespace

void recordStep(const RecordArguments& arguments, const std::function<void(CommandBuffer&)>& append) {
  auto& buffer = unwrap<CommandBuffer>(arguments.commandBuffer);
  require(arguments.queue == nullptr, CL_INVALID_COMMAND_QUEUE, "command_queue is not null");
  const std::scoped_lock lock(buffer.mutex());
  require(buffer.state() == CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION,
          "the command buffer has been finalized");
  // A sync point is the number of steps up to and including its own.
  const auto known = [&](cl_sync_point_khr point) { return point != 0 && point <= buffer.stepCount(); };
  require((arguments.waitCount == 0) == (arguments.waits == nullptr) &&
              std::all_of(arguments.waits, arguments.waits + arguments.waitCount, known),
          CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
          "sync_point_wait_list is not a list of this command buffer's sync points");
  append(buffer);
  if (arguments.syncPoint != nullptr)
    *arguments.syncPoint = static_cast<cl_sync_point_khr>(buffer.stepCount());
}

cl_mutable_dispatch_asserts_khr readAsserts(cl_properties value) {
  require((value & ~cl_properties{CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR}) == 0,
          CL_INVALID_VALUE, "an assertion is not known");
  return value;
}

cl_int record(const RecordArguments& arguments, const std::function<Operation(Queue&)>& describe,
              const char* function) {
  const auto append = [&](CommandBuffer& buffer) {
    require(arguments.properties == nullptr || arguments.properties[0] == 0, CL_INVALID_VALUE,
            "this command has no properties");
    require(arguments.mutableHandle == nullptr, CL_INVALID_VALUE, "only a kernel launch can be mutable");
    buffer.append(describe(buffer.queue()));
  };
  return guarded(arguments.commandBuffer, [&] { recordStep(arguments, append); }, function);
}

}  // namespace poclstatic

using namespace poclstatic;

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queueCount, const cl_command_queue* queues,
                                               const cl_command_buffer_properties_khr* properties,
                                               cl_int* error) {
  return guarded(queueCount != 0 && queues != nullptr ? queues[0] : nullptr, error, [&] {
    require(queueCount == 1 && queues != nullptr, CL_INVALID_VALUE, "queues is not a list of one");
    Queue& queue = hostQueue(queues[0]);
    return publish(make<CommandBuffer>(queue, readOptions(properties)));
  });
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer) { return retain<CommandBuffer>(buffer); }
cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer) { return release<CommandBuffer>(buffer); }

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr handle) {
  return guarded(handle, [&] {
    auto& buffer = unwrap<CommandBuffer>(handle);
    const std::scoped_lock lock(buffer.mutex());
    require(buffer.state() == CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION,
            "the command buffer has been finalized");
    buffer.finalize();
  });
}

cl_int clEnqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue* queues, cl_command_buffer_khr handle,
                                 cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return guarded(handle, [&] {
    auto& buffer = unwrap<CommandBuffer>(handle);
    std::unique_lock lock(buffer.mutex());
    require(buffer.state() == CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR, CL_INVALID_OPERATION,
            "the command buffer has not been finalized, or lacks a kernel argument");
    Batch batch = buffer.replay();
    lock.unlock();
    require(queueCount == (queues != nullptr ? 1 : 0), CL_INVALID_VALUE,
            "queues is neither null nor a list of one");
    Queue& queue = queues != nullptr ? hostQueue(queues[0]) : buffer.queue();
    require(&queue.context() == &buffer.context(), CL_INVALID_CONTEXT,
            "the queue belongs to another context");
    require(&queue.device() == &buffer.queue().device(), CL_INVALID_DEVICE,
            "the queue belongs to another device");
    submit(queue, CL_COMMAND_COMMAND_BUFFER_KHR, std::move(batch), waitList(queue, {waitCount, waits, event}),
           event, false);
  });
}

cl_int clCommandBarrierWithWaitListKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                       const cl_command_properties_khr* properties, cl_uint waitCount,
                                       const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                                       cl_mutable_command_khr* command) {
  return record({buffer, queue, properties, waitCount, waits, point, command},
                [](Queue&) { return Marker{}; });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_command_buffer_info_khr name,
                                 size_t capacity, void* value, size_t* size) {
  return guarded(handle, [&] {
    auto& buffer = unwrap<CommandBuffer>(handle);
    const std::scoped_lock lock(buffer.mutex());
    describe(buffer, name, {capacity, value, size});
  });
}
