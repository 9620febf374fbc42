#include <unistd.h>

#include <array>

#include "gpu.hpp"

using namespace test;

TEST_CASE_METHOD(Gpu, "a range beyond CUDA's grid runs each work-item once, with its ids") {
  const Kernel identify = kernel(R"(
    kernel void identify(global int* out) {
      const bool agree = get_global_id(1) == get_group_id(1) * get_enqueued_local_size(1) + get_local_id(1) + (1UL << 33);
      out[get_global_linear_id()] += agree && get_num_groups(1) == 70001 ? get_global_linear_id() : -1;
    })",
                                 "-cl-std=CL3.0");
  const auto out = zeros<int>(size_t{5} * 140'001);
  run(identify, {{5, 140'001}, {2, 2}, {7, size_t{1} << 33}}, out);
  CHECK((read(out) == counting(out.count)));
}

TEST_CASE_METHOD(Gpu, "a group may be as deep as the device says, and no deeper") {
  const size_t depth = infoList<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES).at(2);
  const auto most = info<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const Kernel number =
      kernel("kernel void number(global int* out) { out[get_global_id(2)] = get_local_id(2); }");
  const auto out = zeros<int>(depth);
  run(number, {{1, 1, depth}, {1, 1, depth}}, out);
  CHECK(read(out) == counting(depth));
  const std::array<size_t, 3> deeper{1, 1, depth + 1};
  CHECK(
      clEnqueueNDRangeKernel(queue, number, 3, nullptr, deeper.data(), deeper.data(), 0, nullptr, nullptr) ==
      (depth < most ? CL_INVALID_WORK_ITEM_SIZE : CL_INVALID_WORK_GROUP_SIZE));
}

TEST_CASE_METHOD(Gpu, "a kernel stays right across its variants") {
  const Kernel shift = kernel(R"(
    kernel void shift(global const int* in, global int* out, int by, local int* tile) {
      tile[get_local_id(0)] = in[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = tile[get_local_size(0) - 1] - (get_local_size(0) - 1 - get_local_id(0)) + by;
    })");
  constexpr size_t count = 8192;
  const auto in = buffer(counting(count));
  const auto out = zeros<int>(count);
  for (int launch = 0; launch < 30; ++launch) {
    run(shift, {{count}, {64}}, in, out, 3, Local{256});
    usleep(2000);
  }
  CHECK((read(out) == counting(count, 3)));
  for (size_t size = 1; size <= 1024; size *= 2) {
    run(shift, {{count}, {size}}, in, out, 4, Local{4 * size});
    run(shift, {{count}, {size}}, out, out, 1, Local{4 * size});
    CHECK((read(out) == counting(count, 5)));
  }
}

TEST_CASE_METHOD(Gpu, "all of local memory can be used beside a collective") {
  const auto bytes = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
  const auto out = zeros<int>(1024);
  run(kernel(R"(
    kernel void sum(global int* out, local int* all, int last) {
      all[last - get_local_id(0)] = 1;
      out[get_local_id(0)] = work_group_scan_exclusive_add(1) * all[last - get_local_id(0)];
    })",
             "-cl-std=CL3.0"),
      {{1024}, {1024}}, out, Local{bytes}, static_cast<int>(bytes / 4 - 1));
  CHECK(read(out) == counting(1024));
}

TEST_CASE_METHOD(Gpu, "threads that run several work-items run each once, up to the range's edges") {
  const Kernel number = kernel(R"(
    kernel void number(global int* out, int skipped) {
      const int i = get_global_linear_id();
      if (i != skipped) out[i] += i;
    })",
                               "-cl-std=CL3.0");
  for (const Range& range :
       {Range{{3'000'001}}, Range{{1025, 2051}, {16, 16}}, Range{{3, 1'000'003}}, Range{{1999, 1099, 1}}}) {
    const auto out =
        zeros<int>(std::reduce(range.global.begin(), range.global.end(), size_t{1}, std::multiplies{}));
    run(number, range, out, 70'000);
    std::vector<int> expected = counting(out.count);
    expected[70'000] = 0;
    CHECK((read(out) == expected));
  }
}

TEST_CASE_METHOD(Gpu, "a half can be stored byte by byte") {
  const auto out = zeros<cl_uchar>(4);
  run(kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    typedef struct __attribute__((packed)) { uchar low; half value; uchar unused; } Packed;
    kernel void store(global Packed* out, float x, float y) {
      out->low = as_ushort((half)x);
      out->value = y;
    })"),
      {{1}}, out, 5.25F, 7.25F);
  CHECK(read(out) == std::vector<cl_uchar>{0x40, 0x40, 0x47, 0});
}

TEST_CASE_METHOD(Gpu, "local arguments are aligned behind a kernel's own variables") {
  const auto out = zeros<cl_ulong>(1);
  run(kernel(R"(
    kernel void where(global ulong* out, local double16* passed) {
      volatile local char own[7];
      own[get_local_id(0)] = 1;
      volatile size_t address = (size_t)passed;
      *out = address % sizeof *passed + own[0];
    })"),
      {{1}}, out, Local{128});
  CHECK(read(out)[0] == 1);
}

TEST_CASE_METHOD(Gpu, "atomic addition keeps denormals") {
  const auto sum = zeros<float>(1);
  run(kernel("kernel void add(global atomic_float* sum) { atomic_fetch_add(sum, 0x1p-149f); }",
             "-cl-std=CL3.0"),
      {{64}}, sum);
  CHECK(read(sum)[0] == 0x1p-143F);
}

TEST_CASE_METHOD(Gpu, "atomic addition of a large number returns the denormal that it replaces") {
  const auto values = buffer<float>({0x1p-140F, 0, 0x1p-100F, 0, 0x1p-127F, 0});
  run(kernel(R"(kernel void add(global atomic_float* v, float large) {
        global float* old = (global float*)v + 1;
        old[0] = atomic_fetch_add(&v[0], large);
        old[2] = atomic_fetch_sub(&v[2], nextafter(large, 0));
        old[4] = atomic_fetch_add(&v[4], large * 0x1p-10f);
      })",
             "-cl-std=CL3.0"),
      {{1}}, values, 0x1p-100F);
  CHECK(read(values) == std::vector{0x1p-100F, 0x1p-140F, 0x1p-124F, 0x1p-100F, 0x1.00008p-110F, 0x1p-127F});
}

TEST_CASE_METHOD(Gpu, "a loop of exchanges adds once for each work-item, and sees each sum once") {
  constexpr size_t count = 100'000;
  const auto sum = zeros<float>(1);
  const auto seen = zeros<int>(count);
  run(kernel(R"(kernel void add(volatile global int* sum, global int* seen, float one) {
        int old;
        do old = *sum;
        while (atomic_cmpxchg(sum, old, as_int(as_float(old) + one)) != old);
        seen[(int)as_float(old)] = as_float(old);
      })"),
      {{count}}, sum, seen, 1.0F);
  CHECK(read(sum)[0] == count);
  CHECK((read(seen) == counting(count)));
}

TEST_CASE_METHOD(Gpu, "counts arrive whatever the size of their buffer") {
  const Kernel tally = kernel(R"(kernel void tally(global int* counts, uint bins) {
    const uint i = get_global_linear_id();
    if (i % 7 != 0) atomic_add(&counts[i % bins], 3);
    atomic_dec(counts);
  })",
                              "-cl-std=CL3.0");
  for (const Range& range : {Range{{1'100'001}}, Range{{1025, 1027}}}) {
    for (const cl_uint bins : {100U, 1U, 8192U, 9000U}) {
      CAPTURE(range.global, bins);
      std::vector<int> expected = counting(bins);
      const auto counts = buffer(expected);
      const size_t items =
          std::reduce(range.global.begin(), range.global.end(), size_t{1}, std::multiplies{});
      for (size_t item = 0; item < items; ++item) expected[item % bins] += item % 7 != 0 ? 3 : 0;
      expected[0] -= static_cast<int>(items);
      run(create(clCloneKernel, tally), range, counts, bins);
      CHECK((read(counts) == expected));
    }
  }
}

TEST_CASE_METHOD(Gpu, "wide accesses stop where the work-items do") {
  constexpr int count = 1'100'003;
  const auto values = buffer(counting(count + 9));
  run(kernel("kernel void add(global int* v, int n) { int i = get_global_id(0); if (i < n) ++v[i]; }"),
      {{count + 2}}, values, count);
  std::vector<int> expected = counting(values.count);
  std::iota(expected.begin(), expected.begin() + count, 1);
  CHECK((read(values) == expected));
}
