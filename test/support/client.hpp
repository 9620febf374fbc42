#pragma once

// A thin OpenCL client for the tests and the benchmark. A call that fails throws.

#include <CL/opencl.h>

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace test {

/// Throws unless the code is CL_SUCCESS.
void check(cl_int code, const char* what = "an OpenCL call");

void release(cl_device_id handle);
void release(cl_context handle);
void release(cl_command_queue handle);
void release(cl_mem handle);
void release(cl_sampler handle);
void release(cl_program handle);
void release(cl_kernel handle);
void release(cl_event handle);

/// Owns one reference, and converts to the raw handle.
template <typename Raw>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Raw raw) : raw_(raw) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() { reset(); }

  operator Raw() const { return raw_; }
  Raw get() const { return raw_; }
  /// For a list of one.
  const Raw* address() const { return &raw_; }
  /// For a call that returns a handle through a pointer.
  Raw* out() {
    reset();
    return &raw_;
  }
  void reset() {
    if (raw_) release(std::exchange(raw_, nullptr));
  }

 private:
  Raw raw_ = nullptr;
};

using Context = Handle<cl_context>;
using Queue = Handle<cl_command_queue>;
using Memory = Handle<cl_mem>;
using Sampler = Handle<cl_sampler>;
using Program = Handle<cl_program>;
using Kernel = Handle<cl_kernel>;
using Event = Handle<cl_event>;

/// Calls a clCreate function, given all its arguments but the error code: create(clCreateUserEvent, context).
template <typename Function, typename... Arguments>
auto create(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  Handle handle(function(arguments..., &code));
  check(code, "creating an object");
  return handle;
}

/// The error code of such a call.
template <typename Function, typename... Arguments>
cl_int creationCode(Function function, const Arguments&... arguments) {
  cl_int code = CL_SUCCESS;
  const Handle handle(function(arguments..., &code));
  return code;
}

/// Calls a clGet*Info function whose answer is an array, given the arguments before the size.
template <typename T, typename Function, typename... Arguments>
std::vector<T> infoList(Function function, const Arguments&... arguments) {
  size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "querying a size");
  std::vector<T> values(size / sizeof(T));
  if (size != 0) check(function(arguments..., size, values.data(), nullptr), "querying a list");
  return values;
}

/// The same for one value or a std::string: info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID).
template <typename T, typename Function, typename... Arguments>
T info(Function function, const Arguments&... arguments) {
  if constexpr (std::is_same_v<T, std::string>) {
    return infoList<char>(function, arguments...).data();
  } else {
    T value{};
    size_t size = 0;
    check(function(arguments..., sizeof(T), &value, &size), "querying a value");
    check(size == sizeof(T) ? CL_SUCCESS : CL_INVALID_VALUE, "matching the size of a query's type");
    return value;
  }
}

template <typename T>
struct Buffer : Memory {
  size_t count = 0;
};

/// A kernel argument in local memory.
struct Local {
  size_t bytes;
};

/// An empty local size or offset is passed as null.
struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local = {};
  std::vector<size_t> offset = {};
};

/// Sets a Local, a Handle, a Buffer or a plain value.
template <typename T>
void setArgument(cl_kernel kernel, cl_uint index, const T& value) {
  if constexpr (std::is_same_v<T, Local>) {
    check(clSetKernelArg(kernel, index, value.bytes, nullptr), "clSetKernelArg");
  } else if constexpr (requires { value.address(); }) {
    check(clSetKernelArg(kernel, index, sizeof(void*), value.address()), "clSetKernelArg");
  } else {
    check(clSetKernelArg(kernel, index, sizeof(T), &value), "clSetKernelArg");
  }
}

template <typename... Arguments>
void setArguments([[maybe_unused]] cl_kernel kernel, const Arguments&... arguments) {
  [[maybe_unused]] cl_uint index = 0;
  (setArgument(kernel, index++, arguments), ...);
}

/// For the program's first device.
std::string binaryOf(cl_program program);

/// Has the function see each kernel that a fixture makes from now on.
void watchKernels(std::function<void(cl_kernel)> watcher);

/// Any device, or a GPU if the environment has TEST_DEVICE=gpu.
cl_device_type chosenDeviceType();

/// A program binary from the shell command in TEST_OFFLINE_COMPILER.
std::string compileOffline(const std::string& source, const std::string& options);

/// The first device of a type, with a new context and an in-order queue.
struct Fixture {
  Fixture() : Fixture(chosenDeviceType()) {}
  explicit Fixture(cl_device_type type);

  /// A program that is not built yet.
  Program program(const std::string& source) const;
  Program fromBinary(const std::string& binary) const;
  /// A failure throws, with the build log. For a device without a compiler, this uses compileOffline.
  Program build(const std::string& source, const std::string& options = "") const;
  /// The log of a build that must fail.
  std::string buildError(const std::string& source, const std::string& options = "") const;
  std::string buildLog(cl_program program) const;

  /// Builds a source that has one kernel.
  Kernel kernel(const std::string& source, const std::string& options = "") const;
  static Kernel kernel(cl_program program, const std::string& name);

  template <typename T>
  Buffer<T> buffer(const std::vector<T>& values) const {
    return {copyToBuffer(values.data(), values.size() * sizeof(T)), values.size()};
  }

  template <typename T>
  Buffer<T> zeros(size_t count) const {
    return buffer(std::vector<T>(count));
  }

  template <typename T>
  std::vector<T> read(const Buffer<T>& buffer) const {
    std::vector<T> values(buffer.count);
    readBytes(buffer, values.data(), values.size() * sizeof(T));
    return values;
  }

  /// Sets the arguments, launches and waits.
  template <typename... Arguments>
  void run(cl_kernel kernel, const Range& range, const Arguments&... arguments) const {
    setArguments(kernel, arguments...);
    const Event done = enqueue(kernel, range);
    check(clWaitForEvents(1, done.address()), "running a kernel");
  }

  Event enqueue(cl_kernel kernel, const Range& range) const;
  Memory copyToBuffer(const void* data, size_t bytes) const;
  void readBytes(cl_mem buffer, void* data, size_t bytes) const;

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  Context context;
  Queue queue;
};

}  // namespace test
