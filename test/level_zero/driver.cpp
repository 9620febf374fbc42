// What only the test driver can show or inject. `run` starts each hidden case in a process of its own.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ze_api.h>

#include <array>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <chrono>
#include <mutex>
#include <thread>

#include "cuda/gpu.hpp"
#include "level_zero/driver/control.hpp"

using namespace test;
using Catch::Matchers::ContainsSubstring;

namespace {

template <class Function>
Function* lookUp(const char* library, const char* name) {
  void* loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  REQUIRE(loaded != nullptr);
  return reinterpret_cast<Function*>(dlsym(loaded, name));
}
#define LOADER(name) lookUp<decltype(name)>("libze_loader.so.1", #name)

/// A context that keeps its messages, on a GPU that has made all that it keeps for good.
struct Watched : Gpu {
  Watched() {
    const auto listen = [](const char* message, const void*, size_t, void* self) {
      const std::scoped_lock lock(static_cast<Watched*>(self)->mutex);
      static_cast<Watched*>(self)->heard += message;
    };
    context = create(clCreateContext, nullptr, 1, &device, +listen, this);
    queue = create(clCreateCommandQueueWithProperties, context, device, nullptr);
    run(kernel(incrementSource), {{1}}, zeros<int>(1));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    objectsBefore = driver.liveObjects;
  }

  /// The last references may be on other threads, and messages come on one.
  template <class Condition>
  static bool eventually(Condition holds) {
    for (int nap = 0; nap < 10'000 && !holds(); ++nap)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return holds();
  }
  bool leaksNothing() const {
    return eventually([&] { return driver.liveObjects <= objectsBefore; });
  }
  bool hears(const std::string& text) {
    return eventually([&] {
      const std::scoped_lock lock(mutex);
      return heard.find(text) != std::string::npos;
    });
  }

  cl_int outcomeOf(cl_event event) const {
    check(clFinish(queue));
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  test_driver::Control& driver =
      *lookUp<decltype(testDriverControl)>(std::getenv("ZE_ENABLE_ALT_DRIVERS"), "testDriverControl")();
  int objectsBefore = 0;
  std::mutex mutex;
  std::string heard;
};

/// A source that the cache has not seen.
std::string fresh(const std::string& source) {
  return source + "kernel void unseen(global long* v) { *v = " +
         std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) + "; }";
}

}  // namespace

TEST_CASE_METHOD(Watched, "the validation layer is listening", "[driver]") {
  uint32_t one = 1;
  ze_driver_handle_t zeDriver = nullptr;
  ze_device_handle_t zeDevice = nullptr;
  ze_context_handle_t zeContext = nullptr;
  ze_command_list_handle_t list = nullptr;
  const ze_context_desc_t description{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0};
  const ze_command_queue_desc_t engine{
      ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, 1, 0, 0, ZE_COMMAND_QUEUE_MODE_DEFAULT,
      ZE_COMMAND_QUEUE_PRIORITY_NORMAL};
  REQUIRE(LOADER(zeDriverGet)(&one, &zeDriver) == ZE_RESULT_SUCCESS);
  REQUIRE(LOADER(zeDeviceGet)(zeDriver, &one, &zeDevice) == ZE_RESULT_SUCCESS);
  REQUIRE(LOADER(zeContextCreate)(zeDriver, &description, &zeContext) == ZE_RESULT_SUCCESS);
  REQUIRE(LOADER(zeCommandListCreateImmediate)(zeContext, zeDevice, &engine, &list) == ZE_RESULT_SUCCESS);
  CHECK(LOADER(zeCommandListReset)(list) == ZE_RESULT_SUCCESS);
  CHECK(LOADER(zeCommandListDestroy)(list) == ZE_RESULT_SUCCESS);
  // The driver would notice neither of these.
  CHECK(LOADER(zeCommandListReset)(list) == ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  const ze_context_desc_t wrongFlags{ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0x100};
  CHECK(LOADER(zeContextCreate)(zeDriver, &wrongFlags, &zeContext) == ZE_RESULT_ERROR_INVALID_ENUMERATION);
}

TEST_CASE_METHOD(Watched, "limits and features are the driver's", "[driver]") {
  const bool isOld = std::getenv("TEST_DRIVER_DEVICE") != nullptr;
  const auto extensions = info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  CHECK(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME) == "Level Zero test device");
  CHECK(info<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE) == (isOld ? 256 : 1024));
  CHECK(info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) == 512 << 20);
  CHECK(infoList<size_t>(clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL) ==
        std::vector<size_t>{8, 16, 32});
  CHECK((info<cl_device_fp_config>(clGetDeviceInfo, device, CL_DEVICE_DOUBLE_FP_CONFIG) == 0) == isOld);
  for (const char* optional : {"cl_khr_fp64", "cl_khr_subgroup_ballot"})
    CHECK((extensions.find(optional) == std::string::npos) == isOld);
}

TEST_CASE_METHOD(Watched, "a native binary comes from the cache", "[driver]") {
  const std::string source = fresh(incrementSource);
  const auto spirvBuildsFor = [&] {
    const int before = driver.spirvBuilds;
    const auto values = buffer(counting(3));
    run(kernel(build(source), "increment"), {{3}}, values);
    CHECK(read(values) == counting(3, 1));
    return driver.spirvBuilds - before;
  };
  CHECK(spirvBuildsFor() == 2);
  CHECK(spirvBuildsFor() == 0);
}

TEST_CASE_METHOD(Watched, "the driver's warnings reach the log, also from the cache", "[driver]") {
  const std::string source = fresh("");
  for (const bool warns : {true, false}) {
    driver.buildsWarn = warns;
    CHECK_THAT(buildLog(build(source)),
               ContainsSubstring(std::string("kernel 'unseen': ") + test_driver::injectedWarning));
  }
}

TEST_CASE_METHOD(Watched, "building, and compiling and then linking, give the same module", "[driver]") {
  const std::string types = "typedef struct { long image; } Holder; int width(Holder* holder);";
  const std::string helper =
      "int width(Holder* holder) { return get_image_width(__builtin_astype(holder->image, read_only "
      "image2d_t)); }";
  const std::string user = R"(
    kernel void k(read_only image2d_t image, global int* out) {
      Holder holder = {__builtin_astype(image, long)};
      *out = width(&holder);
    })";
  const auto compile = [&](const std::string& source) {
    Program object = program(types + source);
    check(clCompileProgram(object, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr, nullptr));
    return object;
  };
  build(types + helper + user, "-cl-std=CL3.0");
  const size_t built = driver.hashOfLastSpirv.exchange(0);
  const std::array objects{compile(user), compile(helper)};
  const std::array<cl_program, 2> parts{objects[0], objects[1]};
  const Program linked = create(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
  CHECK(driver.hashOfLastSpirv == built);

  const cl_image_format format{CL_R, CL_FLOAT};
  const Memory image = create(clCreateImage2D, context, 0, &format, 37, 2, 0, nullptr);
  const auto out = zeros<int>(1);
  run(kernel(linked, "k"), {{1}}, image, out);
  CHECK(read(out)[0] == 37);
}

TEST_CASE_METHOD(Watched, "what is released while the device uses it is freed afterwards", "[driver]") {
  const int eventsBefore = driver.events;
  for (int turn = 0; turn < 20; ++turn) {
    const Kernel add = kernel(
        "global int total = 3; constant int steps[] = {1, 2};"
        "kernel void add(global int* v) { *v = total += steps[*v]; }",
        "-cl-std=CL3.0");
    const auto value = zeros<int>(1);
    setArguments(add, value);
    enqueue(add, {{1}});
    if (turn % 2 == 1) check(clFinish(queue));
  }
  CHECK(leaksNothing());
  CHECK(driver.events - eventsBefore < 10);
}

TEST_CASE_METHOD(Watched, "a forked child leaves its parent's objects alone", "[driver]") {
  const auto values = buffer(counting(3));
  const Kernel increment = kernel(incrementSource);
  run(increment, {{3}}, values);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const pid_t child = fork();
  if (child == 0) {
    const int before = driver.liveObjects;
    const bool isRefused = clEnqueueTask(queue, increment, 0, nullptr, nullptr) == CL_DEVICE_NOT_AVAILABLE;
    clReleaseKernel(increment);
    clReleaseMemObject(values);
    _exit(isRefused && driver.liveObjects == before ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(read(values) == counting(3, 1));
}

TEST_CASE_METHOD(Watched, "exhausted memory fails the command or the build, and no later one", "[driver]") {
  {
    const Kernel increment = kernel(incrementSource);
    const auto values = buffer(counting(3));
    setArguments(increment, values);
    driver.lacksDeviceMemory = driver.lacksHostMemory = true;
    CHECK(outcomeOf(enqueue(increment, {{3}})) == CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CHECK(hears("the device is out of memory"));
    const Program variables = program("global int count = 1; kernel void k() { ++count; }");
    CHECK(clBuildProgram(variables, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr) != CL_SUCCESS);
    CHECK_THAT(buildLog(variables), ContainsSubstring("the device is out of memory"));
    CHECK(clSVMAlloc(context, 0, 64, 0) == nullptr);
    CHECK(hears("the host is out of memory"));
    driver.lacksDeviceMemory = driver.lacksHostMemory = false;
    run(increment, {{3}}, values);
    CHECK(read(values) == counting(3, 1));
  }
  CHECK(leaksNothing());
}

// The check of lifetimes does not know the log of a build that fails, so these two run without it.
TEST_CASE_METHOD(Watched, "a module that the driver cannot build fails the build, with its log",
                 "[.failing-builds]") {
  driver.buildsUntilFailure = 2;
  CHECK_THAT(buildError(fresh(incrementSource)),
             ContainsSubstring("kernel 'unseen'") && ContainsSubstring(test_driver::injectedError));
  CHECK(leaksNothing());
}

TEST_CASE_METHOD(Watched, "a cached binary that the driver refuses is built again", "[.failing-builds]") {
  const int before = driver.spirvBuilds;
  driver.refusesNativeBinaries = true;
  CHECK(buildLog(build(incrementSource)).empty());
  driver.refusesNativeBinaries = false;
  CHECK(driver.spirvBuilds == before + 1);
  CHECK(leaksNothing());
}

TEST_CASE_METHOD(Watched, "a lost device fails its commands, and the CPU keeps working", "[.lost]") {
  {
    const Kernel increment = kernel(incrementSource);
    const auto values = zeros<int>(1);
    setArguments(increment, values);
    driver.launchesUntilLoss = 1;
    for (int turn = 0; turn < 2; ++turn) CHECK(outcomeOf(enqueue(increment, {{1}})) == CL_OUT_OF_RESOURCES);
    CHECK(hears("the device is lost"));
  }
  CHECK(leaksNothing());
  const Fixture cpu(CL_DEVICE_TYPE_CPU);
  const auto values = cpu.zeros<int>(1);
  cpu.run(cpu.kernel(incrementSource), {{1}}, values);
  CHECK(cpu.read(values)[0] == 1);
}

TEST_CASE("only the CPU is listed", "[.absent]") {
  cl_uint count = 0;
  check(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  CHECK(count == 1);
}
