#pragma once

#include <poclstatic.h>

#include <mutex>

#include "compiler/fixture.hpp"

namespace test {

/// Gives a setting a value for as long as it lives.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) { check(poclstatic_set(name, value)); }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { poclstatic_set(name_, nullptr); }

 private:
  const char* name_;
};

/// The CPU, in a context whose callback keeps what it is told.
class ListeningFixture : public CompilerFixture {
 public:
  ListeningFixture() {
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
    listenTo(device);
  }

  void listenTo(cl_device_id chosen) {
    device = chosen;
    const auto listen = +[](const char* message, const void*, size_t, void* self) {
      auto& fixture = *static_cast<ListeningFixture*>(self);
      const std::scoped_lock lock(fixture.mutex_);
      fixture.messages_.emplace_back(message);
    };
    context = create(clCreateContext, nullptr, 1, &device, listen, this);
    queue = create(clCreateCommandQueueWithProperties, context, device, nullptr);
  }

  std::vector<std::string> takeMessages() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(messages_, {});
  }

  /// How a launch ends.
  template <typename... Arguments>
  cl_int outcome(cl_kernel kernel, const Range& range, const Arguments&... arguments) const {
    setArguments(kernel, arguments...);
    const Event done = enqueue(kernel, range);
    check(clFinish(queue));
    return info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> messages_;
};

/// A directory to run other programs in.
struct ShellFixture : TemporaryDirectory {
  /// All that a command, which must succeed, prints.
  std::string output(const std::string& command) const {
    const std::string whole = "cd '" + path.string() + "' && { " + command + "; } >output 2>&1";
    const int status = std::system(whole.c_str());  // NOLINT(bugprone-command-processor)
    std::string text = readFile(path / "output");
    INFO(command << "\n" << text);
    REQUIRE(status == 0);
    return text;
  }
};

}  // namespace test
