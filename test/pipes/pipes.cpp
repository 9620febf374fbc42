#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "support/opencl.hpp"

namespace test {
namespace {

const char* const source = R"(
#define ID ((int)get_global_id(0))
kernel void put(write_only pipe int p, global int* status) {
  const int value = ID;
  status[ID] = write_pipe(p, &value);
}
kernel void take(read_only pipe int p, global int* out) {
  if (read_pipe(p, &out[ID]) != 0) out[ID] = -1;
}
kernel void takeAll(read_only pipe int p, global int* out) {
  while (read_pipe(p, out) == 0) ++out;
}
kernel void count(read_only pipe int p, global uint* out) {
  out[0] = get_pipe_num_packets(p);
  out[1] = get_pipe_max_packets(p);
}

kernel void sort(write_only pipe int even, write_only pipe int odd) {
  const int value = ID;
  if (value % 2 == 0) {
    write_pipe(even, &value);
  } else {
    write_pipe(odd, &value);
  }
}

// Every third work-item stays away, and the others write runs of one or two packets.
kernel void putRuns(write_only pipe int p) {
  if (ID % 3 == 0) return;
  const reserve_id_t run = reserve_write_pipe(p, ID % 3);
  if (!is_valid_reserve_id(run)) return;
  for (int i = 0; i < ID % 3; ++i) {
    const int value = 2 * ID + i;
    write_pipe(p, run, i, &value);
  }
  commit_write_pipe(p, run);
}

// All of a group's reservations are open at once, and are committed last first.
kernel void takeLate(read_only pipe int p, global int* out) {
  const reserve_id_t one = reserve_read_pipe(p, 1);
  for (int turn = get_local_size(0); turn-- != 0;) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (turn != get_local_id(0) || !is_valid_reserve_id(one)) continue;
    read_pipe(p, one, 0, &out[ID]);
    commit_read_pipe(p, one);
  }
}

#define TOGETHER(scope, size, index)                                     \
  kernel void put_##scope(write_only pipe int p) {                       \
    const reserve_id_t all = scope##_reserve_write_pipe(p, size);        \
    if (!is_valid_reserve_id(all)) return;                               \
    const int value = ID;                                                \
    write_pipe(p, all, index, &value);                                   \
    scope##_commit_write_pipe(p, all);                                   \
  }                                                                      \
  kernel void take_##scope(read_only pipe int p, global int* out) {      \
    const reserve_id_t all = scope##_reserve_read_pipe(p, size);         \
    if (!is_valid_reserve_id(all)) return;                               \
    read_pipe(p, all, index, &out[ID]);                                  \
    scope##_commit_read_pipe(p, all);                                    \
  }
TOGETHER(work_group, get_local_size(0), get_local_id(0))
TOGETHER(sub_group, get_sub_group_size(), get_sub_group_local_id())
)";

std::vector<int> upTo(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<int> sorted(std::vector<int> values) {
  std::ranges::sort(values);
  return values;
}

struct Pipes : Fixture {
  Memory pipeOf(cl_uint capacity, cl_uint packetSize = sizeof(int)) const {
    return create(clCreatePipe, context, 0, packetSize, capacity, nullptr);
  }
  /// Runs a kernel that takes a pipe and an array, and returns the array.
  std::vector<int> outputOf(const char* name, const Memory& pipe, size_t size, const Range& range) const {
    const auto out = buffer(std::vector<int>(size, -1));
    run(kernel(kernels, name), range, pipe, out);
    return read(out);
  }
  std::vector<int> drain(const Memory& pipe) const {
    auto values = outputOf("takeAll", pipe, 1 << 16, {{1}});
    std::erase(values, -1);
    return values;
  }

  Program kernels = build(source, "-cl-std=CL3.0");
};

TEST_CASE_METHOD(Pipes, "packets pass once each, also around the end of the ring", "[cpu]") {
  kernels = build(source, std::string("-cl-std=CL3.0 -poclstatic-tier=") + GENERATE("quick", "tuned"));
  const Memory pipe = pipeOf(1001);
  for (int round = 0; round < 3; ++round) {
    CHECK(outputOf("put", pipe, 700, {{700}}) == std::vector<int>(700));
    CHECK(outputOf("count", pipe, 2, {{1}}) == std::vector{700, 1001});
    CHECK(sorted(outputOf("take", pipe, 700, {{700}})) == upTo(700));
  }
}

TEST_CASE_METHOD(Pipes, "a pipe fills and empties exactly", "[cpu]") {
  const Memory pipe = pipeOf(37);
  const auto status = outputOf("put", pipe, 100, {{100}});
  auto accepted = upTo(100);
  std::erase_if(accepted, [&](int id) { return status[id] < 0; });
  CHECK(accepted.size() == 37);
  auto taken = outputOf("take", pipe, 100, {{100}});
  std::erase(taken, -1);
  CHECK(sorted(taken) == accepted);
  CHECK(outputOf("count", pipe, 2, {{1}}) == std::vector{0, 37});
}

TEST_CASE_METHOD(Pipes, "neighbours may write to different pipes", "[cpu]") {
  const Memory even = pipeOf(50);
  const Memory odd = pipeOf(50);
  run(kernel(kernels, "sort"), {{100}}, even, odd);
  for (int parity = 0; parity < 2; ++parity) {
    auto expected = upTo(100);
    std::erase_if(expected, [&](int value) { return value % 2 != parity; });
    CHECK(sorted(drain(parity == 0 ? even : odd)) == expected);
  }
}

TEST_CASE_METHOD(Pipes, "a reservation's packets stay together", "[cpu]") {
  const Memory pipe = pipeOf(900);
  run(kernel(kernels, "putRuns"), {{900}}, pipe);
  const auto values = drain(pipe);
  REQUIRE(values.size() == 900);
  std::vector<int> expected;
  for (const int value : values) {
    if (value % 2 != 0) continue;
    for (int i = 0; i < value / 2 % 3; ++i) expected.push_back(value + i);
  }
  CHECK(values == expected);
}

TEST_CASE_METHOD(Pipes, "reservations may be committed in any order", "[cpu]") {
  const Memory pipe = pipeOf(96);
  for (int round = 0; round < 2; ++round) {
    CHECK(outputOf("put", pipe, 96, {{96}}) == std::vector<int>(96));
    CHECK(sorted(outputOf("takeLate", pipe, 96, {{96}, {24}})) == upTo(96));
  }
}

TEST_CASE_METHOD(Pipes, "groups and sub-groups reserve together", "[cpu]") {
  const std::string scope = GENERATE("work_group", "sub_group");
  const Memory pipe = pipeOf(450);
  for (int round = 0; round < 2; ++round) {
    run(kernel(kernels, "put_" + scope), {{400}, {50}}, pipe);
    CHECK(sorted(outputOf(("take_" + scope).c_str(), pipe, 400, {{400}, {50}})) == upTo(400));
  }
  run(kernel(kernels, "put_" + scope), {{50}, {50}}, pipe);
  CHECK(drain(pipe) == upTo(50));
}

TEST_CASE_METHOD(Pipes, "a writer and a reader may run at the same time", "[cpu]") {
  constexpr size_t items = 40000;
  const Memory pipe = pipeOf(333);
  const auto status = zeros<int>(items);
  const auto out = zeros<int>(items);
  const Kernel put = kernel(kernels, "put");
  const Kernel take = kernel(kernels, "take");
  setArguments(put, pipe, status);
  setArguments(take, pipe, out);
  const Queue other = create(clCreateCommandQueueWithProperties, context, device, nullptr);
  for (int round = 0; round < 10; ++round) {
    check(clEnqueueNDRangeKernel(other, put, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    enqueue(take, {{items}});
    check(clFinish(other));
    auto taken = read(out);
    std::erase(taken, -1);
    std::ranges::copy(drain(pipe), std::back_inserter(taken));
    auto accepted = upTo(items);
    std::erase_if(accepted, [codes = read(status)](int id) { return codes[id] < 0; });
    CHECK(sorted(taken) == accepted);
  }
}

TEST_CASE_METHOD(Pipes, "packets may be structures, and must fit", "[cpu]") {
  const Kernel relay = kernel(R"(
    typedef struct { char tag; long3 values; } Packet;
    kernel void relay(write_only pipe Packet p, global int* status) {
      Packet packet = {7, (long3)(1, 2, 3)};
      *status = write_pipe(p, &packet);
    })",
                              "-cl-std=CL2.0");
  const auto status = zeros<int>(1);
  run(relay, {{1}}, pipeOf(1, 63), status);
  CHECK(read(status)[0] < 0);
  const Memory pipe = pipeOf(1, 64);
  run(relay, {{1}}, pipe, status);
  CHECK(read(status)[0] == 0);
  const auto packet = zeros<cl_long>(8);
  run(kernel("kernel void k(read_only pipe long8 p, global long8* out) { read_pipe(p, out); }",
             "-cl-std=CL2.0"),
      {{1}}, pipe, packet);
  const auto words = read(packet);
  CHECK(std::vector{words[0] & 0xFF, words[4], words[5], words[6]} == std::vector<cl_long>{7, 1, 2, 3});
}

TEST_CASE_METHOD(Pipes, "pipes describe themselves, and bad ones are refused", "[cpu]") {
  const Memory pipe = pipeOf(5, 12);
  CHECK(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE) == 12);
  CHECK(info<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS) == 5);
  CHECK(infoList<cl_pipe_properties>(clGetPipeInfo, pipe, CL_PIPE_PROPERTIES).empty());
  CHECK(info<cl_mem_flags>(clGetMemObjectInfo, pipe, CL_MEM_FLAGS) ==
        (CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS));
  CHECK(clGetPipeInfo(zeros<int>(1), CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr) == CL_INVALID_MEM_OBJECT);
  CHECK(clSetKernelArg(kernel(kernels, "put"), 1, sizeof(cl_mem), pipe.address()) == CL_INVALID_MEM_OBJECT);

  const auto largest = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_PIPE_MAX_PACKET_SIZE);
  const cl_pipe_properties none = 0;
  CHECK(creationCode(clCreatePipe, context, CL_MEM_READ_ONLY, 4, 1, nullptr) == CL_INVALID_VALUE);
  CHECK(creationCode(clCreatePipe, context, 0, 4, 1, &none) == CL_INVALID_VALUE);
  CHECK(creationCode(clCreatePipe, context, 0, 0, 1, nullptr) == CL_INVALID_PIPE_SIZE);
  CHECK(creationCode(clCreatePipe, context, 0, 4, 0, nullptr) == CL_INVALID_PIPE_SIZE);
  CHECK(creationCode(clCreatePipe, context, 0, largest + 1, 1, nullptr) == CL_INVALID_PIPE_SIZE);
  CHECK(creationCode(clCreatePipe, context, 0, largest, CL_UINT_MAX, nullptr) ==
        CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

}  // namespace
}  // namespace test
