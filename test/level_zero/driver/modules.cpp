// Modules and kernels, which the OpenCL library named by TEST_DRIVER_OPENCL builds and runs on its CPU.
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>

#include "driver.hpp"
#include "spirv.hpp"

namespace test_driver {
namespace {

void* consumerFunction(const char* name) {
  static void* const library = [] {
    const char* path = std::getenv("TEST_DRIVER_OPENCL");
    // Its calls of its own entry points must not end in the library under test.
    void* opened = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND) : nullptr;
    expect(opened != nullptr, "name an OpenCL library that loads in TEST_DRIVER_OPENCL");
    return opened;
  }();
  return dlsym(library, name);
}
#define CONSUMER(name) reinterpret_cast<decltype(&(name))>(consumerFunction(#name))

void succeed(cl_int code, const char* doing) {
  if (code != CL_SUCCESS)
    expect(false, std::string("give what OpenCL can ") + doing + ", not error " + std::to_string(code));
}

struct Consumer {
  Consumer() {
    cl_platform_id platform = nullptr;
    succeed(CONSUMER(clGetPlatformIDs)(1, &platform, nullptr), "run");
    succeed(CONSUMER(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "run");
    context = CONSUMER(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = CONSUMER(clCreateCommandQueueWithProperties)(context, device, nullptr, nullptr);
  }

  cl_device_id device = nullptr;
  cl_context context;
  cl_command_queue queue;
};

const Consumer& consumer() {
  static const Consumer one;
  return one;
}

/// A native binary is this, the build flags, a zero and the SPIR-V.
constexpr std::string_view nativeMagic = "native ";

struct Module {
  std::string native;
  Spirv spirv;
  cl_program program;
  std::atomic<int> kernels{0};
};

struct Kernel {
  Module& module;
  cl_kernel kernel;
  uint32_t localBytes;
  std::vector<std::optional<uint64_t>> arguments;
  std::array<size_t, 3> groupSize{};
  ze_kernel_indirect_access_flags_t indirectAccess = 0;
};

template <class Handle, class Object>
void publish(Object* object, Handle* out) {
  *out = reinterpret_cast<Handle>(object);
  ++control().liveObjects;
}

template <class Object>
ze_result_t destroy(Object* object) {
  delete object;
  --control().liveObjects;
  return ZE_RESULT_SUCCESS;
}

/// For `ocloc`, if TEST_DRIVER_MODULES names a directory.
void save(const std::string& spirv, const std::string& flags) {
  control().hashOfLastSpirv = std::hash<std::string>()(spirv);
  const char* directory = std::getenv("TEST_DRIVER_MODULES");
  if (directory == nullptr) return;
  const std::string stem = directory + ("/" + std::to_string(std::hash<std::string>()(spirv)));
  std::ofstream(stem + ".spv") << spirv;
  std::ofstream(stem + ".flags") << flags;
}

/// As a real compiler may.
[[gnu::noinline]] void useMuchStack() {
  std::array<volatile char, size_t{256} << 10> frame;
  for (size_t at = frame.size(); at != 0; at -= 1024) frame[at - 1] = 0;
}

/// Null if it fails, with the reason in the log.
Module* compile(const std::string& bytes, const std::string& flags, std::string& log) {
  useMuchStack();
  const Spirv spirv(bytes);
  cl_int code = CL_SUCCESS;
  cl_program program = CONSUMER(clCreateProgramWithIL)(consumer().context, bytes.data(), bytes.size(), &code);
  succeed(code, "read");
  const bool exact = flags.find("-ze-fp32-correctly-rounded-divide-sqrt") != std::string::npos;
  const char* options = exact ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
  if (CONSUMER(clBuildProgram)(program, 0, nullptr, options, nullptr, nullptr) == CL_SUCCESS)
    return new Module{std::string(nativeMagic) + flags + '\0' + bytes, spirv, program};
  std::vector<char> text(size_t{1} << 20);
  CONSUMER(clGetProgramBuildInfo)(program, consumer().device, CL_PROGRAM_BUILD_LOG, text.size(), text.data(),
                                  nullptr);
  CONSUMER(clReleaseProgram)(program);
  log = text.data();
  return nullptr;
}

ze_result_t createModule(ze_context_handle_t /*context*/, ze_device_handle_t /*device*/,
                         const ze_module_desc_t* description, ze_module_handle_t* out,
                         ze_module_build_log_handle_t* log) {
  expect(description->stype == ZE_STRUCTURE_TYPE_MODULE_DESC, "set stype");
  std::string bytes(reinterpret_cast<const char*>(description->pInputModule), description->inputSize);
  std::string flags = description->pBuildFlags != nullptr ? description->pBuildFlags : "";
  const bool isNative = description->format == ZE_MODULE_FORMAT_NATIVE;
  const bool fails = countDown(control().buildsUntilFailure);
  expect(log != nullptr, "ask for the log, to pass it on");
  auto* text = new std::string(fails                               ? injectedError
                               : control().buildsWarn && !isNative ? injectedWarning
                                                                   : "");
  publish(text, log);
  if (fails) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  if (isNative) {
    if (!bytes.starts_with(nativeMagic) || control().refusesNativeBinaries)
      return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    flags = bytes.substr(nativeMagic.size(), bytes.find('\0') - nativeMagic.size());
    bytes.erase(0, bytes.find('\0') + 1);
  }
  if (!isNative) ++control().spirvBuilds;
  save(bytes, flags);
  Module* module = compile(bytes, flags, *text);
  if (module == nullptr) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  publish(module, out);
  return ZE_RESULT_SUCCESS;
}

ze_result_t copyOut(std::string_view bytes, size_t* size, void* out) {
  expect(out == nullptr || *size >= bytes.size(), "make room for the whole answer");
  *size = bytes.size();
  if (out != nullptr) std::memcpy(out, bytes.data(), bytes.size());
  return ZE_RESULT_SUCCESS;
}

ze_result_t createKernel(ze_module_handle_t handle, const ze_kernel_desc_t* description,
                         ze_kernel_handle_t* out) {
  expect(description->stype == ZE_STRUCTURE_TYPE_KERNEL_DESC, "set stype");
  auto& module = *reinterpret_cast<Module*>(handle);
  cl_kernel kernel = CONSUMER(clCreateKernel)(module.program, description->pKernelName, nullptr);
  if (kernel == nullptr) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  cl_ulong localBytes = 0;
  CONSUMER(clGetKernelWorkGroupInfo)(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof localBytes,
                                     &localBytes, nullptr);
  ++module.kernels;
  publish(new Kernel{module, kernel, static_cast<uint32_t>(localBytes),
                     std::vector<std::optional<uint64_t>>(module.spirv.parameters.size())},
          out);
  return ZE_RESULT_SUCCESS;
}

ze_result_t setArgument(ze_kernel_handle_t handle, uint32_t index, size_t size, const void* value) {
  const Exclusive exclusive(handle);
  auto& kernel = *reinterpret_cast<Kernel*>(handle);
  expect(index < kernel.arguments.size(), "set only the arguments that a kernel has");
  const bool isLocal = kernel.module.spirv.parameters[index] == Spirv::Parameter::Local;
  expect(isLocal ? value == nullptr : size == sizeof(uint64_t), "give an argument its own type");
  uint64_t word = isLocal ? size : 0;
  if (value != nullptr) std::memcpy(&word, value, sizeof word);
  kernel.arguments[index] = word;
  return ZE_RESULT_SUCCESS;
}

void run(const Kernel& kernel, const std::array<size_t, 3>& range) {
  for (cl_uint index = 0; const std::optional<uint64_t>& argument : kernel.arguments) {
    const uint64_t word = argument.value_or(0);
    const Spirv::Parameter kind = kernel.module.spirv.parameters[index];
    succeed(kind == Spirv::Parameter::Address
                ? CONSUMER(clSetKernelArgSVMPointer)(kernel.kernel, index, std::bit_cast<void*>(word))
            : kind == Spirv::Parameter::Local
                ? CONSUMER(clSetKernelArg)(kernel.kernel, index, word, nullptr)
                : CONSUMER(clSetKernelArg)(kernel.kernel, index, sizeof word, &word),
            "pass");
    ++index;
  }
  succeed(CONSUMER(clEnqueueNDRangeKernel)(consumer().queue, kernel.kernel, 3, nullptr, range.data(),
                                           kernel.groupSize.data(), 0, nullptr, nullptr),
          "launch");
  succeed(CONSUMER(clFinish)(consumer().queue), "run");
}

}  // namespace

Work launchOf(ze_kernel_handle_t handle, const ze_group_count_t& groups) {
  const Exclusive exclusive(handle);
  const auto& kernel = *reinterpret_cast<Kernel*>(handle);
  const auto& [x, y, z] = kernel.groupSize;
  expect(x * y * z != 0 && x * y * z <= profile().maxGroupSize && z <= maxGroupDepth,
         "set a group size that the device has");
  expect(std::max({groups.groupCountX, groups.groupCountY, groups.groupCountZ}) <= profile().maxGroupCount,
         "keep to maxGroupCount");
  constexpr auto anywhere = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
  expect(!kernel.module.spirv.makesAddresses || (kernel.indirectAccess & anywhere) == anywhere,
         "declare that a kernel reaches memory indirectly");

  const std::array range{x * groups.groupCountX, y * groups.groupCountY, z * groups.groupCountZ};
  Work work{[kernel, range] { run(kernel, range); }, {handle}};
  uint64_t localBytes = kernel.localBytes;
  for (size_t index = 0; index < kernel.arguments.size(); ++index) {
    expect(kernel.arguments[index].has_value(), "set every argument");
    const uint64_t word = kernel.arguments[index].value_or(0);
    const Spirv::Parameter kind = kernel.module.spirv.parameters[index];
    if (kind == Spirv::Parameter::Local) localBytes += word;
    if (kind == Spirv::Parameter::Address && word != 0)
      work.uses.push_back(allocationOf(std::bit_cast<void*>(word), 0));
  }
  expect(localBytes <= localMemorySize, "keep to maxSharedLocalMemory");
  return work;
}

}  // namespace test_driver

using namespace test_driver;

TEST_DRIVER_TABLE(Module, module) {
  table.pfnCreate = createModule;
  table.pfnGetNativeBinary = [](ze_module_handle_t module, size_t* size, uint8_t* out) {
    return copyOut(reinterpret_cast<Module*>(module)->native, size, out);
  };
  table.pfnDestroy = [](ze_module_handle_t handle) {
    auto* module = reinterpret_cast<Module*>(handle);
    expect(module->kernels == 0, "destroy a module's kernels first");
    CONSUMER(clReleaseProgram)(module->program);
    return destroy(module);
  };
}

TEST_DRIVER_TABLE(ModuleBuildLog, module_build_log) {
  table.pfnGetString = [](ze_module_build_log_handle_t log, size_t* size, char* out) {
    return copyOut(*reinterpret_cast<std::string*>(log) + '\0', size, out);
  };
  table.pfnDestroy = [](ze_module_build_log_handle_t log) {
    return destroy(reinterpret_cast<std::string*>(log));
  };
}

TEST_DRIVER_TABLE(Kernel, kernel) {
  table.pfnCreate = createKernel;
  table.pfnSetArgumentValue = setArgument;
  table.pfnSetGroupSize = [](ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
    const Exclusive exclusive(kernel);
    reinterpret_cast<Kernel*>(kernel)->groupSize = {x, y, z};
    return ZE_RESULT_SUCCESS;
  };
  table.pfnSetIndirectAccess = [](ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
    reinterpret_cast<Kernel*>(kernel)->indirectAccess = flags;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnGetProperties = [](ze_kernel_handle_t handle, ze_kernel_properties_t* out) {
    expect(out->stype == ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES, "set stype");
    const auto& kernel = *reinterpret_cast<Kernel*>(handle);
    out->maxSubgroupSize = kernel.module.spirv.subGroupSize;
    out->maxNumSubgroups = profile().maxGroupSize / out->maxSubgroupSize;
    out->localMemSize = kernel.localBytes;
    return ZE_RESULT_SUCCESS;
  };
  table.pfnDestroy = [](ze_kernel_handle_t handle) {
    expect(!isInUse(handle), "not destroy a kernel that the device may be running");
    auto* kernel = reinterpret_cast<Kernel*>(handle);
    --kernel->module.kernels;
    CONSUMER(clReleaseKernel)(kernel->kernel);
    return destroy(kernel);
  };
}
