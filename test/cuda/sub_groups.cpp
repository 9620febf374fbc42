// The lanes of a warp that have parted need not meet again, but the work-items of a sub-group must.
#include <catch2/generators/catch_generators.hpp>

#include "gpu.hpp"

using namespace test;

TEST_CASE_METHOD(Gpu, "a sub-group meets again after its work-items have left a loop one by one") {
  const std::string size = GENERATE("8", "32");
  // Each adds 6 to `seen`.
  const std::string statement = GENERATE(
      "for (int round = 0; round < six; ++round) { PART; seen += ALL_THERE; }",
      "for (int left = six + get_sub_group_id(); left-- > get_sub_group_id();) { PART; seen += ALL_THERE; }",
      "while (sub_group_any(seen < six)) { PART; seen += sub_group_shuffle_xor(seen + 1, 1) - seen; }",
      "if (get_sub_group_id() < 99) { PART; if (lane % 2 || atomic_or(tickets, 0) >= 0) seen = 6 * "
      "ALL_THERE; }",
      "for (int i = 0; i < lane; ++i) { if (atomic_or(tickets, 0) < 0) return; } PART; seen = 6 * ALL_THERE;",
      "seen = 6; if (lane < six) { PART; seen = sub_group_non_uniform_reduce_add(1); } "
      "barrier(CLK_LOCAL_MEM_FENCE);",
      "seen = 6; for (int i = 0; i < lane; ++i) { PART; seen += sub_group_non_uniform_reduce_add(1) != SIZE "
      "- 1 - i; }");
  CAPTURE(size, statement);
  const auto out = zeros<int>(128);
  run(kernel(R"(
    #define ALL_THERE (sub_group_reduce_add(1) == SIZE)
    #define PART do {} while (atomic_inc(tickets) % 5 != 0)
    kernel __attribute__((intel_reqd_sub_group_size(SIZE))) void count(global int* tickets, global int* out, int six) {
      const int lane = get_sub_group_local_id();
      int seen = 0;)" +
                 statement + "out[get_global_id(0)] = seen; }",
             "-cl-std=CL3.0 -DSIZE=" + size),
      {{out.count}, {64}}, zeros<int>(1), out, 6);
  CHECK(read(out) == std::vector(out.count, 6));
}

TEST_CASE_METHOD(Gpu, "a sub-group may wait for a later one if the device lists cl_khr_subgroups") {
  const bool listed =
      info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("cl_khr_subgroups") !=
      std::string::npos;
  CHECK(info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS) == listed);
  if (!listed) return;
  const auto turn = zeros<int>(1);
  run(kernel(R"(
    kernel __attribute__((intel_reqd_sub_group_size(8))) void relay(global int* turn) {
      while (atomic_or(turn, 0) != get_num_sub_groups() - 1 - get_sub_group_id()) {}
      sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
      if (sub_group_elect()) atomic_inc(turn);
    })",
             "-cl-std=CL3.0"),
      {{128}, {128}}, turn);
  CHECK(read(turn)[0] == 16);
}
