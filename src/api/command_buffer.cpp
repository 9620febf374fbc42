#include "runtime/command_buffer.hpp"

#include <algorithm>

#include "api/info.hpp"
#include "api/kernel.hpp"

namespace poclstatic {
namespace {

/// Checks what every recorded command has, and lets `append(CommandBuffer&)` add its step.
template <class Append>
void recordStep(const RecordArguments& arguments, const Append& append) {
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

/// Nothing while an argument is missing.
std::optional<Operation> operationOf(const MutableCommand& command, const MutableCommand::State& state) {
  const Queue& queue = command.buffer.queue();
  const Kernel::Instance& instance = command.kernel->on(queue.device());
  const NdRange range = fitRange(state.range, instance);
  if (!state.arguments.complete()) return std::nullopt;
  return launchOperation(queue, instance, state.arguments, range);
}

void readLaunchProperties(MutableCommand& command, const cl_command_properties_khr* list) {
  const auto supported = command.buffer.queue().device().property<cl_mutable_dispatch_fields_khr>(
      CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR);
  cl_mutable_dispatch_asserts_khr asserts = command.buffer.options().asserts;
  command.updatable = supported;
  command.properties = readProperties(list, CL_INVALID_VALUE, [&](cl_properties name, cl_properties value) {
    if (name == CL_MUTABLE_DISPATCH_ASSERTS_KHR) {
      asserts |= readAsserts(value);
      return;
    }
    require(name == CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_INVALID_VALUE, "a property is not known");
    require(value < cl_properties{2} * CL_MUTABLE_DISPATCH_EXEC_INFO_KHR, CL_INVALID_VALUE,
            "an updatable field is not known");
    require((value & ~supported) == 0, CL_INVALID_OPERATION, "the device cannot update these fields");
    command.updatable = value;
  });
  const bool mayDefer = (command.updatable & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR) != 0 &&
                        (command.buffer.options().flags & CL_COMMAND_BUFFER_MUTABLE_KHR) != 0;
  require(asserts == 0 || command.state.range.localSize[0] != 0, CL_INVALID_VALUE,
          "the assertion needs a local_work_size");
  require(mayDefer || command.state.arguments.complete(), CL_INVALID_KERNEL_ARGS,
          "an argument has not been set");
}

template <class T>
std::span<const T> listOf(const T* entries, cl_uint count) {
  require((count == 0) == (entries == nullptr), CL_INVALID_VALUE, "a list does not agree with its length");
  return {entries, count};
}

void applyUpdate(const MutableCommand& command, const cl_mutable_dispatch_config_khr& config,
                 MutableCommand::State& state) {
  const auto requireUpdatable = [&](bool wanted, cl_mutable_dispatch_fields_khr field) {
    require(!wanted || (command.updatable & field) != 0, CL_INVALID_OPERATION,
            "a field was not recorded as updatable");
  };
  requireUpdatable(config.global_work_offset != nullptr, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR);
  requireUpdatable(config.global_work_size != nullptr, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR);
  requireUpdatable(config.local_work_size != nullptr, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR);
  requireUpdatable(config.num_args != 0 || config.num_svm_args != 0, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR);
  requireUpdatable(config.num_exec_infos != 0, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR);
  const NdRange before = state.range;
  require(config.work_dim == 0 || config.work_dim == before.dimensions, CL_INVALID_OPERATION,
          "work_dim cannot change");

  for (const auto& argument : listOf(config.arg_list, config.num_args)) {
    setArgument(command.buffer.context(), state.arguments, argument.arg_index, argument.arg_size,
                argument.arg_value);
  }
  for (const auto& argument : listOf(config.arg_svm_list, config.num_svm_args)) {
    setPointerArgument(state.arguments, argument.arg_index, argument.arg_value);
  }
  for (const auto& info : listOf(config.exec_info_list, config.num_exec_infos)) {
    checkExecInfo(info.param_name, info.param_value_size, info.param_value);
  }
  state.arguments.holdObjects();

  const auto either = [](const size_t* given, const size_t* kept) { return given != nullptr ? given : kept; };
  state.range =
      readRange(before.dimensions, either(config.global_work_offset, before.offset.data()),
                either(config.global_work_size, before.globalSize.data()),
                either(config.local_work_size, before.localSize[0] != 0 ? before.localSize.data() : nullptr));
}

/// Changes nothing unless every change is valid.
void update(CommandBuffer& buffer, std::span<const cl_command_buffer_update_type_khr> types,
            const void** configs) {
  struct Change {
    MutableCommand* command;
    MutableCommand::State state;
    std::optional<Operation> operation{};
  };
  std::map<size_t, Change> changes;
  for (size_t index = 0; index < types.size(); ++index) {
    require(types[index] == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR && configs[index] != nullptr,
            CL_INVALID_VALUE, "an entry of config_types or configs is not valid");
    const auto& config = *static_cast<const cl_mutable_dispatch_config_khr*>(configs[index]);
    auto& command = unwrap<MutableCommand>(config.command);
    require(&command.buffer == &buffer, CL_INVALID_MUTABLE_COMMAND_KHR,
            "command belongs to another command buffer");
    applyUpdate(command, config,
                changes.try_emplace(command.step, Change{&command, command.state}).first->second.state);
  }
  for (auto& [step, change] : changes) {
    change.operation = operationOf(*change.command, change.state);
    if (change.operation) buffer.queue().device().prepare(*change.operation);
  }
  for (auto& [step, change] : changes) {
    if (change.operation) buffer.replace(step, std::move(*change.operation));
    std::swap(change.command->state, change.state);
  }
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

void describe(const MutableCommand& command, cl_mutable_command_info_khr name, InfoReply reply) {
  const NdRange& range = command.state.range;
  const auto axes = [&](const Size3& sizes) { reply.list<size_t>({sizes.data(), range.dimensions}); };
  switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return reply.handle(&command.buffer.queue());
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return reply.handle(&command.buffer);
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: return reply.as<cl_command_type>(CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR: return reply.list<cl_properties>(command.properties);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return reply.handle(command.kernel.get());
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return reply.as<cl_uint>(range.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return axes(range.offset);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return axes(range.globalSize);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return axes(range.localSize);
    default: failUnknownQuery();
  }
}

}  // namespace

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

cl_int clCommandNDRangeKernelKHR(cl_command_buffer_khr handle, cl_command_queue queue,
                                 const cl_command_properties_khr* properties, cl_kernel kernelHandle,
                                 cl_uint dimensions, const size_t* offset, const size_t* globalSize,
                                 const size_t* localSize, cl_uint waitCount, const cl_sync_point_khr* waits,
                                 cl_sync_point_khr* point, cl_mutable_command_khr* commandHandle) {
  const auto append = [&](CommandBuffer& buffer) {
    auto& kernel = unwrapIn<Kernel>(buffer.context(), kernelHandle);
    MutableCommand::State state{kernel.withArguments([](const Arguments& arguments) { return arguments; }),
                                readRange(dimensions, offset, globalSize, localSize)};
    state.arguments.holdObjects();
    const auto command = make<MutableCommand>(buffer, kernel, std::move(state));
    readLaunchProperties(*command, properties);
    buffer.append(operationOf(*command, command->state));
    cl_mutable_command_khr adopted = buffer.adopt(command);
    if (commandHandle != nullptr) *commandHandle = adopted;
  };
  return guarded(handle, [&] {
    recordStep({handle, queue, properties, waitCount, waits, point, commandHandle}, append);
  });
}

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr handle, cl_uint count,
                                  const cl_command_buffer_update_type_khr* types, const void** configs) {
  return guarded(handle, [&] {
    auto& buffer = unwrap<CommandBuffer>(handle);
    const std::scoped_lock lock(buffer.mutex());
    require(buffer.state() != CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION,
            "the command buffer has not been finalized");
    require((buffer.options().flags & CL_COMMAND_BUFFER_MUTABLE_KHR) != 0, CL_INVALID_OPERATION,
            "the command buffer is not mutable");
    listOf(configs, count);
    update(buffer, listOf(types, count), configs);
  });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_command_buffer_info_khr name,
                                 size_t capacity, void* value, size_t* size) {
  return guarded(handle, [&] {
    auto& buffer = unwrap<CommandBuffer>(handle);
    const std::scoped_lock lock(buffer.mutex());
    describe(buffer, name, {capacity, value, size});
  });
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr handle, cl_mutable_command_info_khr name,
                                  size_t capacity, void* value, size_t* size) {
  return guarded(handle, [&] {
    const auto& command = unwrap<MutableCommand>(handle);
    const std::scoped_lock lock(command.buffer.mutex());
    describe(command, name, {capacity, value, size});
  });
}
