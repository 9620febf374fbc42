#include "support/client.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace test {
namespace {

/// Never destroyed, as kernels are made after main too.
std::function<void(cl_kernel)>& kernelWatcher() {
  static auto* const watcher = new std::function<void(cl_kernel)>;
  return *watcher;
}

Kernel watched(Kernel kernel) {
  if (kernelWatcher()) kernelWatcher()(kernel);
  return kernel;
}

}  // namespace

void check(cl_int code, const char* what) {
  if (code != CL_SUCCESS)
    throw std::runtime_error(std::string(what) + " failed with " + std::to_string(code));
}

void release(cl_device_id handle) { clReleaseDevice(handle); }
void release(cl_context handle) { clReleaseContext(handle); }
void release(cl_command_queue handle) { clReleaseCommandQueue(handle); }
void release(cl_mem handle) { clReleaseMemObject(handle); }
void release(cl_sampler handle) { clReleaseSampler(handle); }
void release(cl_program handle) { clReleaseProgram(handle); }
void release(cl_kernel handle) { clReleaseKernel(handle); }
void release(cl_event handle) { clReleaseEvent(handle); }

std::string binaryOf(cl_program program) {
  const auto sizes = infoList<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::string bytes(sizes.at(0), '\0');
  std::vector<char*> targets(sizes.size());
  targets[0] = bytes.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, targets.size() * sizeof(char*),
                         static_cast<void*>(targets.data()), nullptr));
  return bytes;
}

void watchKernels(std::function<void(cl_kernel)> watcher) { kernelWatcher() = std::move(watcher); }

cl_device_type chosenDeviceType() {
  const char* kind = std::getenv("TEST_DEVICE");
  return kind != nullptr && std::string(kind) == "gpu" ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL;
}

std::string compileOffline(const std::string& source, const std::string& options) {
  const char* compiler = std::getenv("TEST_OFFLINE_COMPILER");
  if (compiler == nullptr) throw std::runtime_error("TEST_OFFLINE_COMPILER does not name poclstatic-cc");
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  if (!file || std::fputs(source.c_str(), file.get()) < 0 || std::fflush(file.get()) != 0)
    throw std::runtime_error("cannot write a temporary file");
  const std::string command =
      std::string(compiler) + " " + options + " /dev/fd/" + std::to_string(fileno(file.get())) + " -o -";
  FILE* output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::string binary;
  for (int byte = 0; output != nullptr && (byte = std::getc(output)) != EOF;)
    binary += static_cast<char>(byte);
  if (output == nullptr || pclose(output) != 0) throw std::runtime_error(command + " failed");
  return binary;
}

Fixture::Fixture(cl_device_type type) {
  check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
  check(clGetDeviceIDs(platform, type, 1, &device, nullptr), "clGetDeviceIDs");
  context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  queue = create(clCreateCommandQueueWithProperties, context, device, nullptr);
}

Program Fixture::program(const std::string& source) const {
  const char* text = source.c_str();
  const size_t length = source.size();
  return create(clCreateProgramWithSource, context, 1, &text, &length);
}

Program Fixture::fromBinary(const std::string& binary) const {
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t length = binary.size();
  const unsigned char** list = &bytes;
  return create(clCreateProgramWithBinary, context, 1, &device, &length, list, nullptr);
}

Program Fixture::build(const std::string& source, const std::string& options) const {
  const bool compiles = info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
  Program result = compiles ? program(source) : fromBinary(compileOffline(source, options));
  const cl_int code = clBuildProgram(result, 0, nullptr, options.c_str(), nullptr, nullptr);
  if (code != CL_SUCCESS) {
    throw std::runtime_error("the build failed with " + std::to_string(code) + ":\n" + buildLog(result));
  }
  return result;
}

std::string Fixture::buildError(const std::string& source, const std::string& options) const {
  const Program result = program(source);
  if (clBuildProgram(result, 0, nullptr, options.c_str(), nullptr, nullptr) != CL_BUILD_PROGRAM_FAILURE) {
    throw std::runtime_error("the build did not end in CL_BUILD_PROGRAM_FAILURE:\n" + buildLog(result));
  }
  return buildLog(result);
}

std::string Fixture::buildLog(cl_program program) const {
  return info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

Kernel Fixture::kernel(const std::string& source, const std::string& options) const {
  Kernel result;
  check(clCreateKernelsInProgram(build(source, options), 1, result.out(), nullptr),
        "clCreateKernelsInProgram");
  return watched(std::move(result));
}

Kernel Fixture::kernel(cl_program program, const std::string& name) {
  return watched(create(clCreateKernel, program, name.c_str()));
}

Event Fixture::enqueue(cl_kernel kernel, const Range& range) const {
  const auto orNull = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  Event done;
  check(clEnqueueNDRangeKernel(queue, kernel, static_cast<cl_uint>(range.global.size()), orNull(range.offset),
                               range.global.data(), orNull(range.local), 0, nullptr, done.out()),
        "clEnqueueNDRangeKernel");
  return done;
}

Memory Fixture::copyToBuffer(const void* data, size_t bytes) const {
  return create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(data));
}

void Fixture::readBytes(cl_mem buffer, void* data, size_t bytes) const {
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

}  // namespace test
