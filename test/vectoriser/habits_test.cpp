// Kernels with undefined but common habits. Whatever they compute, they must end without a fault.
#include <catch2/generators/catch_generators.hpp>

#include "support/opencl.hpp"

using namespace test;

TEST_CASE_METHOD(Fixture, "Undefined but common habits neither hang nor crash", "[cpu]") {
  const std::string habit =
      GENERATE(as<std::string>{}, "if (me >= 5) return; s[me] = me; SYNC; a = s[4 - me];",
               "if (me == 0) return; SYNC; for (int i = 0; i < 3; ++i) { if (me == i + 1) return; SYNC; }",
               "if (me & 1) { s[me] = a; SYNC; a = s[1]; }",
               "if (me & 1) { a = 1; SYNC; a += s[0]; } else { s[me] = 2; SYNC; } SYNC;",
               "for (int i = me; i < 50; i += 16) { s[me] = i; SYNC; a += s[0]; } SYNC;",
               "for (int i = 0; i != me; ++i) { SYNC; if (i == 3) continue; SYNC; }",
               "for (int k = 0; k < 3; ++k) { for (int i = 0; i != me; ++i) SYNC; SYNC; }",
               "while (true) { SYNC; if (++a > me) break; }", "if (me < 3) a = work_group_reduce_add(me);",
               "if (me & 2) a = sub_group_broadcast(me, 999) + work_group_broadcast(me, 99999);",
               "a = me / a + me % a + INT_MIN / (a - 1) + (long)me / (long)a + ((int4)me / a).w;",
               "int unset; if (unset) a = unset; a += fallsOff(me); int* nowhere; if (a == -9) *nowhere = 0;",
               "a = (int)(1e30f * me) + (me << (a + 40)) + (uint)NAN;", "a = s[me - 1] + s[me + 64];",
               "int t[4] = {0}; t[me & 3] = 1; a = t[me % 6];",
               "int t[40]; for (int i = 0; i <= 40; ++i) t[i] = i; a = t[me];",
               "a = (*(global int4*)(out + 1)).x; *(global int8*)(out + 65 + 8 * me) = a;",
               "int4 v = me; a = v[me];", "if (a == 0) __builtin_unreachable();");
  const std::string tier = GENERATE("reference", "generic", "tuned");
  CAPTURE(habit, tier);
  const Kernel habitual = kernel(R"(
      #define SYNC barrier(CLK_LOCAL_MEM_FENCE)
      int fallsOff(int a) { if (a == 1) return a; }
      kernel void k(global int* out) {
        local int s[64];
        int me = get_local_id(0), a = out[1000];)" +
                                     habit + "out[get_global_id(0)] = a; }",
                                 "-w -cl-std=CL3.0 -poclstatic-verify -poclstatic-tier=" + tier);
  CHECK_NOTHROW(run(habitual, {{4 * 37}, {37}}, zeros<int>(1024)));
}

TEST_CASE_METHOD(Fixture, "Work-items that return do not strand the others, however many barriers there are",
                 "[cpu]") {
  const std::string tier = GENERATE("reference", "generic", "tuned");
  CAPTURE(tier);
  const auto out = zeros<int>(8);
  run(kernel(R"(
      #define STEP(n) s[me] = a; barrier(CLK_LOCAL_MEM_FENCE); a += s[0] + 1; barrier(CLK_LOCAL_MEM_FENCE); if (me == n) return;
      kernel void k(global int* out) {
        local int s[8];
        int me = get_local_id(0), a = 0;
        STEP(1) STEP(2) STEP(3) STEP(4) STEP(7) STEP(9)
        out[me] = a;
      })",
             "-poclstatic-verify -poclstatic-tier=" + tier),
      {{8}, {8}}, out);
  CHECK(read(out) == std::vector{63, 0, 0, 0, 0, 63, 63, 0});
}

TEST_CASE_METHOD(Fixture, "Barriers in many branches still hold after some work-items have returned",
                 "[cpu]") {
  const std::string tier = GENERATE("reference", "generic", "tuned");
  CAPTURE(tier);
  constexpr int steps = 40;
  std::string source = R"(
      #define STEP(n) if (taken >> n & 1) { \
        s[me] = a; barrier(CLK_LOCAL_MEM_FENCE); a = 3 * s[(me + n) % 5] + me; barrier(CLK_LOCAL_MEM_FENCE); }
      kernel void k(global uint* out, ulong taken) {
        local uint s[8];
        uint me = get_local_id(0), a = me;
        if (me >= 5) return;)";
  const cl_ulong taken = 0x9e3779b97f;
  std::vector<cl_uint> expected{0, 1, 2, 3, 4, 0, 0, 0};
  for (int step = 0; step < steps; ++step) {
    source += "STEP(" + std::to_string(step) + ")";
    const std::vector before = expected;
    for (int me = 0; me < 5 && (taken >> step & 1) != 0; ++me)
      expected[me] = 3 * before[(me + step) % 5] + me;
  }
  const auto out = zeros<cl_uint>(8);
  run(kernel(source + "out[me] = a; }", "-poclstatic-verify -poclstatic-tier=" + tier), {{8}, {8}}, out,
      taken);
  CHECK(read(out) == expected);
}

TEST_CASE_METHOD(Fixture, "A private array at one index still holds each work-item's own values", "[cpu]") {
  const std::string tier = GENERATE("reference", "generic", "tuned");
  const auto [body, expected] = GENERATE(table<std::string, std::vector<int>>({
      {"if (n == 1) { STEP STEP } else if (n == 2) { STEP }"
       "if (own[n] == 3) return; SYNC; out[me] = 7;",
       {7, 7, 7, 0}},
      {"local int* at = s + me + (1 - own[n] % 2); if (me & 1) *at = me; SYNC; out[me] = *at;", {1, 1, 3, 3}},
  }));
  CAPTURE(tier, body);
  const auto out = zeros<int>(4);
  run(kernel(R"(
      #define SYNC barrier(CLK_LOCAL_MEM_FENCE)
      #define STEP s[me] = n; SYNC; out[me] = s[0] - n; SYNC;
      kernel void k(global int* out, int n, int length) {
        local int s[4];
        int me = get_local_id(0), own[40];
        for (int i = 0; i < length; ++i) own[i] = me;)" +
                 body + "}",
             "-poclstatic-width=1 -poclstatic-tier=" + tier),
      {{4}, {4}}, out, 0, 40);
  CHECK(read(out) == expected);
}
