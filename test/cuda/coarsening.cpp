// Code that is shaped for large launches, checked against plain C++.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <climits>

#include "gpu.hpp"

using namespace test;

namespace {

struct Coarsened : Gpu {
  std::string options = std::string("-cl-std=CL3.0 -poclstatic-items=") + GENERATE("1", "2", "4");
};

template <class Formula>
std::vector<int> tabulate(size_t count, Formula formula) {
  std::vector<int> values = counting(count);
  std::ranges::transform(values, values.begin(), formula);
  return values;
}

}  // namespace

TEST_CASE_METHOD(Coarsened,
                 "groups that share a block keep their local memory apart, however many there are") {
  const Kernel sum = kernel(R"(
    kernel void sum(global int* out, local int* partial, int skipped) {
      local int own, common[64];
      const int lid = get_local_linear_id(), group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
      partial[lid] = 0;
      if (group != skipped) for (int turn = 0; turn < group % 3; ++turn) partial[lid] += lid;
      common[lid] = 2 * lid;
      if (lid == 7) own = group;
      for (int half_ = 32; half_ > 0; half_ /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < half_) partial[lid] += partial[lid + half_];
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[64 * group + lid] += partial[0] + 10000 * own + common[63 - lid];
    })",
                            options);
  for (const size_t groups : {1, 4, 7, 1001}) {
    for (const Range& range : {Range{{64 * groups}, {64}}, Range{{16 * 3, 4 * groups}, {16, 4}}}) {
      CAPTURE(options, range.global);
      const auto out = zeros<int>(64 * groups * (range.global.size() == 1 ? 1 : 3));
      run(create(clCloneKernel, sum), range, out, Local{256}, 2);
      CHECK((read(out) == tabulate(out.count, [](int i) {
               const int group = i / 64;
               return (group == 2 ? 0 : group % 3 * 2016) + 10000 * group + 2 * (63 - i % 64);
             })));
    }
  }
}

TEST_CASE_METHOD(Coarsened, "groups without a barrier keep their local memory apart, also at their bound") {
  constexpr int count = 1000;
  const auto values = buffer(counting(count));
  run(kernel(R"(
    kernel void spill(global int* v, int count, int zero) {
      local int slots[256][2];
      const int i = get_global_id(0);
      if (i >= count) return;
      local int* own = slots[(get_local_id(0) + 32 * get_group_id(0)) % 256];
      own[0] = v[i];
      own[1] = 0;
      for (int turn = 0; turn < 99 * (i % 256 / 32); ++turn) own[1 + zero * turn] += zero;
      v[i] = own[zero] + 1;
    })",
             options),
      {{1024}, {256}}, values, count, 0);
  CHECK(read(values) == counting(count, 1));
}

TEST_CASE_METHOD(Coarsened, "groups meet at barriers as often as each has to") {
  const auto out = zeros<int>(64 * 9);
  run(kernel(R"(
    kernel void rotate_(global int* out) {
      local int ring[64];
      int value = get_global_id(0);
      for (int turn = 0; turn < get_group_id(0); ++turn) {
        ring[get_local_id(0)] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = ring[(get_local_id(0) + 1) % 64];
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      out[get_global_id(0)] = value;
    })",
             options),
      {{out.count}, {64}}, out);
  CHECK(read(out) == tabulate(out.count, [](int i) { return i / 64 * 64 + (i + i / 64) % 64; }));
}

TEST_CASE_METHOD(Coarsened,
                 "work-items that share a loop keep their own sums, up to the bounds that they check") {
  constexpr int side = 67;
  const auto in = buffer(counting(side * side));
  const auto out = zeros<int>(side * side);
  run(kernel(R"(
    kernel void square(global const int* in, global int* out, int side) {
      const int x = get_global_id(0), y = get_global_id(1);
      if (x >= side || y >= side) return;
      for (int k = 0; k < side; ++k) out[y * side + x] += abs(in[y * side + k] - in[x * side + k]);
    })",
             options),
      {{80, 80}, {16, 16}}, in, out, side);
  CHECK(read(out) == tabulate(out.count, [](int i) { return side * side * std::abs(i / side - i % side); }));
}

TEST_CASE_METHOD(Gpu, "a strided loop takes each of its rounds, also next to the largest index") {
  const Kernel walk = kernel(R"(
    kernel void walk(global const uint* in, global uint* out, int first, int last) {
      uint hash = 0;
      for (int i = first + get_global_id(0); i <= last; i += get_global_size(0)) hash = 3 * hash + in[i - first];
      out[get_global_id(0)] = hash;
    })",
                             "-poclstatic-tier=tuned");
  constexpr int items = 50;
  const auto in = buffer(counting(40 * items));
  const auto out = zeros<cl_uint>(items);
  for (const int length : {0, 1, 16 * items, 17 * items - 7, 40 * items}) {
    for (const int first : {0, -700, INT_MAX - length - items}) {
      std::vector<cl_uint> expected(items);
      for (int i = 0; i < length; ++i) expected[i % items] = 3 * expected[i % items] + i;
      run(walk, {{items}}, in, out, first, first + length - 1);
      CHECK(read(out) == expected);
    }
  }
}

TEST_CASE_METHOD(Gpu, "a loop whose index is narrower than its end takes each of its rounds") {
  const Kernel walk = kernel(R"(
    kernel void walk(global const uint* in, global uint* out, uint first, ulong end) {
      uint hash = 0;
      for (uint i = first; i < end; i += 3) hash = 3 * hash + in[i - first];
      *out = hash;
    })",
                             "-poclstatic-tier=tuned");
  const auto in = buffer(counting(200));
  const auto out = zeros<cl_uint>(1);
  for (const cl_uint length : {1, 48, 49, 200}) {
    for (const cl_uint first : {0U, UINT_MAX - length - 3}) {
      cl_uint expected = 0;
      for (cl_uint i = 0; i < length; i += 3) expected = 3 * expected + i;
      run(walk, {{1}}, in, out, first, cl_ulong{first} + length);
      CHECK(read(out)[0] == expected);
    }
  }
}

TEST_CASE_METHOD(Gpu, "large objects are copied and cleared to their last byte") {
  for (const size_t words : {33, 128, 1001}) {
    const auto values = buffer(counting(4 * words));
    run(kernel(R"(
      typedef struct { int words[WORDS]; } Block;
      kernel void shift(global Block* blocks, int to) {
        blocks[to] = blocks[to + 2];
        blocks[to + 2] = (Block){{0}};
      })",
               "-DWORDS=" + std::to_string(words)),
        {{1}}, values, 0);
    const int size = static_cast<int>(words);
    CHECK(read(values) == tabulate(4 * words, [&](int i) {
            return i < size ? i + 2 * size : i / size == 2 ? 0 : i;
          }));
  }
}
