// What this target lowers in a way of its own. These cases run on a real GPU as well.
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <thread>

#include "cuda/gpu.hpp"

using namespace test;
using Catch::Matchers::ContainsSubstring;

TEST_CASE_METHOD(Gpu, "what the back end cannot take is rewritten, with the same result") {
  const auto [definitions, statements, expected] = GENERATE(table<std::string, std::string, cl_long>({
      {"",
       "_BitInt(13) x = in[1] * 1000; x *= 5; x >>= 2; volatile _BitInt(13) y = x; return y < 0 ? y / 3 : 0;",
       -266},
      {"", "unsigned _BitInt(40) x = -in[1]; for (int i = 0; i < in[2]; ++i) x += x; return x;",
       (1L << 40) - 4},
      {"", "return as_long((short4)(in[1], in[2], in[3], in[0])) + as_uchar8((long)in[3] << 40).s5;",
       0x3'0002'0004},
      {"", "return rotate(in[3], 31 * in[1]) + (long)bit_reverse((ushort)in[1]) + __builtin_bswap32(in[2]);",
       INT32_MIN + 1L + 0x8000 + 0x200'0000},
      {"typedef struct { char c; long l[2]; } S;"
       "__attribute__((noinline)) S next(S s) { s.l[s.c] += s.c; return s; }",
       "S s = {in[1], {10, 20}}; for (int i = 0; i < in[3]; ++i) s = next(s); return s.l[0] + s.l[1];", 33},
      {"__attribute__((noinline)) int* later(int* a, int* b) { return *a < *b ? b : a; }",
       "int own = 7; int* p = later(&own, in + 2); return *p + (to_private(p) ? 100 : 0) + *later(in, in + "
       "3);",
       110},
      {"constant short odd[] = {1, 3, 5}; constant struct { char c; int i; } pairs[] = {{1, 20}, {3, 40}};",
       "constant short* p = in[1] ? odd + 1 : 0; return p[in[1]] + pairs[in[1]].i + \"text\"[in[2]];",
       45 + 'x'},
      {"",
       "global atomic_float* f = (global atomic_float*)in; atomic_store(f, 1.5f); atomic_fetch_max(f, 4.0f);"
       "return atomic_fetch_add(f, 1.0f) + rint(exp2((float)in[3]));",
       12},
      {"constant uchar large[70000] = {[69999] = 9};", "return large[69998 + in[1]];", 9},
      {"",
       "int a[9] = {1, 2, 3}; __builtin_memmove(a + in[1], a, 4 * in[3]); return a[in[3]] + 10 * a[in[2]] + "
       "a[8];",
       23},
      {"",
       "long16 a[2] = {1, 2}; volatile size_t at = (size_t)a; return at % 128 + a[in[1]].s3 + "
       "(ushort)(70000L * in[1]);",
       4466},
      {"", "switch ((long)in[2] << 40) { case 1: case 2L << 40: return 5; case 3: return 6; } return 7;", 5},
  }));
  INFO(statements);
  const auto out = zeros<cl_long>(1);
  run(kernel(definitions + "long f(global int* in) {" + statements + "}" +
                 "kernel void k(global long* out, global int* in) { *out = f(in); }",
             "-cl-std=CL3.0"),
      {{1}}, out, buffer(counting(4)));
  CHECK(read(out)[0] == expected);
}

TEST_CASE_METHOD(Gpu, "a generic pointer knows its address space after it has been in memory") {
  const auto value = buffer<int>({1});
  run(kernel(R"(kernel void k(global int* v) {
        int own;
        int* volatile p = *v ? (int*)&own : v;
        *v = !to_local(p) + 2 * !to_global(p);
      })",
             "-cl-std=CL3.0"),
      {{1}}, value);
  CHECK(read(value)[0] == 3);
}

TEST_CASE_METHOD(Gpu, "vectors use the driver's math, as scalars do") {
  const std::string source = R"(kernel void k(global float4* f, global double2* d, global int2* n) {
    *f = tanh(*f) + native_exp(*f);
    *d = pown(*d, *n);
  })";
  CHECK_THAT(compileOffline(source, "--target=spirv --emit=assembly"),
             ContainsSubstring(" tanh ") && ContainsSubstring(" native_exp ") && ContainsSubstring(" pown "));
}

TEST_CASE_METHOD(Gpu, "what cannot be rewritten fails the build, with the kernel's name") {
  CHECK_THAT(buildError("kernel void wide(global long* v) { *v = (_BitInt(100))v[0] * v[1] >> 70; }"),
             ContainsSubstring("kernel 'wide'") && ContainsSubstring("integers of 100 bits"));
}

TEST_CASE_METHOD(Gpu, "ids and sub-groups are right across the grids of a long, ragged range") {
  const std::string lane = GENERATE("get_local_linear_id() % 16", "get_sub_group_local_id()");
  const Kernel identify = kernel(R"(
    __attribute__((intel_reqd_sub_group_size(16))) kernel void identify(global int* out) {
      bool agree = get_num_groups(1) == 1501 && LANE == get_local_linear_id() % 16;
      for (int axis = 0; axis < 3; ++axis) {
        const size_t before = get_group_id(axis) * get_enqueued_local_size(axis);
        agree &= get_global_id(axis) == get_global_offset(axis) + before + get_local_id(axis);
        agree &= get_local_size(axis) == min(get_enqueued_local_size(axis), get_global_size(axis) - before);
      }
      out[get_global_linear_id()] += agree ? get_global_linear_id() : -1;
    })",
                                 "-cl-std=CL3.0 -DLANE=\"" + lane + "\"");
  const auto out = zeros<int>(size_t{7} * 4501 * 3);
  run(identify, {{7, 4501, 3}, {5, 3, 2}, {7, size_t{1} << 33, 0}}, out);
  CHECK((read(out) == counting(out.count)));
}

TEST_CASE_METHOD(Gpu, "the sub-group functions that need no extension work, also in a short sub-group") {
  const auto wrong = zeros<int>(24);
  run(kernel(R"(
    __attribute__((intel_reqd_sub_group_size(16))) kernel void compare(global int* wrong) {
      const int lane = get_sub_group_local_id(), size = get_sub_group_size();
      wrong[get_global_id(0)] =
          (sub_group_reduce_add(lane + 1L) != size * (size + 1) / 2) |
          (sub_group_scan_inclusive_add(0.5f) != (lane + 1) * 0.5f) << 1 |
          (sub_group_scan_exclusive_min((char)-lane) != (lane ? 1 - lane : CHAR_MAX)) << 2 |
          (sub_group_scan_exclusive_max((ushort)(40000 + lane)) != (lane ? 39999 + lane : 0)) << 3 |
          (!sub_group_any(lane == 9) != (size == 8)) << 4 | (!sub_group_all(lane < 8) != (size == 16)) << 5 |
          (sub_group_broadcast((long)lane << 40, 7) != 7L << 40) << 6 |
          (sub_group_shuffle_xor(lane, 5) != (lane ^ 5)) << 7;
    })",
             "-cl-std=CL3.0"),
      {{24}, {24}}, wrong);
  CHECK(read(wrong) == std::vector<int>(24));
}

TEST_CASE_METHOD(Gpu, "launches that are in flight together each see their own image") {
  const Kernel measure = kernel(
      "kernel void measure(read_only image1d_t image, global int* out, int at) { out[at] = "
      "get_image_width(image); }");
  const auto out = zeros<int>(20);
  for (int index = 0; index < 20; ++index) {
    const cl_image_format format{CL_R, CL_FLOAT};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE1D;
    shape.image_width = index + 1;
    const Memory image = create(clCreateImage, context, 0, &format, &shape, nullptr);
    setArguments(measure, image, out, index);
    enqueue(measure, {{1}});
  }
  CHECK(read(out) == counting(20, 1));
}

TEST_CASE_METHOD(Gpu, "a box larger than the driver's blocks arrives whole, both ways") {
  constexpr size_t row = 1001;
  const std::vector<int> sent = counting(row * 700 * 2);
  const auto values = zeros<int>(sent.size());
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> region{(row - 1) * sizeof(int), 700, 2};
  const auto transfer = [&](auto call, auto* host) {
    check(call(queue, values, CL_TRUE, origin.data(), origin.data(), region.data(), 0, 0, row * sizeof(int),
               0, host, 0, nullptr, nullptr));
  };
  transfer(clEnqueueWriteBufferRect, sent.data());
  CHECK(read(values)[(row - 1) * 1399] == sent[row * 1399]);
  std::vector<int> received(sent.size());
  for (size_t at = row - 1; at < sent.size(); at += row) received[at] = sent[at];
  transfer(clEnqueueReadBufferRect, received.data());
  CHECK((received == sent));
}

TEST_CASE_METHOD(Gpu, "threads build programs and launch one kernel at once") {
  const Program shared = build(incrementSource);
  std::array<std::vector<int>, 4> results;
  std::vector<std::jthread> threads(results.size());
  for (size_t index = 0; index < results.size(); ++index) {
    threads[index] = std::jthread([&, index] {
      const Queue own = create(clCreateCommandQueueWithProperties, context, device, nullptr);
      const Kernel increment = kernel(shared, "increment");
      const auto values = zeros<int>(3);
      run(kernel("kernel void set(global int* v) { v[get_global_id(0)] = get_global_id(0) + " +
                 std::to_string(index) + "; }"),
          {{3}}, values);
      setArguments(increment, values);
      const size_t count = 3;
      for (int turn = 0; turn < 300; ++turn)
        check(clEnqueueNDRangeKernel(own, increment, 1, nullptr, &count, nullptr, 0, nullptr, nullptr));
      check(clFinish(own));
      results[index] = read(values);
    });
  }
  threads.clear();
  for (int index = 0; index < 4; ++index) CHECK(results[index] == counting(3, 300 + index));
}

TEST_CASE_METHOD(Gpu, "a binary with SPIR-V from poclstatic-cc runs") {
  const std::string source = "constant int by[] = {3, 5}; kernel void k(global int* v) { v[1] *= by[v[1]]; }";
  CHECK_THAT(compileOffline(source, "--target=spirv --emit=assembly"),
             ContainsSubstring("OpEntryPoint Kernel"));
  const Program loaded = fromBinary(compileOffline(source, "--target=spirv"));
  check(clBuildProgram(loaded, 1, &device, "", nullptr, nullptr));
  const auto values = buffer(counting(2));
  run(kernel(loaded, "k"), {{1}}, values);
  CHECK(read(values)[1] == 5);
}
