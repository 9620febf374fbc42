// Vector loads and stores, asynchronous copies, address space queries and atomics.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "numbers.hpp"

namespace test {
namespace {

std::vector<int> counting(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

TEST_CASE_METHOD(NumberFixture, "vectors load and store at any element, and touch nothing else") {
  for (const int width : {2, 3, 4, 8, 16}) {
    constexpr int items = 21;
    const auto out = zeros<int>(items * width + 6);
    run(modernKernel(
            filled("kernel void copy(constant int* in, global int* out) {"
                   "  int own[17]; size_t i = get_global_id(0);"
                   "  vstore$(vload$(i, in + 1), 0, own + 1); vstore$(vload$(0, own + 1), i, out + 3); }",
                   std::to_string(width))),
        {{items}}, buffer(counting(items * width + 1)), out);
    std::vector<int> expected(out.count);
    std::iota(expected.begin() + 3, expected.end() - 3, 1);
    CHECK(read(out) == expected);
  }
}

TEST_CASE_METHOD(NumberFixture, "halves are stored with each rounding, without the half extension") {
  const Type& half = typeNamed("half");
  const std::vector<std::pair<std::string, Rounding>> modes{{"", Rounding::NearestEven},
                                                            {"_rtz", Rounding::TowardZero},
                                                            {"_rtp", Rounding::Up},
                                                            {"_rtn", Rounding::Down}};
  for (const Type& type : floatTypes().subspan(1)) {
    for (const auto& [suffix, rounding] : modes) {
      const auto in = type.samples(1024, 1);
      const auto out = zeros<uint16_t>(in.size());
      run(kernel("kernel void store(global " + type.name +
                 "4* in, global half* out) { size_t i = get_global_id(0);" +
                 filled("if (i % 2) { vstore_half4$(in[i], i, out); return; }"
                        "vstorea_half3$(in[i].xyz, i, out); vstore_half$(in[i].w, 4 * i + 3, out); }",
                        suffix)),
          {{in.size() / 4}}, pack(type, in), out);
      const auto actual = read(out);
      size_t wrong = 0;
      for (size_t i = 0; i < in.size(); ++i) {
        const long double value = type.value(in[i]);
        wrong += std::isnan(value) ? !std::isnan(half.value(actual[i]))
                                   : actual[i] != half.encode(value, rounding);
      }
      INFO(type.name << suffix);
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE_METHOD(NumberFixture, "only the aligned form of a three-half load skips a fourth") {
  const Type& half = typeNamed("half");
  std::vector<Bits> in;
  for (const int value : counting(8)) in.push_back(half.encode(value + 0.5));
  const auto out = zeros<float>(7);
  run(kernel("kernel void load(global half* in, global float* out) { vstore3(vload_half3(1, in), 0, out);"
             "  vstore3(vloada_half3(1, in), 1, out); out[6] = vload_half(7, in); }"),
      {{1}}, pack(half, in), out);
  CHECK(read(out) == std::vector{3.5F, 4.5F, 5.5F, 4.5F, 5.5F, 6.5F, 7.5F});
}

TEST_CASE_METHOD(NumberFixture, "asynchronous copies gather, scatter and count three elements as four") {
  const auto copy = kernel(R"(
    kernel void copy(global int3* in, global int3* strided, global int3* plain) {
      local int3 tile[5];
      prefetch(in, 15);
      event_t event = async_work_group_strided_copy(tile, in, 5, 3, 0);
      wait_group_events(1, &event);
      if (get_local_id(1) == 2) tile[get_local_id(0)] += 100;
      barrier(CLK_LOCAL_MEM_FENCE);
      event = async_work_group_strided_copy(strided, tile, 5, 2, 0);
      event = async_work_group_copy(plain, tile, 5, event);
      wait_group_events(1, &event);
    })");
  const auto strided = zeros<int>(40);
  const auto plain = zeros<int>(24);
  run(copy, {{5, 3}, {5, 3}}, buffer(counting(60)), strided, plain);
  const auto scattered = read(strided);
  const auto packed = read(plain);
  for (int i = 0; i < 5; ++i) {
    CHECK(packed[4 * i + 2] == 12 * i + 102);
    CHECK(scattered[8 * i + 2] == 12 * i + 102);
    CHECK(scattered[8 * i + 4] == 0);
  }
  CHECK(packed[20] == 0);
}

TEST_CASE_METHOD(Fixture, "a barrier publishes what work-items stored in reverse order") {
  const auto values = buffer(counting(256));
  run(kernel("kernel void reverse(global int* values) { local int tile[256]; size_t i = get_local_id(0);"
             "  tile[get_local_size(0) - i - 1] = values[i]; barrier(CLK_LOCAL_MEM_FENCE); values[i] = "
             "tile[i]; }"),
      {{values.count}, {values.count}}, values);
  auto expected = counting(values.count);
  std::ranges::reverse(expected);
  CHECK(read(values) == expected);
}

TEST_CASE_METHOD(NumberFixture, "a generic pointer knows its address space") {
  const auto out = zeros<int>(30);
  run(modernKernel(R"(
    kernel void where(global int* out) {
      local int shared;
      int own;
      size_t i = get_global_id(0);
      int* p = i % 3 == 0 ? (int*)out : i % 3 == 1 ? (int*)&shared : (int*)&own;
      out[i] = (to_global(p) == out) + 2 * (to_local(p) == &shared) + 4 * (to_private(p) == &own) +
               8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE) + 16 * (!to_global(p) + !to_local(p) + !to_private(p));
    })"),
      {{out.count}}, out);
  const auto actual = read(out);
  for (size_t i = 0; i < actual.size(); ++i) CHECK(actual[i] == 32 + std::array{1, 10, 4}[i % 3]);
}

constexpr unsigned noFloats = 128;

struct AtomicCase {
  std::string legacy;  // with $ for the prefix; p is the object and v runs from 1 to 100
  std::string standard;
  int initial;
  int final;
  unsigned narrowestFloat;  // in bits
};

const std::vector<AtomicCase>& atomicCases() {
  static const std::vector<AtomicCase> cases{
      {"$_add(p, v)", "atomic_fetch_add(p, v)", 1, 5051, 32},
      {"$_sub(p, v)", "atomic_fetch_sub_explicit(p, v, memory_order_relaxed)", 6000, 950, 32},
      {"$_inc(p)", "atomic_fetch_add_explicit(p, v / v, memory_order_acq_rel, memory_scope_device)", 0, 100,
       16},
      {"$_dec(p)", "atomic_fetch_sub_explicit(p, v / v, (memory_order)(get_work_dim() - 1))", 150, 50, 16},
      {"$_min(p, v)", "atomic_fetch_min(p, v)", 50, 1, 16},
      {"$_max(p, v)", "atomic_fetch_max(p, v)", 50, 100, 16},
      {"if (v == 7) { T idle = $_max(p, v); $_add(p, idle + $_min(p, v + v)); }",
       "if (v == 7) { T idle = atomic_fetch_max_explicit(p, v, memory_order_relaxed);"
       "  atomic_fetch_add(p, idle + atomic_fetch_min_explicit(p, v + v, memory_order_relaxed)); }",
       20, 54, 16},
      {"$_and(p, v | 96)", "atomic_fetch_and(p, v | 96)", 255, 96, noFloats},
      {"$_or(p, v)", "atomic_fetch_or(p, v)", 256, 383, noFloats},
      {"$_xor(p, v)", "atomic_fetch_xor(p, v)", 0, 100, noFloats},
      {"if (v == 7) $_add(p, $_xchg(p, v))",
       "if (v == 7) atomic_store(p, atomic_exchange(p, v) + atomic_load(p))", 7, 14, 16},
      {"T seen = 0, old; do old = seen; while ((seen = $_cmpxchg(p, old, old + v)) != old)",
       "T seen = 0; while (!atomic_compare_exchange_weak(p, &seen, seen + v))", 1, 5051, 32},
  };
  return cases;
}

struct AtomicFixture : NumberFixture {
  /// Runs every case on its own object: in local memory by one group, or in global memory by several.
  void checkAtomics(const Type& type, bool standard, bool local) const {
    const std::string space = local ? "local " : "global ";
    const std::string object = "volatile " + space + (standard ? "atomic_" : "") + type.name;
    std::vector<Bits> initial;
    std::vector<Bits> expected;
    std::string body;
    for (const AtomicCase& test : atomicCases()) {
      if (type.isFloat() && type.bits < test.narrowestFloat) continue;
      body += "{ " + object + "* p = (" + object + "*)objects + " + std::to_string(initial.size()) + "; " +
              (standard ? test.standard : filled(test.legacy, type.bits == 32 ? "atomic" : "atom")) + "; }\n";
      initial.push_back(type.encode(test.initial));
      expected.push_back(type.encode(test.final));
    }
    const std::string copy =
        "if (v <= " + std::to_string(initial.size()) + ") $; barrier(CLK_LOCAL_MEM_FENCE);\n";
    body = local ? "local T objects[16];" + filled(copy, "objects[i] = data[i]") + body +
                       "barrier(CLK_LOCAL_MEM_FENCE);" + filled(copy, "data[i] = objects[i]")
                 : "global T* objects = data;" + body;
    const auto data = pack(type, initial);
    run(modernKernel("typedef " + type.name +
                     " T; kernel void update(global T* data) {"
                     "size_t i = get_global_id(0); T v = i + 1;\n" +
                     body + "}"),
        {{100}, {local ? 100U : 20U}}, data);
    INFO(object);
    CHECK(read(data) == read(pack(type, expected)));
  }
};

TEST_CASE_METHOD(AtomicFixture, "atomics of every type, in global and local memory") {
  for (const Type& type : allTypes()) {
    if (type.bits < 32 && !type.isFloat()) continue;
    for (const bool local : {false, true}) {
      checkAtomics(type, true, local);
      if (!type.isFloat()) checkAtomics(type, false, local);
    }
  }
}

TEST_CASE_METHOD(NumberFixture, "atomics heed signedness, take halves and return each old value once") {
  const auto cells = buffer<int>({0, 0, 0, 0, 0});
  const auto tickets = zeros<int>(500);
  run(modernKernel(R"(
    kernel void update(global int* cells, global int* tickets) {
      atomic_max(cells, -5);
      atomic_max((global uint*)cells + 1, (uint)-5);
      atomic_fetch_add((global atomic_half*)(cells + 2), 1.0h);
      tickets[get_global_id(0)] = atomic_inc(cells + 3);
      if (!atomic_flag_test_and_set((global atomic_flag*)cells + 4)) atomic_add(cells, 3);
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    })"),
      {{tickets.count}}, cells, tickets);
  CHECK(read(cells) == std::vector{3, -5, static_cast<int>(typeNamed("half").encode(500)), 500, 1});
  auto drawn = read(tickets);
  std::ranges::sort(drawn);
  CHECK(drawn == counting(tickets.count));
}

TEST_CASE_METHOD(Fixture, "an overload that OpenCL lacks is undefined, though its name is a built-in's") {
  const std::vector<std::pair<std::string, std::string>> overloads{
      {"uint intel_sub_group_block_read(const local uint*)", "intel_sub_group_block_read(p)"},
      {"uint atomic_add(volatile local uint*)", "atomic_add(p)"},
      {"uint convert_uint(uint2)", "convert_uint((uint2)1)"},
      {"uint select(uint, uint)", "select(1u, 2u)"},
      {"uint vload5(size_t, local uint*)", "vload5(0, p)"},
  };
  for (const auto& [declaration, call] : overloads) {
    const std::string log = buildError("__attribute__((overloadable)) " + declaration +
                                       "; kernel void k(local uint* p) { *p = " + call + "; }");
    INFO(log);
    CHECK(log.find(call.substr(0, call.find('('))) != std::string::npos);
    CHECK(log.find("defined") != std::string::npos);
  }
}

}  // namespace
}  // namespace test
