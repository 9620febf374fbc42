// Each kernel is compiled once, with no launch in sight, and must then be right for every launch.

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <limits>
#include <numeric>

#include "native/common.hpp"

using namespace test;

namespace {

template <class T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

size_t sizeAt(const std::vector<size_t>& sizes, size_t axis, size_t otherwise) {
  return axis < sizes.size() ? sizes[axis] : otherwise;
}

/// For each work-item, the sum of the global x of the work-items in its group.
std::vector<cl_ulong> groupSums(const Range& range) {
  std::vector<cl_ulong> sums{0};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t global = sizeAt(range.global, axis, 1);
    const size_t local = sizeAt(range.local, axis, 1);
    std::vector<cl_ulong> longer;
    for (size_t place = 0; place < global; ++place) {
      const size_t first = place / local * local;
      const size_t count = std::min(local, global - first);
      const size_t row = count * (first + sizeAt(range.offset, 0, 0)) + count * (count - 1) / 2;
      for (const cl_ulong sum : sums) longer.push_back(axis == 0 ? row : sum * count);
    }
    sums = longer;
  }
  return sums;
}

}  // namespace

TEST_CASE_METHOD(LevelFixture, "groups of any size and shape meet at their barriers") {
  const Kernel sum = kernel(atEachLevel(R"(
    kernel void sum(global ulong* out, local ulong* shared) {
      size_t id = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
      shared[id] = get_global_id(0);
      for (size_t step = 1; step < size; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % (2 * step) == 0 && id + step < size) shared[id] += shared[id + step];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_linear_id()] = shared[0];
    })"),
                            "sum");
  for (const Range& range : std::vector<Range>{{{1024}, {256}},
                                               {{7}, {1}},
                                               {{1000}, {37}},
                                               {{4096}, {4096}},
                                               {{64}, {16}, {size_t{1} << 40}},
                                               {{32, 32}, {16, 16}},
                                               {{9, 14}, {2, 5}, {3, 4}},
                                               {{32, 8, 8}, {16, 4, 4}},
                                               {{5, 6, 7}, {3, 4, 2}}}) {
    CAPTURE(range.global, range.local, range.offset);
    const std::vector<cl_ulong> expected = groupSums(range);
    const auto out = zeros<cl_ulong>(expected.size());
    run(sum, range, out, Local{4096 * sizeof(cl_ulong)});
    CHECK(read(out) == expected);
  }
}

TEST_CASE_METHOD(LevelFixture, "buffers may be of any size, or the same one") {
  const Kernel step = kernel(atEachLevel(R"(
    kernel void step_twice(global int* out, global const int* in, int by) {
      size_t i = get_global_id(0);
      out[i] = in[i] + by;
      out[i] = in[i] + by;
    })"),
                             "step_twice");
  for (const size_t count : {1, 1003, 1 << 20, 7 << 20}) {
    const auto in = buffer(counting<int>(count));
    const auto out = zeros<int>(count);
    run(step, {{count}}, out, in, 2);
    run(step, {{count}}, in, in, 1);
    std::vector<int> expected(count);
    std::iota(expected.begin(), expected.end(), 2);
    CHECK((read(out) == expected));
    CHECK((read(in) == expected));
  }
}

TEST_CASE_METHOD(LevelFixture, "arithmetic is exact in each precision, whatever mode the host is in") {
  const Kernel compute = kernel(atEachLevel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void compute(global double* out) {
      int i = get_global_id(0);
      float x = i * 0.75f;
      out += 6 * i;
      out[0] = fma(x, 1 + 0x1p-23f, -x);
      out[1] = rint(x) + floor((double)x);
      out[2] = (half)x * 2;
      out[3] = i * FLT_MIN / 256;
      out[4] = (float)(i + (1 << 24));
      out[5] = exp(x / 16);
    })"),
                                "compute");
  const auto out = zeros<double>(600);
  std::fesetround(FE_UPWARD);
  run(compute, {{100}}, out);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(mode == FE_UPWARD);
  const std::vector<double> results = read(out);
  for (int i = 0; i < 100; ++i) {
    const double x = i * 0.75;
    const std::vector<double> exact{x * 0x1p-23, std::rint(x) + std::floor(x), 2 * x, i * 0x1p-134,
                                    static_cast<float>(i + (1 << 24))};
    REQUIRE(std::vector(&results[6 * i], &results[6 * i + 5]) == exact);
    REQUIRE(std::abs(results[6 * i + 5] / std::exp(x / 16) - 1) < 3 * 0x1p-23);
  }
}

TEST_CASE_METHOD(LevelFixture, "a signalling NaN is a NaN like any other") {
  const Kernel compare = kernel(atEachLevel(R"(
    kernel void compare(global float4* values) {
      float x = values[get_global_id(0)].x;
      values[get_global_id(0)] = (float4)(fmax(x, 2), fmin(3, x), x > 4 ? x : 4, convert_ushort_sat(x));
    })"),
                                "compare");
  const auto values = buffer(std::vector<float>(80, std::numeric_limits<float>::signaling_NaN()));
  run(compare, {{20}}, values);
  const std::vector<float> results = read(values);
  for (size_t at = 0; at < results.size(); ++at)
    REQUIRE(results[at] == std::array<float, 4>{2, 3, 4, 0}[at % 4]);
}

TEST_CASE_METHOD(LevelFixture, "a function that needs every register still returns") {
  const Kernel multiply = kernel(atEachLevel(R"(
    __attribute__((intel_reqd_sub_group_size(16))) kernel void multiply(global ulong* values) {
      values[get_global_id(0)] = work_group_scan_inclusive_mul(values[get_global_id(0)]);
    })"),
                                 "multiply");
  std::vector<cl_ulong> expected(70, 3);
  const auto values = buffer(expected);
  run(multiply, {{70}, {70}}, values);
  std::partial_sum(expected.begin(), expected.end(), expected.begin(), std::multiplies());
  CHECK(read(values) == expected);
}

TEST_CASE_METHOD(LevelFixture, "three longs are narrowed to three bytes") {
  const Kernel narrow = kernel(atEachLevel(R"(
    kernel void narrow(global uchar* out, global long3* in) { vstore3(convert_uchar3(*in), 0, out); })",
                                           "-poclstatic-width=1"),
                               "narrow");
  const auto out = zeros<cl_uchar>(4);
  run(narrow, {{1}}, out, buffer<cl_long>({1, 2, 3, 4}));
  CHECK(read(out) == std::vector<cl_uchar>{1, 2, 3, 0});
}

TEST_CASE_METHOD(LevelFixture, "tables, variables, calls and divergent control flow are linked") {
  const Kernel walk = kernel(atEachLevel(R"(
    constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
    global int base = 1000;
    typedef struct { int cells[300]; } Block;
    __attribute__((noinline)) int pick(const Block* block, int i) {
      switch (i % 6) {
        case 0: return block->cells[i];
        case 1: return primes[i % 8];
        case 2: return i * i;
        case 3: return -i;
        case 4: return i / 7;
        default: return base;
      }
    }
    kernel void walk(global int* out, global const Block* in) {
      Block block = *in;
      int i = get_global_id(0), steps = 0;
      for (int n = i + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) steps++;
      out[i] = pick(&block, i) + steps;
    })",
                                         "-poclstatic-noinline"),
                             "walk");
  constexpr std::array primes{2, 3, 5, 7, 11, 13, 17, 19};
  std::vector<int> expected;
  for (int i = 0; i < 300; ++i) {
    expected.push_back(std::array{i, primes[i % 8], i * i, -i, i / 7, 1000}[i % 6]);
    for (int n = i + 1; n != 1; n = n % 2 != 0 ? 3 * n + 1 : n / 2) ++expected.back();
  }
  const auto out = zeros<int>(300);
  run(walk, {{300}}, out, buffer(counting<int>(300)));
  CHECK(read(out) == expected);
}

TEST_CASE_METHOD(LevelFixture, "sub-groups have the size that the API reports, and atomics lose nothing") {
  const Kernel count = kernel(atEachLevel(R"(
    kernel void count(global uint* totals) {
      uint members = sub_group_reduce_add(1);
      if (get_sub_group_local_id() == 0) atomic_add(totals, members);
      atomic_max(totals + 1, members);
    })"),
                              "count");
  const auto totals = zeros<cl_uint>(2);
  const size_t local = 100;
  run(count, {{100'000}, {local}}, totals);
  const auto size = info<size_t>(clGetKernelSubGroupInfo, count, device,
                                 CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof local, &local);
  CHECK(read(totals) == std::vector<cl_uint>{100'000, static_cast<cl_uint>(size)});
}

TEST_CASE_METHOD(LevelFixture, "images may have any format") {
  const Kernel fetch = kernel(atEachLevel(R"(
    kernel void fetch(global float* out, read_only image2d_t image) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      out[at.y * 20 + at.x] = read_imagef(image, at).x;
    })"),
                              "fetch");
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 20, 3, 0, 0, 0, 0, 0, 0, {}};
  for (const cl_image_format& format :
       {cl_image_format{CL_RGBA, CL_UNORM_INT8}, {CL_RGBA, CL_FLOAT}, {CL_RG, CL_HALF_FLOAT}}) {
    const Memory image = create(clCreateImage, context, CL_MEM_READ_WRITE, &format, &shape, nullptr);
    const std::array<float, 4> colour{1, 0, 0, 0};
    const std::array<size_t, 3> origin{};
    const std::array<size_t, 3> region{20, 3, 1};
    check(clEnqueueFillImage(queue, image, colour.data(), origin.data(), region.data(), 0, nullptr, nullptr));
    const auto out = zeros<float>(60);
    run(fetch, {{20, 3}}, out, image);
    CHECK(read(out) == std::vector<float>(60, 1));
  }
}

TEST_CASE_METHOD(LevelFixture, "a kernel enqueues another, which may flush denormals") {
  const Kernel parent = kernel(atEachLevel(R"(
    kernel void parent(global float* out, float least) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(50),
                     ^{ out[get_global_id(0)] *= least; });
    })",
                                           "-cl-denorms-are-zero"),
                               "parent");
  const std::array<cl_queue_properties, 3> onDevice{
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
  const Queue children = create(clCreateCommandQueueWithProperties, context, device, onDevice.data());
  const auto out = buffer(std::vector<float>(50, 0.5F));
  run(parent, {{1}}, out, 0x1p-126F);
  CHECK(read(out) == std::vector<float>(50, 0));
}

TEST_CASE_METHOD(Fixture, "fills and copies are right within the cache and past it") {
  const auto cache = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  for (const size_t count : {size_t{1001}, cache / sizeof(int) + 1001}) {
    const auto source = zeros<int>(count);
    const auto target = zeros<int>(count);
    const int pattern = 0x01020304;
    const size_t size = (count - 2) * sizeof(int);
    check(
        clEnqueueFillBuffer(queue, source, &pattern, sizeof pattern, sizeof(int), size, 0, nullptr, nullptr));
    check(
        clEnqueueCopyBuffer(queue, source, target, sizeof(int), 2 * sizeof(int), size, 0, nullptr, nullptr));
    std::vector<int> expected(count, pattern);
    expected[0] = expected[1] = 0;
    CHECK((read(target) == expected));
  }
}
