#include "runtime/program.hpp"

#include <algorithm>

#include "api/device.hpp"
#include "api/info.hpp"

using namespace poclstatic;

namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

/// Those that the application lists, or else all that it could.
std::vector<Ref<Device>> chosenDevices(cl_uint count, const cl_device_id* handles,
                                       const std::vector<Ref<Device>>& allowed) {
  require((count == 0) == (handles == nullptr), CL_INVALID_VALUE,
          "device_list does not agree with num_devices");
  if (count == 0) return allowed;
  std::vector<Ref<Device>> devices = distinctDevices({handles, count});
  for (const Ref<Device>& device : devices) {
    require(std::ranges::find(allowed, device) != allowed.end(), CL_INVALID_DEVICE,
            "an entry of device_list does not belong to the program or context");
  }
  return devices;
}

Program::Options textOf(const char* options) {
  return options != nullptr ? Program::Options(options) : std::nullopt;
}

/// Builds are synchronous, so the callback comes at the end of the call, however the build went.
struct Completion {
  Completion(Notify function, void* data) : notify(function), userData(data) {
    require(notify != nullptr || userData == nullptr, CL_INVALID_VALUE,
            "user_data is given without pfn_notify");
  }
  void report(Program& program, cl_program handle, bool succeeded, cl_int failure,
              Program::Devices devices) const {
    std::string log;
    for (const Ref<Device>& device : devices) {
      if (const Build build = program.buildFor(*device); build.status == CL_BUILD_ERROR) log = build.log;
    }
    if (notify != nullptr) notify(handle, userData);
    if (!succeeded) fail(failure, "the build log says:\n" + log);
  }
  Notify notify;
  void* userData;
};

std::vector<Header> readHeaders(const Context& context, cl_uint count, const cl_program* programs,
                                const char** names) {
  require((count == 0) == (programs == nullptr) && (count == 0) == (names == nullptr), CL_INVALID_VALUE,
          "input_headers and header_include_names do not agree with num_input_headers");
  std::vector<Header> headers;
  for (cl_uint index = 0; index < count; ++index) {
    const auto& header = unwrapIn<Program>(context, programs[index], "an entry of input_headers");
    require(names[index] != nullptr, CL_INVALID_VALUE, "an entry of header_include_names is null");
    require(header.origin() == Program::Origin::Source, CL_INVALID_OPERATION,
            "a header was not created from source");
    headers.push_back({names[index], header.text()});
  }
  return headers;
}

std::vector<std::string> kernelNames(const Program& program) {
  std::vector<std::string> names;
  const std::vector<Executable> executables = program.executables();
  for (const KernelInfo& kernel : executables.front().program->module()->kernels) {
    if (!kernel.hidden) names.push_back(kernel.name);
  }
  return names;
}

std::string joined(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : ";").append(name);
  return text;
}

std::string binaryOf(const Program& program, size_t deviceIndex) {
  const Build build = program.buildFor(*program.devices()[deviceIndex]);
  return build.module != nullptr ? saveBinary(*build.module) : std::string();
}

void describeBinarySizes(const Program& program, InfoReply reply) {
  auto* sizes = static_cast<size_t*>(reply.reserve(program.devices().size() * sizeof(size_t)));
  for (size_t index = 0; sizes != nullptr && index < program.devices().size(); ++index) {
    sizes[index] = binaryOf(program, index).size();
  }
}

void describeBinaries(const Program& program, InfoReply reply) {
  auto** targets =
      static_cast<unsigned char**>(reply.reserve(program.devices().size() * sizeof(unsigned char*)));
  for (size_t index = 0; targets != nullptr && index < program.devices().size(); ++index) {
    if (targets[index] != nullptr) std::ranges::copy(binaryOf(program, index), targets[index]);
  }
}

void describe(const Program& program, cl_program_info name, InfoReply reply) {
  const std::string& text = program.text();
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply.as<cl_uint>(program.referenceCount());
    case CL_PROGRAM_CONTEXT: return reply.handle(&program.context());
    case CL_PROGRAM_NUM_DEVICES: return reply.as<cl_uint>(static_cast<cl_uint>(program.devices().size()));
    case CL_PROGRAM_DEVICES: return reply.handles(program.devices());
    case CL_PROGRAM_SOURCE: return reply.text(program.origin() == Program::Origin::Source ? text : "");
    case CL_PROGRAM_IL:
      return reply.bytes(text.data(), program.origin() == Program::Origin::Spirv ? text.size() : 0);
    case CL_PROGRAM_BINARY_SIZES: return describeBinarySizes(program, reply);
    case CL_PROGRAM_BINARIES: return describeBinaries(program, reply);
    case CL_PROGRAM_NUM_KERNELS: return reply.as<size_t>(kernelNames(program).size());
    case CL_PROGRAM_KERNEL_NAMES: return reply.text(joined(kernelNames(program)));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      return reply.as<cl_bool>(
          program.executables().front().program->module()->data.constructors.empty() ? CL_FALSE : CL_TRUE);
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: program.executables(); return reply.as<cl_bool>(CL_FALSE);
    default: failUnknownQuery();
  }
}

void describe(const Build& build, cl_program_build_info name, InfoReply reply) {
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return reply.as<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply.text(build.options);
    case CL_PROGRAM_BUILD_LOG:
      return reply.text(build.executable ? build.log + build.executable->log() : build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return reply.as<cl_program_binary_type>(build.module != nullptr ? build.module->type
                                                                      : CL_PROGRAM_BINARY_TYPE_NONE);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return reply.as<size_t>(build.module != nullptr ? build.module->data.size : 0);
    default: failUnknownQuery();
  }
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* error) {
  return guarded(handle, error, [&] {
    auto& context = unwrap<Context>(handle);
    require(count != 0 && strings != nullptr, CL_INVALID_VALUE, "strings is empty");
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      require(strings[index] != nullptr, CL_INVALID_VALUE, "an entry of strings is null");
      std::string_view part = lengths != nullptr && lengths[index] != 0
                                  ? std::string_view(strings[index], lengths[index])
                                  : strings[index];
      // Many callers count the terminator in the length.
      while (part.ends_with('\0')) part.remove_suffix(1);
      source += part;
    }
    return publish(make<Program>(context, Program::Origin::Source, context.devices(), std::move(source)));
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void* il, size_t size, cl_int* error) {
  return guarded(handle, error, [&] {
    auto& context = unwrap<Context>(handle);
    require(il != nullptr && size != 0, CL_INVALID_VALUE, "il is empty");
    return publish(make<Program>(context, Program::Origin::Spirv, context.devices(),
                                 std::string(static_cast<const char*>(il), size)));
  });
}

cl_program clCreateProgramWithILKHR(cl_context context, const void* il, size_t size, cl_int* error) {
  return clCreateProgramWithIL(context, il, size, error);
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* deviceHandles,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* error) {
  return guarded(handle, error, [&] {
    auto& context = unwrap<Context>(handle);
    require(count != 0 && deviceHandles != nullptr, CL_INVALID_VALUE, "device_list is empty");
    std::vector<Ref<Device>> devices = chosenDevices(count, deviceHandles, context.devices());
    require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "lengths or binaries is null");
    std::vector<std::shared_ptr<const Module>> modules(devices.size());
    std::exception_ptr firstFailure;
    for (cl_uint index = 0; index < count; ++index) {
      cl_int status = CL_SUCCESS;
      try {
        require(lengths[index] != 0 && binaries[index] != nullptr, CL_INVALID_VALUE,
                "an entry of binaries is empty");
        const auto device =
            std::ranges::find(devices, &unwrap<Device>(deviceHandles[index]), &Ref<Device>::get);
        modules[static_cast<size_t>(device - devices.begin())] =
            loadBinary({reinterpret_cast<const char*>(binaries[index]), lengths[index]});
      } catch (const Error& failure) {
        status = failure.code();
        if (!firstFailure) firstFailure = std::current_exception();
      }
      if (statuses != nullptr) statuses[index] = status;
    }
    if (firstFailure) std::rethrow_exception(firstFailure);
    return publish(
        make<Program>(context, Program::Origin::Binary, std::move(devices), std::string(), modules));
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count, const cl_device_id* devices,
                                             const char* /*names*/, cl_int* error) {
  return guarded(handle, error, [&]() -> cl_program {
    const auto& context = unwrap<Context>(handle);
    require(count != 0 && devices != nullptr, CL_INVALID_VALUE, "device_list is empty");
    chosenDevices(count, devices, context.devices());
    fail(CL_INVALID_VALUE, "no device has built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) { return retain<Program>(program); }
cl_int clReleaseProgram(cl_program program) { return release<Program>(program); }

cl_int clSetProgramReleaseCallback(cl_program handle, Notify /*notify*/, void* /*userData*/) {
  return guarded(handle, [&] {
    unwrap<Program>(handle);
    fail(CL_INVALID_OPERATION, "no device runs destructors of program-scope variables");
  });
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  return guarded(handle, [&] {
    auto& program = unwrap<Program>(handle);
    require(program.origin() == Program::Origin::Spirv, CL_INVALID_PROGRAM,
            "program was not created from SPIR-V");
    require(compiler().isAvailable(), CL_COMPILER_NOT_AVAILABLE, "this build of poclstatic has no compiler");
    require(value != nullptr, CL_INVALID_VALUE, "spec_value is null");
    program.setSpecConstant(id, {static_cast<const char*>(value), size});
  });
}

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* deviceHandles,
                      const char* options, Notify notify, void* userData) {
  return guarded(handle, [&] {
    const Ref<Program> program = unwrap<Program>(handle);
    const auto devices = chosenDevices(deviceCount, deviceHandles, program->devices());
    const Completion completion(notify, userData);
    completion.report(*program, handle, program->build(devices, textOf(options)), CL_BUILD_PROGRAM_FAILURE,
                      devices);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* deviceHandles,
                        const char* options, cl_uint headerCount, const cl_program* headerPrograms,
                        const char** headerNames, Notify notify, void* userData) {
  return guarded(handle, [&] {
    const Ref<Program> program = unwrap<Program>(handle);
    const auto devices = chosenDevices(deviceCount, deviceHandles, program->devices());
    const auto headers = readHeaders(program->context(), headerCount, headerPrograms, headerNames);
    const Completion completion(notify, userData);
    completion.report(*program, handle, program->compile(devices, textOf(options), headers),
                      CL_COMPILE_PROGRAM_FAILURE, devices);
  });
}

cl_program clLinkProgram(cl_context contextHandle, cl_uint deviceCount, const cl_device_id* deviceHandles,
                         const char* options, cl_uint partCount, const cl_program* partHandles, Notify notify,
                         void* userData, cl_int* error) {
  // A link that fails still returns its program, for the sake of the log.
  cl_program handle = nullptr;
  const cl_int code = guarded(contextHandle, [&] {
    auto& context = unwrap<Context>(contextHandle);
    const auto devices = chosenDevices(deviceCount, deviceHandles, context.devices());
    require(partCount != 0 && partHandles != nullptr, CL_INVALID_VALUE, "input_programs is empty");
    std::vector<Program*> parts;
    for (cl_program part : std::span(partHandles, partCount)) {
      parts.push_back(&unwrapIn<Program>(context, part, "an entry of input_programs"));
    }
    const Completion completion(notify, userData);
    const auto program = make<Program>(context, Program::Origin::Link, devices);
    const bool linked = program->link(parts, textOf(options).value_or(""));
    handle = publish(program);
    completion.report(*program, handle, linked, CL_LINK_PROGRAM_FAILURE, devices);
  });
  if (error != nullptr) *error = code;
  return handle;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t capacity, void* value,
                        size_t* size) {
  return guarded(program, [&] { describe(unwrap<Program>(program), name, {capacity, value, size}); });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id deviceHandle, cl_program_build_info name,
                             size_t capacity, void* value, size_t* size) {
  return guarded(handle, [&] {
    const auto& program = unwrap<Program>(handle);
    const auto& device = unwrap<Device>(deviceHandle);
    require(program.serves(device), CL_INVALID_DEVICE, "device is not one of the program's");
    describe(program.buildFor(device), name, {capacity, value, size});
  });
}
