#include "compiler/fixture.hpp"

using namespace test;

namespace {

struct EnqueueFixture : CompilerFixture {
  /// In the body, `q` is the default queue, `one` a range of one work-item and `out` eight zeros.
  Kernel parent(const std::string& body, const std::string& options = "",
                const std::string& functions = "") const {
    return kernel(functions +
                      "kernel void k(global int* out) { queue_t q = get_default_queue(); ndrange_t one = "
                      "ndrange_1D(1);" +
                      body + "}",
                  "-cl-std=CL3.0 " + options);
  }

  Buffer<int> out = zeros<int>(8);
  Queue deviceQueue = create(clCreateCommandQueueWithProperties, context, device, defaultDeviceQueue.data());
};

}  // namespace

TEST_CASE_METHOD(EnqueueFixture, "every work-item's child runs with what it captured", "[cpu]") {
  run(parent("int id = get_global_id(0); long16 wide = id;"
             "enqueue_kernel(q, 0, ndrange_1D(id % 3), ^{ atomic_add(out, id); atomic_add(out + 1, "
             "(int)wide.sf); });"),
      {{3000}}, out);
  int expected = 0;
  for (int id = 0; id < 3000; ++id) expected += id * (id % 3);
  CHECK(read(out)[0] == expected);
  CHECK(read(out)[1] == expected);
}

TEST_CASE_METHOD(EnqueueFixture, "a child has its range and its local memory", "[cpu]") {
  run(parent(R"(
    size_t offset[] = {10, 20}, size[] = {5, 4}, group[] = {2, 2};
    const size_t* sizes = size;
    enqueue_kernel(q, 0, ndrange_2D(offset, sizes, group), ^(local void* a, local void* b) {
      ((local int*)a)[get_local_linear_id()] = 1;
      ((local int*)b)[get_local_linear_id()] = 2;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(out, *(local int*)a + *(local int*)b);
      atomic_max(out + 1, get_global_id(0) * 100 + get_global_id(1));
      out[2] = get_num_groups(0) * 10 + get_work_dim();
    }, 16u, 16u);
    size_t box[] = {2, 3, 4};
    enqueue_kernel(q, 0, ndrange_3D(box), ^{ atomic_inc(out + 3); });)"),
      {{1}}, out);
  CHECK(read(out) == std::vector{60, 1423, 32, 24, 0, 0, 0, 0});
}

TEST_CASE_METHOD(EnqueueFixture, "events order children, and cover their descendants", "[cpu]") {
  run(parent(R"(
    clk_event_t gate = create_user_event(), first, marker;
    enqueue_kernel(q, 0, one, 1, &gate, &first, ^{
      *out = *out * 10 + 2;
      enqueue_kernel(q, 0, one, ^{ *out = *out * 10 + 3; });
    });
    enqueue_marker(q, 1, &first, &marker);
    enqueue_kernel(q, 0, one, 1, &marker, 0, ^{ *out = *out * 10 + 4; });
    enqueue_kernel(q, 0, one, ^{ *out = 1; set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
    retain_event(first);
    release_event(first);
    out[1] = is_valid_event(first);
    release_event(first);
    out[2] = is_valid_event(first) || is_valid_event(CLK_NULL_EVENT) || q == CLK_NULL_QUEUE;
    release_event(marker);)"),
      {{1}}, out);
  CHECK(read(out) == std::vector{1234, 1, 0, 0, 0, 0, 0, 0});
}

TEST_CASE_METHOD(EnqueueFixture, "a function may enqueue itself, to any depth", "[cpu]") {
  run(parent(
          "descend(out, 100000);", "",
          "void descend(global int* out, int left) { ++*out;"
          "if (left) enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ descend(out, left - 1); }); }"),
      {{1}}, out);
  CHECK(read(out)[0] == 100001);
}

TEST_CASE_METHOD(EnqueueFixture, "a child that cannot run fails its parent", "[cpu]") {
  const std::string ending = GENERATE("set_user_event_status(gate, -7);", "");
  const Kernel failing = parent(
      "clk_event_t gate = create_user_event(); enqueue_kernel(q, 0, one, 1, &gate, 0, ^{ *out = 1; });" +
      ending);
  setArguments(failing, out);
  const Event done = enqueue(failing, {{1}});
  CHECK(clWaitForEvents(1, done.address()) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(read(out)[0] == 0);
}

TEST_CASE_METHOD(EnqueueFixture, "a refused enqueue says why under -g", "[cpu]") {
  const std::string body = R"(
    clk_event_t none = CLK_NULL_EVENT;
    queue_t nowhere = CLK_NULL_QUEUE;
    out[0] = enqueue_kernel(nowhere, 0, one, ^{});
    out[1] = enqueue_kernel(q, 0, ndrange_1D(1 << 20, 1 << 20), ^{});
    out[2] = enqueue_kernel(q, 0, ndrange_1D(5, 2), ^{});
    out[3] = enqueue_kernel(q, 0, one, 1, &none, 0, ^{});
    out[4] = enqueue_kernel(q, 0, one, ^(local void* p) {}, 0u);
    out[5] = enqueue_kernel(q, 0, one, ^(local void* p) {}, 1u << 30);
    out[6] = enqueue_marker(q, 0, 0, &none);
    out[7] = enqueue_kernel(q, 0, one, 1, 0, 0, ^{});)";
  run(parent(body, "-cl-uniform-work-group-size -g"), {{1}}, out);
  CHECK(read(out) == std::vector{-102, -160, -160, -57, -51, -5, -57, -57});
  run(parent(body, "-cl-uniform-work-group-size"), {{1}}, out);
  CHECK(read(out) == std::vector(8, -101));
}

TEST_CASE_METHOD(EnqueueFixture, "queries describe a block's kernel", "[cpu]") {
  run(parent(R"(
    void (^block)(void) = ^{ out[2] = get_max_sub_group_size(); out[3] = get_num_sub_groups(); out[4] = get_local_size(0); };
    ndrange_t range = ndrange_1D(100, 100);
    out[0] = get_kernel_max_sub_group_size_for_ndrange(range, block);
    out[1] = get_kernel_sub_group_count_for_ndrange(range, block);
    out[5] = get_kernel_work_group_size(block);
    out[6] = get_kernel_preferred_work_group_size_multiple(block);
    enqueue_kernel(q, 0, range, block);)"),
      {{1}}, out);
  const std::vector<int> seen = read(out);
  CHECK(seen[4] == 100);
  CHECK(seen[0] == seen[2]);
  CHECK(seen[1] == seen[3]);
  CHECK(static_cast<size_t>(seen[5]) == info<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  CHECK(seen[6] > 0);
}

TEST_CASE_METHOD(EnqueueFixture, "a child's completion is no earlier than its end", "[cpu]") {
  const auto times = buffer<cl_long>({-1, -1});
  run(parent(
          "clk_event_t done; enqueue_kernel(q, 0, one, 0, 0, &done, ^{ enqueue_kernel(q, 0, one, ^{}); });"
          "capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, out); release_event(done);"),
      {{1}}, times);
  CHECK(read(times)[0] >= 0);
  CHECK(read(times)[1] >= read(times)[0]);
}
