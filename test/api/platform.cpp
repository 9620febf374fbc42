#include <poclstatic.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>

#include "api/common.hpp"

using namespace test;

TEST_CASE_METHOD(ApiFixture, "the platform names itself and its version") {
  CHECK(info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == "poclstatic");
  CHECK(info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_VERSION).starts_with("OpenCL 3.1 "));
  CHECK(info<cl_version>(clGetPlatformInfo, platform, CL_PLATFORM_NUMERIC_VERSION) ==
        CL_MAKE_VERSION(3, 1, 0));
  CHECK(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_VERSION).find("pocl") == std::string::npos);
  CHECK(info<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM) == platform);
  CHECK(clUnloadPlatformCompiler(platform) == CL_SUCCESS);
  CHECK(clUnloadCompiler() == CL_SUCCESS);
}

TEST_CASE_METHOD(ApiFixture, "queries follow the size protocol") {
  std::array<char, 4> small{};
  size_t size = 0;
  CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, nullptr, &size) == CL_SUCCESS);
  CHECK(size == sizeof "poclstatic");
  CHECK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, small.size(), small.data(), nullptr) ==
        CL_INVALID_VALUE);
  CHECK(clGetPlatformInfo(platform, 1, 0, nullptr, &size) == CL_INVALID_VALUE);
  CHECK(clGetDeviceInfo(device, 1, 0, nullptr, &size) == CL_INVALID_VALUE);
  CHECK(clGetPlatformIDs(0, &platform, nullptr) == CL_INVALID_VALUE);
  CHECK(clGetPlatformIDs(0, nullptr, nullptr) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(ApiFixture, "the device answers every core query") {
  constexpr cl_device_info unassigned = 0x105F;
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; ++name) {
    if (name == unassigned) continue;
    size_t size = 0;
    CAPTURE(name);
    CHECK(clGetDeviceInfo(device, name, 0, nullptr, &size) == CL_SUCCESS);
  }
}

TEST_CASE_METHOD(ApiFixture, "both lists of extensions agree, and hold what 3.1 requires") {
  std::istringstream text(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  std::vector<std::string> names;
  for (const auto& entry :
       infoList<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    text >> names.emplace_back();
    CHECK(names.back() == entry.name);
  }
  for (const std::string required : {"device_uuid", "extended_bit_ops", "integer_dot_product",
                                     "spirv_queries", "suggested_local_work_size", "subgroup_extended_types",
                                     "subgroup_rotate", "subgroup_shuffle", "subgroup_shuffle_relative"}) {
    CHECK(std::ranges::count(names, "cl_khr_" + required) == 1);
  }
}

TEST_CASE_METHOD(ApiFixture, "extension functions are found by name") {
  CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clMemFreeINTEL") != nullptr);
  CHECK(clGetExtensionFunctionAddress("clCommandFillImageKHR") != nullptr);
  CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clNothing") == nullptr);
  CHECK(clGetExtensionFunctionAddressForPlatform(platform, nullptr) == nullptr);
  CHECK(clGetExtensionFunctionAddressForPlatform(nullptr, "clMemFreeINTEL") == nullptr);
}

TEST_CASE_METHOD(ApiFixture, "devices are selected by type") {
  cl_uint count = 9;
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count) == CL_SUCCESS);
  CHECK(count == 1);
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND);
  CHECK(count == 0);
  CHECK(clGetDeviceIDs(platform, 0, 0, nullptr, &count) == CL_INVALID_DEVICE_TYPE);
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, &device, nullptr) == CL_INVALID_VALUE);
  CHECK(creationCode(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr) == CL_SUCCESS);
  CHECK(creationCode(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CUSTOM, nullptr, nullptr) ==
        CL_DEVICE_NOT_FOUND);
}

TEST_CASE_METHOD(ApiFixture, "the timers share a clock that advances") {
  cl_ulong first = 0;
  cl_ulong onDevice = 0;
  cl_ulong second = 0;
  check(clGetHostTimer(device, &first));
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  check(clGetDeviceAndHostTimer(device, &onDevice, &second));
  CHECK(second - first >= 1'000'000);
  CHECK(onDevice == second);
  CHECK(clGetHostTimer(device, nullptr) == CL_INVALID_VALUE);
  CHECK(clGetDeviceAndHostTimer(device, nullptr, &second) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(ApiFixture, "a context validates and keeps its properties and devices") {
  const auto self = reinterpret_cast<cl_context_properties>(platform);
  const auto codeFor = [&](const std::vector<cl_context_properties>& list) {
    return creationCode(clCreateContext, list.data(), 1, &device, nullptr, nullptr);
  };
  CHECK(codeFor({CL_CONTEXT_PLATFORM, self, CL_CONTEXT_PLATFORM, self, 0}) == CL_INVALID_PROPERTY);
  CHECK(codeFor({CL_CONTEXT_PLATFORM, 8, 0}) == CL_INVALID_PLATFORM);
  CHECK(codeFor({1, 1, 0}) == CL_INVALID_PROPERTY);
  CHECK(creationCode(clCreateContext, nullptr, 0, &device, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(creationCode(clCreateContext, nullptr, 1, &device, nullptr, static_cast<void*>(&device)) ==
        CL_INVALID_VALUE);

  const std::vector<cl_context_properties> properties{CL_CONTEXT_PLATFORM, self, 0};
  const std::array twice{device, device};
  const Context made = create(clCreateContext, properties.data(), 2, twice.data(), nullptr, nullptr);
  CHECK(infoList<cl_context_properties>(clGetContextInfo, made, CL_CONTEXT_PROPERTIES) == properties);
  CHECK(infoList<cl_device_id>(clGetContextInfo, made, CL_CONTEXT_DEVICES) == std::vector{device});
}

TEST_CASE_METHOD(ApiFixture, "the context's callback is told the call and the argument") {
  std::string heard;
  const auto listen = [](const char* message, const void*, size_t, void* text) {
    *static_cast<std::string*>(text) = message;
  };
  const Context made = create(clCreateContext, nullptr, 1, &device, +listen, &heard);
  CHECK(creationCode(clCreateBuffer, made, CL_MEM_USE_HOST_PTR, 4, nullptr) == CL_INVALID_HOST_PTR);
  CHECK(heard == "clCreateBuffer: host_ptr does not agree with flags");
}

TEST_CASE_METHOD(ApiFixture, "destructor callbacks run newest first, once nothing uses the context") {
  static std::string order;
  order.clear();
  check(clSetContextDestructorCallback(context, [](cl_context, void*) { order += "first "; }, nullptr));
  check(clSetContextDestructorCallback(context, [](cl_context, void*) { order += "second "; }, nullptr));
  CHECK(clSetContextDestructorCallback(context, nullptr, nullptr) == CL_INVALID_VALUE);
  context.reset();
  CHECK(order.empty());
  queue.reset();
  CHECK(order == "second first ");
}

TEST_CASE_METHOD(ApiFixture, "a context lasts until its callback has heard of a failed command", "[cpu]") {
  struct Stages {
    std::atomic<bool> released = false;
    std::atomic<bool> destroyed = false;
    std::atomic<int> heardInTime = 0;
    std::atomic<int> heard = 0;
  } stages;
  const auto listen = [](const char*, const void*, size_t, void* data) {
    auto& now = *static_cast<Stages*>(data);
    eventually([&] { return now.released.load(); });
    now.heardInTime += now.destroyed ? 0 : 1;
    ++now.heard;
  };
  context = create(clCreateContext, nullptr, 1, &device, +listen, &stages);
  check(clSetContextDestructorCallback(
      context, [](cl_context, void* data) { static_cast<Stages*>(data)->destroyed = true; }, &stages));
  queue = queueWith(0);
  check(clEnqueueNativeKernel(
      queue, [](void*) { throw std::runtime_error("no luck"); }, nullptr, 0, 0, nullptr, nullptr, 0, nullptr,
      nullptr));
  check(clFinish(queue));
  // Lets the worker drop the command, so that the last reference is the application's.
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  queue.reset();
  context.reset();
  stages.released = true;
  REQUIRE(eventually([&] { return stages.heard == 1 && stages.destroyed; }));
  CHECK(stages.heardInTime == 1);
}

TEST_CASE_METHOD(ApiFixture, "there is no sharing with graphics APIs") {
  CHECK(creationCode(clCreateFromGLBuffer, context, 0, 1) == CL_INVALID_CONTEXT);
  CHECK(clEnqueueAcquireGLObjects(queue, 0, nullptr, 0, nullptr, nullptr) == CL_INVALID_CONTEXT);
  CHECK(clGetGLObjectInfo(plainBuffer(4), nullptr, nullptr) == CL_INVALID_GL_OBJECT);
}

TEST_CASE("settings are validated") {
  CHECK(poclstatic_set("POCLSTATIC_NOTHING", "1") == CL_INVALID_VALUE);
  CHECK(poclstatic_set("POCLSTATIC_THREADS", "-1") == CL_INVALID_VALUE);
  CHECK(poclstatic_set(nullptr, "1") == CL_INVALID_VALUE);
  CHECK(poclstatic_set("POCLSTATIC_LOG", nullptr) == CL_SUCCESS);
}
