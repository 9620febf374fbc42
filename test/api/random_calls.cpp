#include "api/random_calls.hpp"

#include <array>
#include <future>
#include <map>
#include <stdexcept>
#include <tuple>

#include "support/client.hpp"

namespace test {
namespace {

/// It touches no memory, so that any argument and any range are safe.
constexpr const char* source = "kernel void k(global int* g, local int* l, int v) {}";

class Session {
 public:
  explicit Session(std::span<const uint8_t> script) : script_(script) {
    keep(clCreateCommandQueue(cl_.context, cl_.device, 0, nullptr));
    keep(clCreateBuffer(cl_.context, 0, 1024, nullptr, nullptr));
  }

  void run() {
    while (!script_.empty()) {
      badHandle_ = false;
      const unsigned choice = byte();
      cl_int code = CL_SUCCESS;
      switch (choice % 5) {
        case 0: code = createSomething(choice / 5); break;
        case 1: code = transfer(choice / 5); break;
        case 2: code = launch(choice / 5); break;
        case 3: code = order(choice / 5); break;
        default: code = record(choice / 5);
      }
      if (code > 0 || (code == CL_SUCCESS && badHandle_))
        throw std::runtime_error("a call accepted a bad handle");
    }
    std::promise<void> destroyed;
    const auto notify = [](cl_context, void* promise) {
      std::promise(std::move(*static_cast<std::promise<void>*>(promise))).set_value();
    };
    const std::future<void> gone = destroyed.get_future();
    check(clSetContextDestructorCallback(cl_.context, notify, &destroyed));
    std::apply([this](auto&... lists) { (releaseAll(lists), ...); }, handles_);
    program_.reset();
    cl_.queue.reset();
    cl_.context.reset();
    if (gone.wait_for(std::chrono::minutes(1)) != std::future_status::ready)
      throw std::runtime_error("the context leaked");
  }

 private:
  unsigned byte() {
    if (script_.empty()) return 0;
    return std::exchange(script_, script_.subspan(1)).front();
  }

  /// Mostly small and often aligned, and sometimes near where sums and products overflow.
  size_t size() {
    const unsigned choice = byte();
    if (choice < 128) return choice % 9;
    if (choice < 240) return size_t{1} << choice % 11;
    return (choice % 2 == 0 ? size_t{1} << 63 : 0) - choice % 16 / 2;
  }
  std::array<size_t, 3> sizes() { return {size(), size(), size()}; }

  template <typename Raw>
  cl_int keep(Raw handle) {
    if (handle == nullptr) return CL_INVALID_VALUE;
    std::get<std::vector<Raw>>(handles_).push_back(handle);
    references_[handle] = 1;
    return CL_SUCCESS;
  }

  template <typename Raw>
  Raw pick() {
    const auto& list = std::get<std::vector<Raw>>(handles_);
    const unsigned choice = byte();
    if (list.empty() || choice == 255) {
      badHandle_ = true;
      return reinterpret_cast<Raw>(cl_.context.get());
    }
    const Raw handle = list[list.size() - 1 - choice % list.size()];
    // A callback makes the handle of a released event last as long as the event.
    badHandle_ |= references_[handle] == 0 && !shown_[handle];
    return references_[handle] == 0 && shown_[handle] ? nullptr : handle;
  }

  static cl_int drop(cl_command_queue handle) { return clReleaseCommandQueue(handle); }
  static cl_int drop(cl_mem handle) { return clReleaseMemObject(handle); }
  static cl_int drop(cl_kernel handle) { return clReleaseKernel(handle); }
  static cl_int drop(cl_event handle) { return clReleaseEvent(handle); }
  static cl_int drop(cl_command_buffer_khr handle) { return clReleaseCommandBufferKHR(handle); }

  template <typename Raw>
  cl_int releaseOne() {
    const Raw handle = pick<Raw>();
    const cl_int code = drop(handle);
    if (code == CL_SUCCESS) --references_[handle];
    return code;
  }

  template <typename Raw>
  void releaseAll(const std::vector<Raw>& list) {
    for (const Raw handle : list) {
      for (; references_[handle] > 0; --references_[handle]) check(drop(handle));
    }
  }

  /// Supplies the queue, the wait list and the event of an enqueue.
  template <typename Function, typename... Arguments>
  cl_int enqueue(Function function, Arguments... arguments) {
    auto* const queue = pick<cl_command_queue>();
    const unsigned choice = byte();
    std::vector<cl_event> waits(choice % 3);
    for (cl_event& wait : waits) wait = pick<cl_event>();
    cl_event event = nullptr;
    const cl_int code = function(queue, arguments..., waits.size(), waits.empty() ? nullptr : waits.data(),
                                 choice % 2 == 0 ? &event : nullptr);
    keep(event);
    return code;
  }

  cl_int createSomething(unsigned choice) {
    switch (choice % 9) {
      case 0: return keep(clCreateCommandQueue(cl_.context, cl_.device, byte() % 5, nullptr));
      case 1: return keep(clCreateBuffer(cl_.context, size(), size(), nullptr, nullptr));
      case 2: {
        const cl_buffer_region region{size(), size()};
        return keep(
            clCreateSubBuffer(pick<cl_mem>(), size(), CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
      }
      case 3: return keep(userEvents_.emplace_back(clCreateUserEvent(cl_.context, nullptr)));
      case 4: return releaseOne<cl_command_queue>();
      case 5: return releaseOne<cl_mem>();
      case 6: return releaseOne<cl_kernel>();
      case 7: return releaseOne<cl_event>();
      default: return releaseOne<cl_command_buffer_khr>();
    }
  }

  cl_int transfer(unsigned choice) {
    static constexpr std::array<char, 1024> host{};
    auto* const memory = pick<cl_mem>();
    switch (choice % 6) {
      case 0: return enqueue(clEnqueueWriteBuffer, memory, CL_FALSE, size(), size(), host.data());
      case 1: return enqueue(clEnqueueCopyBuffer, memory, pick<cl_mem>(), size(), size(), size());
      case 2: return enqueue(clEnqueueFillBuffer, memory, host.data(), size(), size(), size());
      case 3:
        return enqueue(clEnqueueCopyBufferRect, memory, pick<cl_mem>(), sizes().data(), sizes().data(),
                       sizes().data(), size(), size(), size(), size());
      case 4: return clSetContentSizeBufferPoCL(memory, pick<cl_mem>());
      default: {
        void* mapped = clEnqueueMapBuffer(pick<cl_command_queue>(), memory, CL_FALSE, size(), size(), size(),
                                          0, nullptr, nullptr, nullptr);
        return enqueue(clEnqueueUnmapMemObject, memory, mapped);
      }
    }
  }

  /// Short enough to run, unless it is invalid.
  std::array<size_t, 3> range() { return {byte() % 64, byte() % 4, byte() % 3}; }

  cl_int launch(unsigned choice) {
    if (program_.get() == nullptr) {
      program_ = cl_.build(source, "-cl-std=CL3.0");
      keep(clCreateKernel(program_, "k", nullptr));
    }
    auto* const kernel = pick<cl_kernel>();
    switch (choice % 6) {
      case 0: return keep(clCloneKernel(kernel, nullptr));
      case 1: {
        auto* const memory = pick<cl_mem>();
        return clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&memory));
      }
      case 2:
        clSetKernelArg(kernel, 2, sizeof choice, &choice);
        return clSetKernelArg(kernel, byte() % 4, size(), nullptr);
      case 3:
        return enqueue(clEnqueueNDRangeKernel, kernel, byte() % 5, sizes().data(), range().data(),
                       sizes().data());
      default: return enqueue(clEnqueueNDRangeKernel, kernel, 1, nullptr, range().data(), nullptr);
    }
  }

  cl_int order(unsigned choice) {
    switch (choice % 7) {
      case 0: return enqueue(clEnqueueMarkerWithWaitList);
      case 1: return enqueue(clEnqueueBarrierWithWaitList);
      case 2: return enqueue(clEnqueueNativeKernel, +[](void*) {}, nullptr, 0, 0, nullptr, nullptr);
      case 3: return clSetUserEventStatus(pick<cl_event>(), 1 - static_cast<cl_int>(byte() % 3));
      case 4: {
        auto* const event = pick<cl_event>();
        const cl_int code = clSetEventCallback(
            event, static_cast<cl_int>(byte() % 4), [](cl_event, cl_int, void*) {}, nullptr);
        if (code == CL_SUCCESS) shown_[event] = true;
        return code;
      }
      default: break;
    }
    for (cl_event event : std::exchange(userEvents_, {})) {
      if (references_[event] > 0) clSetUserEventStatus(event, CL_COMPLETE);
    }
    if (choice % 7 == 5) return clFinish(pick<cl_command_queue>());
    auto* const event = pick<cl_event>();
    return clWaitForEvents(1, &event);
  }

  cl_int record(unsigned choice) {
    if (choice % 6 == 0) {
      const std::array<cl_properties, 3> properties{CL_COMMAND_BUFFER_FLAGS_KHR, byte() % 5, 0};
      auto* const queue = pick<cl_command_queue>();
      return keep(clCreateCommandBufferKHR(1, &queue, properties.data(), nullptr));
    }
    auto* const recording = pick<cl_command_buffer_khr>();
    const cl_sync_point_khr point = byte() % 4;
    switch (choice % 6) {
      case 1:
        return clCommandCopyBufferKHR(recording, nullptr, nullptr, pick<cl_mem>(), pick<cl_mem>(), size(),
                                      size(), size(), point != 0 ? 1 : 0, point != 0 ? &point : nullptr,
                                      nullptr, nullptr);
      case 2:
        return clCommandNDRangeKernelKHR(recording, nullptr, nullptr, pick<cl_kernel>(), 1, nullptr,
                                         range().data(), nullptr, 0, nullptr, nullptr, &lastCommand_);
      case 3: return clFinalizeCommandBufferKHR(recording);
      case 4: return clEnqueueCommandBufferKHR(0, nullptr, recording, 0, nullptr, nullptr);
      default: {
        const cl_mutable_dispatch_arg_khr argument{point, size(), nullptr};
        const auto global = range();
        const cl_mutable_dispatch_config_khr config{
            lastCommand_, 1, 0, 0, 0, &argument, nullptr, nullptr, nullptr, global.data(), nullptr};
        const cl_command_buffer_update_type_khr type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
        const void* configs = &config;
        return clUpdateMutableCommandsKHR(recording, 1, &type, &configs);
      }
    }
  }

  std::span<const uint8_t> script_;
  Fixture cl_;
  Program program_;
  std::tuple<std::vector<cl_command_queue>, std::vector<cl_mem>, std::vector<cl_kernel>,
             std::vector<cl_event>, std::vector<cl_command_buffer_khr>>
      handles_;
  std::map<const void*, int> references_;
  std::map<const void*, bool> shown_;
  std::vector<cl_event> userEvents_;
  cl_mutable_command_khr lastCommand_ = nullptr;
  bool badHandle_ = false;
};

}  // namespace

void makeRandomCalls(std::span<const uint8_t> script) { Session(script).run(); }

}  // namespace test
