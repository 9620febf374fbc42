#include <algorithm>

#include "api/info.hpp"
#include "api/kernel.hpp"

using namespace poclstatic;

namespace {

const Kernel::Instance& instanceOn(const Kernel& kernel, cl_device_id handle) {
  if (handle != nullptr) return kernel.on(unwrap<Device>(handle), CL_INVALID_DEVICE);
  const std::vector<Ref<Device>>& devices = kernel.program().devices();
  require(devices.size() == 1, CL_INVALID_DEVICE, "device is null, but the kernel has several");
  return kernel.on(*devices.front());
}

void describe(const Kernel& kernel, cl_kernel_info name, InfoReply reply) {
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return reply.text(kernel.info().name);
    case CL_KERNEL_NUM_ARGS: return reply.as<cl_uint>(static_cast<cl_uint>(kernel.info().arguments.size()));
    case CL_KERNEL_REFERENCE_COUNT: return reply.as<cl_uint>(kernel.referenceCount());
    case CL_KERNEL_CONTEXT: return reply.handle(&kernel.context());
    case CL_KERNEL_PROGRAM: return reply.handle(&kernel.program());
    case CL_KERNEL_ATTRIBUTES:
      return reply.text(kernel.program().origin() == Program::Origin::Binary ? "" : kernel.info().attributes);
    default: failUnknownQuery();
  }
}

cl_kernel_arg_address_qualifier addressQualifier(ArgumentKind kind) {
  switch (kind) {
    case ArgumentKind::GlobalPointer:
    case ArgumentKind::Image:
    case ArgumentKind::Pipe: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgumentKind::ConstantPointer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgumentKind::LocalPointer: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

void describe(const ArgumentInfo& argument, cl_kernel_arg_info name, InfoReply reply) {
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return reply.as<cl_kernel_arg_address_qualifier>(addressQualifier(argument.kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return reply.as<cl_kernel_arg_access_qualifier>(argument.access);
    case CL_KERNEL_ARG_TYPE_NAME: return reply.text(argument.typeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply.as<cl_kernel_arg_type_qualifier>(argument.qualifiers);
    case CL_KERNEL_ARG_NAME: return reply.text(argument.name);
    default: failUnknownQuery();
  }
}

void describeGroups(Kernel& kernel, const Kernel::Instance& instance, cl_kernel_work_group_info name,
                    InfoReply reply) {
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return reply.as<size_t>(instance.code().maxGroupSize());
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return reply.as<Size3>(instance.info().requiredLocalSize);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply.as<size_t>(instance.code().preferredGroupSizeMultiple());
    case CL_KERNEL_PRIVATE_MEM_SIZE: return reply.as<cl_ulong>(instance.info().privateMemorySize);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return reply.as<cl_ulong>(0);
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return reply.as<cl_ulong>(kernel.withArguments(
          [&](const Arguments& arguments) { return arguments.localMemorySize(instance.info()); }));
    default: failUnknownQuery();
  }
}

size_t workItemsIn(std::span<const std::byte> localSize) {
  Size3 sizes{1, 1, 1};
  require(!localSize.empty() && localSize.size() <= sizeof sizes && localSize.size() % sizeof(size_t) == 0,
          CL_INVALID_VALUE, "input_value is not a local size");
  std::memcpy(sizes.data(), localSize.data(), localSize.size());
  return checkedMultiply(checkedMultiply(sizes[0], sizes[1]), sizes[2]);
}

Size3 localSizeFor(const Kernel::Instance& instance, std::span<const std::byte> input, size_t dimensions) {
  size_t count = 0;
  require(input.size() == sizeof count, CL_INVALID_VALUE, "input_value is not a number of sub-groups");
  std::memcpy(&count, input.data(), sizeof count);
  const size_t size = instance.code().subGroupSize();
  if (count == 0 || count > instance.code().maxGroupSize() / size) return {};
  const Size3& required = instance.info().requiredLocalSize;
  if (required[0] == 0) return {count * size, 1, 1};
  const bool expressible =
      std::ranges::all_of(std::span(required).subspan(dimensions), [](size_t axis) { return axis == 1; });
  return expressible && required[0] * required[1] * required[2] == count * size ? required : Size3{};
}

}  // namespace

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void* value, size_t* size) {
  return guarded(kernel, [&] { describe(unwrap<Kernel>(kernel), name, {capacity, value, size}); });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                          void* value, size_t* size) {
  return guarded(kernel, [&] {
    const KernelInfo& info = unwrap<Kernel>(kernel).info();
    require(index < info.arguments.size(), CL_INVALID_ARG_INDEX,
            "arg_index is past the kernel's last argument");
    require(info.hasArgumentInfo, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            "the program carries no argument information");
    describe(info.arguments[index], name, {capacity, value, size});
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                                size_t capacity, void* value, size_t* size) {
  return guarded(handle, [&] {
    auto& kernel = unwrap<Kernel>(handle);
    describeGroups(kernel, instanceOn(kernel, device), name, {capacity, value, size});
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t inputSize, const void* inputValue, size_t capacity, void* value,
                               size_t* size) {
  return guarded(kernel, [&] {
    const Kernel::Instance& instance = instanceOn(unwrap<Kernel>(kernel), device);
    const size_t subGroupSize = instance.code().subGroupSize();
    const std::span input(static_cast<const std::byte*>(inputValue), inputValue != nullptr ? inputSize : 0);
    const InfoReply reply(capacity, value, size);
    switch (name) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        workItemsIn(input);
        return reply.as<size_t>(subGroupSize);
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return reply.as<size_t>(divideRoundingUp(workItemsIn(input), subGroupSize));
      case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return reply.as<size_t>(divideRoundingUp(instance.code().maxGroupSize(), subGroupSize));
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return reply.as<size_t>(0);
      case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return reply.as<size_t>(instance.info().requiredSubGroupSize);
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
        const size_t dimensions = value != nullptr ? std::clamp<size_t>(capacity / sizeof(size_t), 1, 3) : 3;
        const Size3 localSize = localSizeFor(instance, input, dimensions);
        return reply.list<size_t>({localSize.data(), dimensions});
      }
      default: failUnknownQuery();
    }
  });
}

cl_int clGetKernelSubGroupInfoKHR(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name,
                                  size_t inputSize, const void* inputValue, size_t capacity, void* value,
                                  size_t* size) {
  return clGetKernelSubGroupInfo(kernel, device, name, inputSize, inputValue, capacity, value, size);
}
