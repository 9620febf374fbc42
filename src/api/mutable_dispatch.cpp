// Recording a launch, and changing it afterwards.
#include <algorithm>
#include <map>

#include "api/command_buffer.hpp"
#include "api/info.hpp"
#include "api/kernel.hpp"

using namespace poclstatic;

namespace {

/// Nothing while an argument is missing.
std::optional<Operation> operationOf(const Queue& queue, const Kernel& kernel,
                                     const MutableCommand::State& state) {
  const Kernel::Instance& instance = kernel.on(queue.device());
  const NdRange range = fitRange(state.range, instance);
  if (!state.arguments.complete()) return std::nullopt;
  return launchOperation(queue, instance, state.arguments, range);
}

void readLaunchProperties(const CommandBuffer& buffer, MutableCommand& command,
                          const cl_command_properties_khr* list) {
  const auto supported = buffer.queue().device().property<cl_mutable_dispatch_fields_khr>(
      CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR);
  cl_mutable_dispatch_asserts_khr asserts = buffer.options().asserts;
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
                        (buffer.options().flags & CL_COMMAND_BUFFER_MUTABLE_KHR) != 0;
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
    setArgument(command.kernel->context(), state.arguments, argument.arg_index, argument.arg_size,
                argument.arg_value);
  }
  for (const auto& argument : listOf(config.arg_svm_list, config.num_svm_args)) {
    setPointerArgument(state.arguments, argument.arg_index, argument.arg_value);
  }
  for (const auto& info : listOf(config.exec_info_list, config.num_exec_infos)) {
    checkExecInfo(command.kernel->context(), info.param_name, info.param_value_size, info.param_value);
  }
  state.arguments.holdObjects();

  const auto either = [](const size_t* given, const size_t* kept) { return given != nullptr ? given : kept; };
  state.range =
      readRange(before.dimensions, either(config.global_work_offset, before.offset.data()),
                either(config.global_work_size, before.globalSize.data()),
                either(config.local_work_size, before.localSize[0] != 0 ? before.localSize.data() : nullptr));
}

/// Whether all groups have one size, as they do where the device chooses it.
bool isUniform(const NdRange& range) {
  const auto divides = [](size_t local, size_t global) { return local == 0 || global % local == 0; };
  return std::ranges::equal(range.localSize, range.globalSize, divides);
}

struct Change {
  MutableCommand* command;
  MutableCommand::State state;
  std::optional<Operation> operation{};
};

/// Changes nothing unless every change is valid. What the commands no longer hold ends up in `changes`.
void update(CommandBuffer& buffer, std::span<const cl_command_buffer_update_type_khr> types,
            const void** configs, std::map<size_t, Change>& changes) {
  for (size_t index = 0; index < types.size(); ++index) {
    require(types[index] == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR && configs[index] != nullptr,
            CL_INVALID_VALUE, "an entry of config_types or configs is not valid");
    const auto& config = *static_cast<const cl_mutable_dispatch_config_khr*>(configs[index]);
    auto& command = unwrap<MutableCommand>(config.command);
    require(Object::find(command.buffer, CommandBuffer::kind) == &buffer, CL_INVALID_MUTABLE_COMMAND_KHR,
            "command belongs to another command buffer");
    applyUpdate(command, config,
                changes.try_emplace(command.step, Change{&command, command.state}).first->second.state);
  }
  for (auto& [step, change] : changes) {
    const Kernel& kernel = *change.command->kernel;
    const Kernel::Instance& instance = kernel.on(buffer.queue().device());
    require(isUniform(fitRange(change.state.range, instance)) ==
                isUniform(fitRange(change.command->state.range, instance)),
            CL_INVALID_OPERATION, "the sizes would change whether the work-groups are uniform");
    change.operation = operationOf(buffer.queue(), kernel, change.state);
    if (change.operation) buffer.queue().device().prepare(*change.operation);
  }
  for (auto& [step, change] : changes) {
    if (change.operation) buffer.replace(step, std::move(*change.operation));
    std::swap(change.command->state, change.state);
  }
}

void describe(const CommandBuffer& buffer, const MutableCommand& command, cl_mutable_command_info_khr name,
              InfoReply reply) {
  const NdRange& range = command.state.range;
  const auto axes = [&](const Size3& sizes) { reply.list<size_t>({sizes.data(), range.dimensions}); };
  switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return reply.handle(&buffer.queue());
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return reply.handle(&buffer);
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
    const auto command = make<MutableCommand>(handle, kernel, std::move(state));
    readLaunchProperties(buffer, *command, properties);
    std::optional<Operation> operation = operationOf(buffer.queue(), kernel, command->state);
    cl_mutable_command_khr adopted = buffer.adopt(command);
    buffer.append(std::move(operation));  // Last, so that a call which fails has recorded nothing.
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
    std::map<size_t, Change> changes;  // Outlives the lock, since it may run destructor callbacks.
    const std::scoped_lock lock(buffer.mutex());
    require(buffer.state() != CL_COMMAND_BUFFER_STATE_RECORDING_KHR, CL_INVALID_OPERATION,
            "the command buffer has not been finalized");
    require((buffer.options().flags & CL_COMMAND_BUFFER_MUTABLE_KHR) != 0, CL_INVALID_OPERATION,
            "the command buffer is not mutable");
    listOf(configs, count);
    update(buffer, listOf(types, count), configs, changes);
  });
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr handle, cl_mutable_command_info_khr name,
                                  size_t capacity, void* value, size_t* size) {
  return guarded(handle, [&] {
    const auto& command = unwrap<MutableCommand>(handle);
    auto& buffer = unwrap<CommandBuffer>(command.buffer, "command", MutableCommand::invalid);
    const std::scoped_lock lock(buffer.mutex());
    describe(buffer, command, name, {capacity, value, size});
  });
}
