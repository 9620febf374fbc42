#include "api/kernel.hpp"

#include <algorithm>

namespace poclstatic {
namespace {

bool isPointer(ArgumentKind kind) {
  return kind == ArgumentKind::GlobalPointer || kind == ArgumentKind::ConstantPointer;
}

bool hasSystemSvm(const Ref<Device>& device) {
  return (device->property<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) &
          CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
}

void setObject(const Context& context, Arguments& arguments, cl_uint index, const void* value,
               ObjectKind kind, cl_int invalid) {
  require(Object::find(value) == nullptr, invalid, "arg_value is a handle, not a pointer to one");
  const void* handle = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, sizeof handle);
  if (handle == nullptr && isPointer(arguments.info(index).kind)) return arguments.setPointer(index, nullptr);
  const auto* object = static_cast<ContextObject*>(Loans::borrow(handle, kind));
  if (object == nullptr) failHandle(kind, invalid, "what arg_value points to");
  require(&object->context() == &context, CL_INVALID_CONTEXT, "arg_value belongs to another context");
  arguments.setObject(index, handle, *object);
}

cl_int setPointer(cl_kernel kernel, cl_uint index, const void* pointer,
                  const char* function = __builtin_FUNCTION()) {
  const auto body = [&] {
    unwrap<Kernel>(kernel).withArguments(
        [&](Arguments& arguments) { setPointerArgument(arguments, index, pointer); });
  };
  return guarded(kernel, body, function);
}

}  // namespace

void setArgument(const Context& context, Arguments& arguments, cl_uint index, size_t size,
                 const void* value) {
  const ArgumentInfo& argument = arguments.info(index);
  if (argument.kind == ArgumentKind::LocalPointer) {
    require(value == nullptr, CL_INVALID_ARG_VALUE, "arg_value is not null for a local argument");
    return arguments.setLocalSize(index, size);
  }
  require(size == argument.size, CL_INVALID_ARG_SIZE, "arg_size is not the size of the argument");
  switch (argument.kind) {
    case ArgumentKind::Value:
      require(value != nullptr, CL_INVALID_ARG_VALUE, "arg_value is null");
      return arguments.setValue(index, value);
    case ArgumentKind::Sampler:
      return setObject(context, arguments, index, value, ObjectKind::Sampler, CL_INVALID_SAMPLER);
    case ArgumentKind::Queue:
      return setObject(context, arguments, index, value, ObjectKind::Queue, CL_INVALID_DEVICE_QUEUE);
    default: return setObject(context, arguments, index, value, ObjectKind::Memory, CL_INVALID_MEM_OBJECT);
  }
}

void setPointerArgument(Arguments& arguments, cl_uint index, const void* pointer) {
  require(isPointer(arguments.info(index).kind), CL_INVALID_ARG_VALUE,
          "the argument is not a global or constant pointer");
  arguments.setPointer(index, pointer);
}

/// Kernels reach all shared memory anyway, so these promises need no record.
void checkExecInfo(const Context& context, cl_kernel_exec_info name, size_t size, const void* value) {
  require(value != nullptr || size == 0, CL_INVALID_VALUE, "param_value is null");
  switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
      return require(size % sizeof(void*) == 0, CL_INVALID_VALUE,
                     "param_value_size is not that of an array of pointers");
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      require(size == sizeof(cl_bool), CL_INVALID_VALUE, "param_value_size is not that of a cl_bool");
      break;
    default: fail(CL_INVALID_VALUE, "param_name is not known");
  }
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && *static_cast<const cl_bool*>(value) != CL_FALSE) {
    require(std::ranges::any_of(context.devices(), hasSystemSvm), CL_INVALID_OPERATION,
            "no device of the context has fine-grained system SVM");
  }
}

}  // namespace poclstatic

using namespace poclstatic;

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* error) {
  return guarded(handle, error, [&] {
    auto& program = unwrap<Program>(handle);
    require(name != nullptr, CL_INVALID_VALUE, "kernel_name is null");
    return publish(Kernel::create(program, name));
  });
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  return guarded(program, [&] {
    const std::vector<Ref<Kernel>> created = Kernel::createAll(unwrap<Program>(program));
    if (kernels != nullptr) {
      require(capacity >= created.size(), CL_INVALID_VALUE, "num_kernels is less than the number of kernels");
      std::ranges::transform(created, kernels, publish<Kernel>);
    }
    if (count != nullptr) *count = static_cast<cl_uint>(created.size());
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* error) {
  return guarded(kernel, error, [&] { return publish(unwrap<Kernel>(kernel).clone()); });
}

cl_int clRetainKernel(cl_kernel kernel) { return retain<Kernel>(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return release<Kernel>(kernel); }

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return guarded(handle, [&] {
    auto& kernel = unwrap<Kernel>(handle);
    kernel.withArguments(
        [&](Arguments& arguments) { setArgument(kernel.context(), arguments, index, size, value); });
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return setPointer(kernel, index, pointer);
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* pointer) {
  return setPointer(kernel, index, pointer);
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_mem_device_address_ext address) {
  return guarded(kernel, [&] {
    unwrap<Kernel>(kernel).withArguments([&](Arguments& arguments) {
      require(arguments.info(index).kind == ArgumentKind::GlobalPointer, CL_INVALID_ARG_INDEX,
              "the argument is not a global pointer");
      arguments.setPointer(index, std::bit_cast<const void*>(address));
    });
  });
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  return guarded(kernel, [&] { checkExecInfo(unwrap<Kernel>(kernel).context(), name, size, value); });
}
