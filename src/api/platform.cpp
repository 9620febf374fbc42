#include "runtime/platform.hpp"

#include <poclstatic.h>

#include <algorithm>
#include <string_view>

#include "api/info.hpp"
#include "runtime/settings.hpp"

using namespace poclstatic;

namespace {

/// A null handle selects the only platform.
Platform& platformOrDefault(cl_platform_id handle) {
  return handle != nullptr ? unwrap<Platform>(handle) : Platform::instance();
}

std::vector<cl_name_version> extensionsOf(const Device& device) {
  const std::string& bytes = *device.properties().find(CL_DEVICE_EXTENSIONS_WITH_VERSION);
  std::vector<cl_name_version> extensions(bytes.size() / sizeof(cl_name_version));
  std::memcpy(extensions.data(), bytes.data(), bytes.size());
  return extensions;
}

/// Those that every device has.
std::vector<cl_name_version> extensionsOf(const Platform& platform) {
  std::vector<cl_name_version> common = extensionsOf(*platform.devices().front());
  for (const Ref<Device>& device : platform.devices()) {
    const std::vector<cl_name_version> own = extensionsOf(*device);
    std::erase_if(common, [&](const cl_name_version& extension) {
      return std::ranges::none_of(
          own, [&](const auto& other) { return std::string_view(other.name) == extension.name; });
    });
  }
  return common;
}

std::string extensionNames(const Platform& platform) {
  std::string names;
  for (const cl_name_version& extension : extensionsOf(platform))
    names.append(names.empty() ? "" : " ").append(extension.name);
  return names;
}

void describe(const Platform& platform, cl_platform_info name, InfoReply reply) {
  switch (name) {
    case CL_PLATFORM_PROFILE: return reply.text(profileName());
    case CL_PLATFORM_VERSION: return reply.text("OpenCL 3.1 " POCLSTATIC_VERSION);
    case CL_PLATFORM_NUMERIC_VERSION: return reply.as<cl_version>(CL_MAKE_VERSION(3, 1, 0));
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return reply.text("poclstatic");
    case CL_PLATFORM_EXTENSIONS: return reply.text(extensionNames(platform));
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return reply.list<cl_name_version>(extensionsOf(platform));
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return reply.as<cl_ulong>(1);
    default: failUnknownQuery();
  }
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return guarded(nullptr, [&] {
    require(platforms != nullptr ? capacity != 0 : count != nullptr, CL_INVALID_VALUE,
            "there is no room for the platforms or their number");
    const Platform& platform = Platform::instance();
    if (platforms != nullptr) *platforms = handleOf(&platform);
    if (count != nullptr) *count = 1;
  });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                         size_t* size) {
  return guarded(platform, [&] { describe(platformOrDefault(platform), name, {capacity, value, size}); });
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guarded(platform, [&] { unwrap<Platform>(platform); });
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int poclstatic_set(const char* name, const char* value) {
  return guarded(nullptr, [&] {
    require(name != nullptr, CL_INVALID_VALUE, "name is null");
    overrideSetting(name, value != nullptr ? std::optional<std::string>(value) : std::nullopt);
  });
}
