// Work-item functions, and the collectives of work-groups and sub-groups.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "numbers.hpp"

namespace test {
namespace {

using Real = long double;

struct Operation {
  std::string name;
  Real identity;
  std::function<Real(Real, Real)> combine;
};

std::vector<Operation> operations(const Type& type) {
  std::vector<Operation> all{
      {"add", 0, std::plus{}},
      {"mul", 1, std::multiplies{}},
      {"min", type.isFloat() ? INFINITY : static_cast<Real>(type.highest()),
       [](Real a, Real b) { return std::min(a, b); }},
      {"max", type.isFloat() ? -INFINITY : static_cast<Real>(type.lowest()),
       [](Real a, Real b) { return std::max(a, b); }},
  };
  if (type.isFloat()) return all;
  const auto bitwise = [&type](auto combine) {
    return [&type, combine](Real a, Real b) { return type.value(combine(type.encode(a), type.encode(b))); };
  };
  all.push_back({"and", type.value(type.mask()), bitwise(std::bit_and{})});
  all.push_back({"or", 0, bitwise(std::bit_or{})});
  all.push_back({"xor", 0, bitwise(std::bit_xor{})});
  return all;
}

/// Sums and products of these are exact in any order.
Real sample(const Type& type, size_t i) {
  if (i % 23 == 5) return type.isSigned ? -2 : 2;
  return i % 31 == 9 ? 3 : 1;
}

/// An expression in x, and its value for the work-item with a linear id.
struct Collective {
  std::string expression;
  std::function<Real(size_t)> expected;
};

/// Combines the samples of [first, last) whose work-items are active.
Real combined(const Type& type, const Operation& operation, size_t first, size_t last, size_t idleEvery) {
  Real total = operation.identity;
  for (size_t i = first; i < last; ++i) {
    if (i % idleEvery != idleEvery - 1) total = operation.combine(total, sample(type, i));
  }
  return total;
}

constexpr size_t groupSize = 70;
constexpr size_t noneIdle = groupSize + 1;

/// The reduction and both scans of each operation, over runs of `span` work-items.
std::vector<Collective> arithmetic(const Type& type, const std::string& prefix, size_t span,
                                   size_t idleEvery) {
  std::vector<Collective> collectives;
  for (const Operation& operation : operations(type)) {
    const auto upTo = [=, &type](size_t i, size_t last) {
      return combined(type, operation, i / span * span, last, idleEvery);
    };
    const std::string call = operation.name + "(x)";
    collectives.push_back({prefix + "_reduce_" + call,
                           [=](size_t i) { return upTo(i, std::min((i / span + 1) * span, groupSize)); }});
    collectives.push_back({prefix + "_scan_inclusive_" + call, [=](size_t i) { return upTo(i, i + 1); }});
    collectives.push_back({prefix + "_scan_exclusive_" + call, [=](size_t i) { return upTo(i, i); }});
  }
  return collectives;
}

struct GroupFixture : NumberFixture {
  static constexpr size_t lanes = 16;

  /// Runs one group of 7 by 5 by 2, in which i is the linear id. The first `compared` are checked.
  void checkCollectives(const Type& type, const std::vector<Collective>& collectives,
                        size_t idleEvery = noneIdle, size_t compared = groupSize) const {
    std::string source =
        "typedef " + type.name +
        " T; __attribute__((intel_reqd_sub_group_size(16)))"
        "kernel void collect(global T* in, global T* out) { uint i = get_local_linear_id(); T x = in[i];\n";
    if (idleEvery != noneIdle) source += filled("if (i % $ == $ - 1) return;\n", std::to_string(idleEvery));
    for (size_t index = 0; index < collectives.size(); ++index) {
      source +=
          "out[i + " + std::to_string(index * groupSize) + "] = " + collectives[index].expression + ";\n";
    }
    std::vector<Bits> in(groupSize);
    for (size_t i = 0; i < groupSize; ++i) in[i] = type.encode(sample(type, i));
    const auto out = pack(type, std::vector<Bits>(collectives.size() * groupSize));
    run(modernKernel(source + "}"), {{7, 5, 2}, {7, 5, 2}}, pack(type, in), out);
    const auto bytes = read(out);
    for (size_t index = 0; index < collectives.size(); ++index) {
      std::vector<Bits> actual;
      std::vector<Bits> expected;
      for (size_t i = 0; i < compared; ++i) {
        if (i % idleEvery == idleEvery - 1) continue;
        actual.push_back(unpack(type, bytes, (index * groupSize + i) * type.bits / 8));
        expected.push_back(type.encode(collectives[index].expected(i)));
      }
      INFO(collectives[index].expression << " of " << type.name);
      CHECK(actual == expected);
    }
  }
};

TEST_CASE_METHOD(NumberFixture,
                 "work-item functions, with a last group that is short and an axis past the end") {
  const auto out = zeros<cl_ulong>(35);
  run(modernKernel(R"(
    kernel void last(global ulong* out) {
      if (get_global_linear_id() != 34) return;
      for (uint axis = 0; axis < 4; ++axis) {
        vstore8((ulong8)(get_global_id(axis), get_local_id(axis), get_group_id(axis), get_global_offset(axis),
                         get_global_size(axis), get_local_size(axis), get_enqueued_local_size(axis),
                         get_num_groups(axis)), axis, out);
      }
      vstore3((ulong3)(get_work_dim(), get_local_linear_id(), get_global_id(-1)), 0, out + 32);
    })"),
      {{7, 5}, {4, 3}, {10, 20}}, out);
  CHECK(read(out) == std::vector<cl_ulong>{16, 2, 1, 10, 7, 3, 4, 2, 24, 1, 1, 20, 5, 2, 3, 2, 0, 0,
                                           0,  0, 1, 1,  1, 1, 0, 0, 0,  0, 1, 1,  1, 1, 2, 5, 0});
}

TEST_CASE_METHOD(GroupFixture, "work-group reductions, scans and broadcasts") {
  for (const Type& type : allTypes().subspan(4)) {
    auto collectives = arithmetic(type, "work_group", groupSize, noneIdle);
    collectives.push_back({"work_group_broadcast((T)i, 3, 2, 1)", [](size_t) { return 52; }});
    collectives.push_back({"work_group_broadcast(x, 2, 1, 0)", [](size_t) { return 3; }});
    checkCollectives(type, collectives);
  }
}

TEST_CASE_METHOD(GroupFixture, "consecutive work-group collectives of different sizes keep apart") {
  checkCollectives(
      typeNamed("long"),
      {{"work_group_scan_inclusive_add(1)", [](size_t i) { return i + 1; }},
       {"work_group_scan_exclusive_add(1L << 33)", [](size_t i) { return i << 33; }},
       {"work_group_reduce_max(work_group_scan_inclusive_add(1.0f))", [](size_t) { return groupSize; }},
       {"work_group_any(i == 69 ? 256 : 0) != 0", [](size_t) { return 1; }},
       {"work_group_all(i + 1) != 0", [](size_t) { return 1; }},
       {"work_group_all(i)", [](size_t) { return 0; }},
       {"work_group_scan_exclusive_logical_and(i ^ 9) != 0", [](size_t i) { return i <= 9; }}});
}

TEST_CASE_METHOD(GroupFixture,
                 "sub-group reductions and scans, with idle work-items and a short last sub-group") {
  for (const Type& type : allTypes()) {
    auto collectives = arithmetic(type, "sub_group_non_uniform", lanes, 3);
    for (const Operation& operation : operations(type)) {
      collectives.push_back({"sub_group_clustered_reduce_" + operation.name + "(x, 4)", [=, &type](size_t i) {
                               return combined(type, operation, i / 4 * 4, std::min(i / 4 * 4 + 4, groupSize),
                                               3);
                             }});
    }
    checkCollectives(type, collectives, 3);
  }
  const Type& real = typeNamed("float");
  auto uniform = arithmetic(real, "sub_group", lanes, noneIdle);
  std::erase_if(uniform,
                [](const Collective& collective) { return collective.expression.ends_with("mul(x)"); });
  checkCollectives(real, uniform);
}

TEST_CASE_METHOD(GroupFixture, "sub-group shuffles") {
  const auto from = [](auto lane) {
    return [=](size_t i) { return i / lanes * lanes + lane(i % lanes) % lanes; };
  };
  for (const Type& type : allTypes()) {
    std::vector<Collective> shuffles{
        {"sub_group_shuffle((T)i, i * 5 % 16)", from([](size_t lane) { return lane * 5; })},
        {"sub_group_shuffle_xor((T)i, 6)", from([](size_t lane) { return lane ^ 6; })},
        {"sub_group_shuffle_up((T)i, i % 2)", from([](size_t lane) { return lane - lane % 2; })},
        {"sub_group_shuffle_down((T)i, 1 - i % 2)", from([](size_t lane) { return lane | 1; })},
        {"sub_group_rotate((T)i, -3)", from([](size_t lane) { return lane + 13; })},
        {"sub_group_clustered_rotate((T)i, 1, 4)",
         from([](size_t lane) { return lane / 4 * 4 + (lane + 1) % 4; })},
        {"sub_group_broadcast((" + type.vector(3) + ")((T)0, x, (T)i), 7).z", from([](size_t) { return 7; })},
    };
    if (type.bits >= 32) {
      shuffles.push_back(
          {"intel_sub_group_shuffle_down((T)i, (T)(i + 16), 5)", [](size_t i) { return i + 5; }});
      shuffles.push_back({"intel_sub_group_shuffle_up((T)i, (T)(i + 16), i % 16)",
                          [](size_t i) { return i / 16 * 16 + 16; }});
      shuffles.push_back(
          {"intel_sub_group_shuffle_up((T)i, (T)(i + 16), 9)", [](size_t i) { return i + 7; }});
    }
    checkCollectives(type, shuffles, noneIdle, 4 * lanes);
  }
}

TEST_CASE_METHOD(GroupFixture, "sub-group queries, votes and ballots") {
  constexpr size_t idleEvery = 3;
  const auto active = [](size_t i) {
    unsigned mask = 0;
    for (size_t other = i / lanes * lanes; other < std::min((i / lanes + 1) * lanes, groupSize); ++other) {
      if (other % idleEvery != idleEvery - 1) mask |= 1U << other % lanes;
    }
    return mask;
  };
  const auto own = [](size_t i) { return 1U << i % lanes; };
  const auto first = [=](size_t i) { return i / lanes * lanes + std::countr_zero(active(i)); };
  checkCollectives(
      typeNamed("uint"),
      {{"get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id()",
        [](size_t i) { return i; }},
       {"get_sub_group_size()", [](size_t i) { return i < 64 ? 16 : 6; }},
       {"get_num_sub_groups() * get_enqueued_num_sub_groups()", [](size_t) { return 25; }},
       {"sub_group_ballot(1).x", active},
       {"sub_group_elect() != 0", [=](size_t i) { return i == first(i); }},
       {"sub_group_broadcast_first(i)", first},
       {"sub_group_non_uniform_any(i == 21 || i == 2) != 0", [](size_t i) { return i / lanes == 1; }},
       {"sub_group_non_uniform_all(i % 3 != 2 && i != 21) != 0", [](size_t i) { return i / lanes != 1; }},
       {"sub_group_non_uniform_all_equal(i < 40 ? 1.0 : 2.0) != 0", [](size_t i) { return i / lanes != 2; }},
       {"sub_group_non_uniform_reduce_logical_xor(i + 1) != 0",
        [=](size_t i) { return std::popcount(active(i)) % 2; }},
       {"sub_group_ballot_bit_count((uint4)(-1))", [](size_t) { return lanes; }},
       {"sub_group_ballot_inclusive_scan(sub_group_ballot(1))",
        [=](size_t i) { return std::popcount(active(i) & (2 * own(i) - 1)); }},
       {"sub_group_ballot_exclusive_scan((uint4)(-1))", [](size_t i) { return i % lanes; }},
       {"sub_group_ballot_find_lsb((uint4)(0x10120))", [](size_t) { return 5; }},
       {"sub_group_ballot_find_msb((uint4)(0x10120))", [](size_t) { return 8; }},
       {"sub_group_inverse_ballot((uint4)(8)) != 0", [](size_t i) { return i % lanes == 3; }},
       {"sub_group_ballot_bit_extract((uint4)(8), i % 4) != 0", [](size_t i) { return i % 4 == 3; }},
       {"get_sub_group_eq_mask().x", own},
       {"get_sub_group_lt_mask().x", [=](size_t i) { return own(i) - 1; }},
       {"get_sub_group_le_mask().x", [=](size_t i) { return 2 * own(i) - 1; }},
       {"get_sub_group_ge_mask().x", [=](size_t i) { return 0x10000 - own(i); }},
       {"get_sub_group_gt_mask().x", [=](size_t i) { return 0x10000 - 2 * own(i); }}},
      idleEvery);
}

TEST_CASE_METHOD(NumberFixture, "sub-group blocks interleave the work-items' values") {
  std::vector<cl_uint> values(32);
  std::iota(values.begin(), values.end(), 0);
  const auto data = buffer(values);
  run(kernel("__attribute__((intel_reqd_sub_group_size(8))) kernel void flip(global uint* data) {"
             "  uint4 rows = intel_sub_group_block_read4(data);"
             "  intel_sub_group_block_write4(data, rows.wzyx + 100 * get_sub_group_local_id()); }"),
      {{8}, {8}}, data);
  for (size_t i = 0; i < values.size(); ++i) values[i] = (3 - i / 8) * 8 + i % 8 * 101;
  CHECK(read(data) == values);
}

TEST_CASE_METHOD(NumberFixture, "image blocks repeat the edge when read, and stop at it when written") {
  constexpr size_t width = 5;
  constexpr size_t height = 3;
  std::vector<cl_uint> pixels(width * height);
  std::iota(pixels.begin(), pixels.end(), 1);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  cl_image_desc description{};
  description.image_type = CL_MEM_OBJECT_IMAGE2D;
  description.image_width = width;
  description.image_height = height;
  const auto image =
      create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels.data());
  const auto out = zeros<cl_uint>(32);
  run(modernKernel(R"(
    __attribute__((intel_reqd_sub_group_size(8))) kernel void blocks(read_write image2d_t image, global uint* out) {
      intel_sub_group_block_write2(image, (int2)(12, 2), (uint2)(100 + get_sub_group_local_id(), 200));
      sub_group_barrier(CLK_IMAGE_MEM_FENCE);
      intel_sub_group_block_write4(out, intel_sub_group_block_read4(image, (int2)(-4, -1)));
    })"),
      {{8}, {8}}, image, out);
  CHECK(read(out) == std::vector<cl_uint>{1, 1, 2, 3, 4, 5,  5,  5,  1,  1,  2,  3,  4,   5,   5,   5,
                                          6, 6, 7, 8, 9, 10, 10, 10, 11, 11, 12, 13, 100, 101, 101, 101});
}

TEST_CASE_METHOD(NumberFixture, "a program's own overload does not capture the library's calls") {
  const auto out = zeros<cl_ulong>(1);
  run(modernKernel("__attribute__((overloadable)) ulong upsample(uint high, uint low) { return 77; }"
                   "kernel void sum(global ulong* out) { *out = work_group_scan_inclusive_add(upsample(1u, "
                   "2u) + 1); }"),
      {{1}}, out);
  CHECK(read(out)[0] == 78);
}

}  // namespace
}  // namespace test
