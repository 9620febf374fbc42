#include "targets/level_zero/binary.hpp"

#include "compiler/cache.hpp"
#include "compiler/isolation.hpp"
#include "compiler/native_code.hpp"
#include "compiler/serialise.hpp"

namespace poclstatic::level_zero {

void fields(auto& archive, Any<Parameter> auto& parameter) { archive(parameter.kind, parameter.offset); }

void fields(auto& archive, Any<Code> auto& code) {
  archive(code.bytes, code.parameters, code.constants, code.usesScratch, code.usesSubGroups,
          code.dividesExactly);
}

std::string packCode(const Code& code) { return serialise(code); }

namespace {

using ModuleOwner = std::shared_ptr<std::remove_pointer_t<ze_module_handle_t>>;

/// The answer to a query that takes a size and then bytes. Empty if it fails.
template <class Byte, class Handle>
std::string bytesOf(Function<ze_result_t(Handle, size_t*, Byte*)> query, Handle handle) {
  size_t size = 0;
  if (query(handle, &size, nullptr) != ZE_RESULT_SUCCESS) return {};
  std::string bytes(size, '\0');
  return query(handle, &size, reinterpret_cast<Byte*>(bytes.data())) == ZE_RESULT_SUCCESS ? bytes : "";
}

std::string flagsFor(const Code& code) {
  // Addresses are computed freely, which the offsets of 32 bits that the driver would assume cannot follow.
  std::string flags = "-ze-opt-greater-than-4GB-buffer-required";
  if (code.dividesExactly) flags += " -ze-fp32-correctly-rounded-divide-sqrt";
  return flags;
}

ModuleOwner createModule(const Hardware& hardware, ze_module_format_t format, const std::string& bytes,
                         const std::string& flags, std::string& log) {
  const Loader& api = hardware.driver->api;
  auto description = blank<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  description.format = format;
  description.inputSize = bytes.size();
  description.pInputModule = reinterpret_cast<const uint8_t*>(bytes.data());
  description.pBuildFlags = flags.c_str();
  ze_module_handle_t module = nullptr;
  ze_module_build_log_handle_t logHandle = nullptr;
  ze_context_handle_t context = hardware.driver->context();
  ze_result_t result = ZE_RESULT_SUCCESS;
  // The driver's compiler needs a large stack too.
  runIsolated(
      [&] { result = api.zeModuleCreate(context, hardware.device, &description, &module, &logHandle); });
  if (logHandle != nullptr) {
    log = bytesOf(api.zeModuleBuildLogGetString, logHandle);
    log.resize(log.find_last_not_of(std::string_view("\n\0", 2)) + 1);
    api.zeModuleBuildLogDestroy(logHandle);
  }
  check(result, "building it");
  return {module, api.zeModuleDestroy};
}

/// Null if there is no entry, or the driver no longer takes it.
ModuleOwner loadCached(const Hardware& hardware, const std::string& key, Binary& binary) {
  const std::optional<std::string> cached = cache::load(key);
  if (!cached) return nullptr;
  try {
    Reader{*cached}(binary.code, binary.log);
    std::string unused;
    return createModule(hardware, ZE_MODULE_FORMAT_NATIVE, binary.code.bytes, "", unused);
  } catch (const Error&) {
    binary = {};
    return nullptr;
  }
}

ModuleOwner obtainModule(const Hardware& hardware, const Module& program, const KernelInfo& kernel,
                         Binary& binary) {
  const Dialect dialect = hardware.dialect();
  const std::string key =
      serialise("level_zero", program.digest, kernel.name, hardware.driver->version,
                std::to_array(hardware.modules.nativeKernelSupported.id), hardware.general.deviceId,
                dialect.doubles, dialect.nonUniformGroups, dialect.usualSubGroupSize);
  if (ModuleOwner cached = program.hints.contains("dump") ? nullptr : loadCached(hardware, key, binary))
    return cached;

  Code& code = binary.code;
  if (const std::string* stored = findNativeCode(program, storedTarget, kernel);
      stored && dialect == storedDialect) {
    Reader{*stored}(code);
  } else {
    code = generateSpirv(program, kernel, dialect);
  }
  constexpr size_t maxParameters = 255;
  require(
      code.parameters.size() <= std::min(maxParameters, hardware.modules.maxArgumentsSize / sizeof(uint64_t)),
      CL_BUILD_PROGRAM_FAILURE, "its arguments are too large for the device");
  ModuleOwner module =
      createModule(hardware, ZE_MODULE_FORMAT_IL_SPIRV, code.bytes, flagsFor(code), binary.log);
  if (cache::isEnabled()) {
    code.bytes = bytesOf(hardware.driver->api.zeModuleGetNativeBinary, module.get());
    if (!code.bytes.empty()) cache::store(key, serialise(code, binary.log));
  }
  return module;
}

}  // namespace

Binary build(const Hardware& hardware, const Module& module, const KernelInfo& kernel) {
  const Loader& api = hardware.driver->api;
  Binary binary;
  try {
    const ModuleOwner owner = obtainModule(hardware, module, kernel, binary);
    binary.code.bytes = std::string();
    auto description = blank<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
    description.pKernelName = entryName;
    ze_kernel_handle_t handle = nullptr;
    check(api.zeKernelCreate(owner.get(), &description, &handle), "loading it");
    binary.handle.reset(handle,
                        [&api, owner](ze_kernel_handle_t finished) { api.zeKernelDestroy(finished); });
    // Images, and addresses that are kept in memory, may lead to any allocation.
    check(api.zeKernelSetIndirectAccess(
              handle, ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE),
          "loading it");
  } catch (const Error& error) {
    fail(CL_BUILD_PROGRAM_FAILURE,
         "error: kernel '" + kernel.name + "': " + error.what() + "\n" + binary.log);
  }
  if (!binary.log.empty()) binary.log = "kernel '" + kernel.name + "': " + binary.log + "\n";
  return binary;
}

}  // namespace poclstatic::level_zero
