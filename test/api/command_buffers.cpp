#include <array>

#include "api/common.hpp"

using namespace test;

namespace {

struct RecordingFixture : ApiFixture {
  RecordingFixture() {
    const std::array<cl_properties, 3> properties{CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR,
                                                  0};
    recording = clCreateCommandBufferKHR(1, queue.address(), properties.data(), nullptr);
  }
  RecordingFixture(const RecordingFixture&) = delete;
  RecordingFixture& operator=(const RecordingFixture&) = delete;
  ~RecordingFixture() { clReleaseCommandBufferKHR(recording); }

  cl_mutable_command_khr recordLaunch(cl_kernel launched, size_t size,
                                      const cl_properties* properties = nullptr) const {
    cl_mutable_command_khr command = nullptr;
    check(clCommandNDRangeKernelKHR(recording, nullptr, properties, launched, 1, nullptr, &size, nullptr, 0,
                                    nullptr, nullptr, &command));
    return command;
  }
  cl_int replay() const { return clEnqueueCommandBufferKHR(0, nullptr, recording, 0, nullptr, nullptr); }
  cl_int update(const cl_mutable_dispatch_config_khr& config) const {
    const cl_command_buffer_update_type_khr type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
    const void* configs = &config;
    return clUpdateMutableCommandsKHR(recording, 1, &type, &configs);
  }
  cl_uint state() const {
    return info<cl_uint>(clGetCommandBufferInfoKHR, recording, CL_COMMAND_BUFFER_STATE_KHR);
  }

  cl_command_buffer_khr recording;
};

cl_mutable_dispatch_config_khr changing(cl_mutable_command_khr command,
                                        const cl_mutable_dispatch_arg_khr* argument,
                                        const size_t* globalSize = nullptr) {
  cl_mutable_dispatch_config_khr config{};
  config.command = command;
  config.num_args = argument != nullptr ? 1 : 0;
  config.arg_list = argument;
  config.global_work_size = globalSize;
  return config;
}

}  // namespace

TEST_CASE_METHOD(RecordingFixture, "a replay runs small and large steps in order, and holds what they use") {
  constexpr size_t count = 1 << 22;
  const auto total = zeros<int>(4);
  {
    const Memory scratch = plainBuffer(count * sizeof(int));
    const Kernel add = kernel(addSource);
    const int one = 1;
    cl_sync_point_khr point = 0;
    check(clCommandFillBufferKHR(recording, nullptr, nullptr, scratch, &one, 4, 0, count * 4, 0, nullptr,
                                 &point, nullptr));
    check(clCommandCopyBufferKHR(recording, nullptr, nullptr, total, scratch, 0, 0, 8, 1, &point, nullptr,
                                 nullptr));
    check(clCommandBarrierWithWaitListKHR(recording, nullptr, nullptr, 0, nullptr, nullptr, nullptr));
    setArguments(add, scratch, 10);
    recordLaunch(add, count);
    const std::array<size_t, 3> origin{};
    const std::array<size_t, 3> region{4, 3, 1};
    check(clCommandCopyBufferRectKHR(recording, nullptr, nullptr, scratch, total, origin.data(),
                                     origin.data(), region.data(), 0, 0, 0, 0, 0, nullptr, nullptr, nullptr));
  }
  CHECK(replay() == CL_INVALID_OPERATION);
  check(clFinalizeCommandBufferKHR(recording));
  CHECK(read(total) == std::vector{0, 0, 0, 0});
  for (int round = 0; round < 3; ++round) check(replay());
  CHECK(read(total) == std::vector{30, 30, 11, 0});
}

TEST_CASE_METHOD(RecordingFixture, "SVM commands are recorded") {
  std::vector<int> values(4);
  const int three = 3;
  check(clCommandSVMMemFillKHR(recording, nullptr, nullptr, values.data(), &three, 4, 4, 0, nullptr, nullptr,
                               nullptr));
  check(clCommandSVMMemcpyKHR(recording, nullptr, nullptr, &values[2], values.data(), 8, 0, nullptr, nullptr,
                              nullptr));
  check(clFinalizeCommandBufferKHR(recording));
  check(replay());
  check(clFinish(queue));
  CHECK(values == std::vector{3, 0, 3, 0});
}

TEST_CASE_METHOD(RecordingFixture, "recording is validated") {
  const cl_sync_point_khr unknown = 1;
  cl_mutable_command_khr command = nullptr;
  cl_int code = CL_SUCCESS;
  CHECK((clCreateCommandBufferKHR(0, nullptr, nullptr, &code) == nullptr && code == CL_INVALID_VALUE));
  CHECK(clCommandBarrierWithWaitListKHR(recording, queue, nullptr, 0, nullptr, nullptr, nullptr) ==
        CL_INVALID_COMMAND_QUEUE);
  CHECK(clCommandBarrierWithWaitListKHR(recording, nullptr, nullptr, 1, &unknown, nullptr, nullptr) ==
        CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
  CHECK(clCommandBarrierWithWaitListKHR(recording, nullptr, nullptr, 0, nullptr, nullptr, &command) ==
        CL_INVALID_VALUE);
  CHECK(clRetainCommandBufferKHR(nullptr) == CL_INVALID_COMMAND_BUFFER_KHR);
  check(clFinalizeCommandBufferKHR(recording));
  CHECK(clFinalizeCommandBufferKHR(recording) == CL_INVALID_OPERATION);
  CHECK(clCommandBarrierWithWaitListKHR(recording, nullptr, nullptr, 0, nullptr, nullptr, nullptr) ==
        CL_INVALID_OPERATION);
  const Fixture other;
  cl_command_queue foreign = other.queue;
  CHECK(clEnqueueCommandBufferKHR(1, &foreign, recording, 0, nullptr, nullptr) == CL_INVALID_CONTEXT);
}

TEST_CASE_METHOD(RecordingFixture, "an update changes later replays only, and wholly or not at all") {
  const auto values = zeros<int>(3);
  const Kernel add = kernel(addSource);
  setArguments(add, values);
  cl_mutable_command_khr command = recordLaunch(add, 1);
  check(clFinalizeCommandBufferKHR(recording));
  CHECK(state() == CL_COMMAND_BUFFER_STATE_FINALIZED_KHR);
  CHECK(replay() == CL_INVALID_OPERATION);

  int addend = 1;
  const cl_mutable_dispatch_arg_khr argument{1, sizeof addend, &addend};
  check(update(changing(command, &argument)));
  CHECK(state() == CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
  const Event held = gate();
  check(replay());
  addend = 10;
  const size_t wider = 2;
  check(update(changing(command, &argument, &wider)));
  addend = 100;
  auto invalid = changing(command, &argument);
  const size_t zero = 0;
  invalid.local_work_size = &zero;
  CHECK(update(invalid) == CL_INVALID_WORK_GROUP_SIZE);
  check(replay());
  check(clSetUserEventStatus(held, CL_COMPLETE));
  CHECK(read(values) == std::vector{11, 10, 0});
  CHECK(info<size_t>(clGetMutableCommandInfoKHR, command, CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR) == 2);
}

TEST_CASE_METHOD(RecordingFixture, "only the fields that were recorded as updatable can change") {
  const std::array<cl_properties, 3> sizeOnly{CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                              CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, 0};
  const auto values = zeros<int>(2);
  const Kernel add = kernel(addSource);
  setArguments(add, values, 1);
  cl_mutable_command_khr command = recordLaunch(add, 1, sizeOnly.data());
  check(clFinalizeCommandBufferKHR(recording));
  const int addend = 1;
  const cl_mutable_dispatch_arg_khr argument{1, sizeof addend, &addend};
  CHECK(update(changing(command, &argument)) == CL_INVALID_OPERATION);
  CHECK(update(changing(nullptr, nullptr)) == CL_INVALID_MUTABLE_COMMAND_KHR);
}

TEST_CASE_METHOD(RecordingFixture, "an update cannot change whether the groups are uniform") {
  const Kernel empty =
      kernel("kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k() {}", "-cl-std=CL3.0");
  cl_mutable_command_khr whole = recordLaunch(empty, 8);
  cl_mutable_command_khr ragged = recordLaunch(empty, 9);
  check(clFinalizeCommandBufferKHR(recording));
  const auto resize = [&](cl_mutable_command_khr command, size_t size) {
    return update(changing(command, nullptr, &size));
  };
  CHECK(resize(whole, 12) == CL_SUCCESS);
  CHECK(resize(whole, 13) == CL_INVALID_OPERATION);
  CHECK(resize(ragged, 12) == CL_INVALID_OPERATION);
  CHECK(resize(ragged, 13) == CL_SUCCESS);
}

TEST_CASE_METHOD(RecordingFixture,
                 "the destructor callback of a replaced argument may use the command buffer") {
  const Kernel add = kernel(addSource);
  Memory old = plainBuffer(4);
  const auto replayNow = [](cl_mem, void* data) { static_cast<RecordingFixture*>(data)->replay(); };
  check(clSetMemObjectDestructorCallback(old, replayNow, static_cast<RecordingFixture*>(this)));
  setArguments(add, old, 7);
  cl_mutable_command_khr command = recordLaunch(add, 1);
  check(clFinalizeCommandBufferKHR(recording));
  old.reset();
  const auto value = zeros<int>(1);
  const cl_mutable_dispatch_arg_khr argument{0, sizeof(cl_mem), static_cast<const void*>(value.address())};
  check(update(changing(command, &argument)));
  CHECK(read(value) == std::vector{7});
}

TEST_CASE_METHOD(ApiFixture, "a query of a recorded launch may race with the release of its command buffer") {
  const Kernel empty = kernel("kernel void k() {}");
  std::atomic<cl_mutable_command_khr> shared = nullptr;
  std::atomic<int> answers = 0;
  std::atomic<int> wrong = 0;
  const std::jthread asker([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      cl_command_queue owner = nullptr;
      const cl_int code =
          clGetMutableCommandInfoKHR(shared, CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR, sizeof(cl_command_queue),
                                     static_cast<void*>(&owner), nullptr);
      if (code == CL_SUCCESS) ++answers;
      if (code == CL_SUCCESS ? owner != queue.get() : code != CL_INVALID_MUTABLE_COMMAND_KHR) ++wrong;
    }
  });
  for (int round = 0; round < 3000 || answers == 0; ++round) {
    const size_t one = 1;
    cl_command_buffer_khr recording = clCreateCommandBufferKHR(1, queue.address(), nullptr, nullptr);
    cl_mutable_command_khr command = nullptr;
    check(clCommandNDRangeKernelKHR(recording, nullptr, nullptr, empty, 1, nullptr, &one, nullptr, 0, nullptr,
                                    nullptr, &command));
    shared = command;
    for (int look = 0; look < round % 64; ++look) check(clFlush(queue));
    check(clReleaseCommandBufferKHR(recording));
  }
  CHECK(wrong == 0);
}
