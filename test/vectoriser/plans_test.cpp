// Kernels that reach one of the vectoriser's special paths each, checked against plain C++.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <functional>

#include "support.hpp"

using namespace test;

TEST_CASE("A barrier in a loop keeps each work-item's counter and sum") {
  const Fixture cl;
  const size_t size = GENERATE(1, 7, 64);
  const auto out = cl.zeros<cl_uint>(2 * size);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, local uint* ring) {
    uint me = get_local_id(0), sum = 0;
    for (uint turn = me; turn < me + 3; ++turn) {
      ring[me] = turn;
      barrier(CLK_LOCAL_MEM_FENCE);
      sum = 10 * sum + ring[(me + 1) % get_local_size(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
  })",
                   eachTier()),
         {{2 * size}, {size}}, out, Local{size * sizeof(cl_uint)});
  CHECK(cl.read(out) == table(2 * size, [&](cl_uint id) { return 111 * ((id + 1) % size) + 12; }));
}

TEST_CASE("Work-items that return before a barrier leave the others to finish") {
  const Fixture cl;
  const auto out = cl.zeros<cl_uint>(80);
  cl.run(cl.kernel(R"(kernel void k(global uint* out) {
    local uint shared[40];
    uint me = get_local_id(0);
    if (me % 2 == 0) return;
    for (uint turn = 1; turn <= 3; ++turn) {
      shared[me] = me * turn;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] += shared[40 - me];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  })",
                   eachTier()),
         {{80}, {40}}, out);
  CHECK(cl.read(out) == table(80, [](cl_uint id) { return id % 2 * 6 * (40 - id % 40); }));
}

TEST_CASE("A hundred conditional barriers give the right result") {
  const Fixture cl;
  std::string source =
      "kernel void k(global uint* io, uint on) { local uint t[2][8]; uint me = get_local_id(0), v = io[me], "
      "side = 0;";
  Words expected = noise(8);
  const auto io = cl.buffer(expected);
  const cl_uint on = 0x9a3c51e7;
  for (unsigned stage = 0; stage < 100; ++stage) {
    source += "if (on >> " + std::to_string(stage % 32) +
              " & 1) { t[side][me] = v; barrier(CLK_LOCAL_MEM_FENCE);" +
              " v = 3 * v + t[side][(me + 1) % 8]; side ^= 1; }\n";
    if (on >> stage % 32 & 1)
      expected = table(8, [&](cl_uint me) { return 3 * expected[me] + expected[(me + 1) % 8]; });
  }
  cl.run(cl.kernel(source + "io[me] = v; }", "-poclstatic-tier=generic"), {{8}, {8}}, io, on);
  CHECK(cl.read(io) == expected);
}

TEST_CASE("A private array keeps its contents across a barrier") {
  const Fixture cl;
  const auto out = cl.zeros<cl_uint>(100);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, uint step) {
    uint own[50], id = get_global_id(0);
    for (uint i = 0; i < 50; ++i) own[i * step % 50] = id + i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[id] = own[id % 50 * step % 50];
  })",
                   eachTier()),
         {{100}, {20}}, out, cl_uint{7});
  CHECK(cl.read(out) == table(100, [](cl_uint id) { return id + id % 50; }));
}

TEST_CASE("An unsigned index that wraps in a work-item that is off is harmless") {
  const Fixture cl;
  const auto out = cl.zeros<cl_uint>(90);
  const Words input = noise(90);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, global const uint* in, uint back) {
    uint id = get_global_id(0);
    if (id >= back) out[id] = in[id - back];
  })",
                   eachTier()),
         {{90}}, out, cl.buffer(input), cl_uint{3});
  CHECK(cl.read(out) == table(90, [&](cl_uint id) { return id < 3 ? 0 : input[id - 3]; }));
}

TEST_CASE("Ids beyond 32 bits are exact") {
  const Fixture cl;
  const auto out = cl.zeros<cl_uint>(100);
  const size_t offset = (size_t{1} << 32) - 40;
  cl.run(cl.kernel(R"(kernel void k(global uint* out) {
    out[get_global_id(0) - get_global_offset(0)] = (get_global_id(0) >> 32) + ((ulong)(uint)get_global_id(0) >> 31) * 2;
  })",
                   eachTier()),
         {{100}, {}, {offset}}, out);
  CHECK(cl.read(out) == table(100, [](cl_uint id) { return id < 40 ? 2 : 1; }));
}

TEST_CASE("A grid-stride loop visits each element once and in order") {
  const Fixture cl;
  const Words input = noise(10'000);
  const size_t items = 2100;
  const auto out = cl.zeros<cl_uint>(items);
  const std::string sharing = GENERATE(
      "",
      "local uint t[100]; t[get_local_id(0)] = sum; barrier(CLK_LOCAL_MEM_FENCE); sum = t[get_local_id(0)];");
  cl.run(cl.kernel(R"(kernel void k(global uint* out, global const uint* in, int count) {
    uint sum = 0;
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) sum = 3 * sum + in[i];
  )" + sharing + "out[get_global_id(0)] = sum; }",
                   eachTier()),
         {{items}, {100}}, out, cl.buffer(input), cl_int{10'000});
  CHECK(cl.read(out) == table(items, [&](cl_uint id) {
          cl_uint sum = 0;
          for (size_t at = id; at < input.size(); at += items) sum = 3 * sum + input[at];
          return sum;
        }));
}

TEST_CASE("Counts reach a buffer's first elements and its last alike") {
  const Fixture cl;
  const Words input = noise(50'000);
  Words expected(6000, 5);
  const auto counts = cl.buffer(expected);
  for (const cl_uint word : input) expected[word % 6000] += 2;
  cl.run(cl.kernel(R"(kernel void k(global uint* counts, global const uint* in) {
    atomic_add(&counts[in[get_global_id(0)] % 6000], 3);
    atomic_dec(&counts[in[get_global_id(0)] % 6000]);
  })",
                   eachTier()),
         {{input.size()}}, counts, cl.buffer(input));
  CHECK(cl.read(counts) == expected);
}

TEST_CASE("Work-items that take turns at a spin lock all get through", "[cpu]") {
  const Fixture cl;
  const auto state = cl.zeros<cl_uint>(2);
  const std::string locking =
      GENERATE(as<std::string>{}, "while (atomic_cmpxchg(state, 0, 1) != 0) {}", "lock(state);",
               "while (atomic_inc(state) != 0) {}", "for (bool won = false; !won;) attempt(state, &won);");
  CAPTURE(locking);
  cl.run(cl.kernel(R"(
    #define OUTLINED __attribute__((noinline))
    OUTLINED bool take(volatile global uint* word) { return atomic_cmpxchg(word, 0, 1) == 0; }
    OUTLINED void attempt(volatile global uint* word, bool* won) { *won = take(word); }
    OUTLINED void lock(volatile global uint* word) { while (atomic_xchg(word, 1) != 0) {} }
    kernel void k(volatile global uint* state) {)" +
                       locking + "state[1] += 1; atomic_xchg(state, 0); }",
                   "-poclstatic-noinline " + eachTier()),
         {{256}, {64}}, state);
  CHECK(cl.read(state) == Words{0, 256});
}

TEST_CASE("A barrier holds back a flag that publishes the group's work") {
  const Fixture cl;
  const auto copy = cl.zeros<cl_uint>(64);
  const cl_uint rounds = 200'000;
  cl.run(cl.kernel(R"(kernel void k(global uint* copy, global uint* data, global uint* flag, uint rounds) {
    uint me = get_local_id(0);
    if (get_group_id(0) == 0) {
      uint value = me;
      for (uint i = 0; i < rounds; ++i) value = value * 5 + i;
      data[me] = value;
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (me == 0) atomic_inc(flag);
    } else {
      if (me == 0) while (atomic_or(flag, 0) == 0) {}
      barrier(CLK_GLOBAL_MEM_FENCE);
      copy[me] = data[me];
    }
  })",
                   eachTier()),
         {{128}, {64}}, copy, cl.zeros<cl_uint>(64), cl.zeros<cl_uint>(1), rounds);
  const Words expected = table(64, [&](cl_uint value) {
    for (cl_uint round = 0; round < rounds; ++round) value = value * 5 + round;
    return value;
  });
  CHECK(cl.read(copy) == expected);
}

TEST_CASE("Groups of one work-item each have local memory of their own") {
  const Fixture cl;
  const auto out = cl.zeros<cl_uint>(70);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, uint step) {
    local uint table[32];
    for (uint i = 0; i < 32; ++i) table[i * step % 32] = get_group_id(0) * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0) + get_local_id(0)] = table[get_group_id(0) * step % 32];
  })",
                   eachTier()),
         {{70}, {1}, {5}}, out, cl_uint{3});
  CHECK(cl.read(out) == table(70, [](cl_uint id) { return id * (id % 32); }));
}

TEST_CASE("A store that is larger than the caches arrives whole") {
  const Fixture cl;
  const size_t count = size_t{13} << 20;
  const auto out = cl.zeros<cl_uint>(count);
  cl.run(cl.kernel("kernel void k(global uint* out) { out[get_global_id(0)] = get_global_id(0); }",
                   "-poclstatic-tier=tuned"),
         {{count - 3}, {}, {GENERATE(size_t{0}, size_t{3})}}, out);
  const Words words = cl.read(out);
  CHECK(std::equal(words.begin() + 3, words.end() - 3, table(count, std::identity()).begin() + 3));
}

TEST_CASE("A kernel stays right when what it was specialised on changes") {
  const Fixture cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global uint* out, global const uint* in, uint pitch) {
    uint x = get_global_id(0), y = get_global_id(1), at = y * pitch + x;
    out[at] = in[at] + get_local_size(0);
    out[at] += in[at];
  })",
                                  "-poclstatic-tier=tuned");
  for (cl_uint turn = 0; turn < 24; ++turn) {
    CAPTURE(turn);
    const cl_uint size = turn + 1;
    const cl_uint pitch = 2 * size;
    const bool overlaps = turn % 3 == 2;
    const Words input = noise(size_t{pitch} * 4);
    const auto out = cl.buffer(input);
    const auto in = cl.buffer(input);
    cl.run(kernel, {{pitch, 4}, {size, 2}}, out, overlaps ? out : in, pitch);
    CHECK(cl.read(out) ==
          table(input.size(), [&](cl_uint at) { return 2 * input[at] + (overlaps ? 2 : 1) * size; }));
  }
}

TEST_CASE("Loops from each work-item's own start run their own length, also where counters wrap") {
  const Fixture cl;
  const cl_uint base = GENERATE(0U, UINT32_MAX - 2000);
  const auto out = cl.zeros<cl_uint>(300);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, uint base, uint length) {
    uint start = base + get_global_id(0) * 10, sum = 0;
    for (uint i = start; i < min(start + length, base + 1900); i += 3) sum = sum * 3 + i;
    for (uint i = start; i <= start + length && i != UINT_MAX; ++i) sum = sum * 5 + i;
    out[get_global_id(0)] = sum;
  })",
                   eachTier()),
         {{300}}, out, base, cl_uint{50});
  const auto expected = table(300, [&](cl_uint id) {
    const cl_uint start = base + id * 10;
    cl_uint sum = 0;
    for (cl_uint i = start; i < std::min(start + 50, base + 1900); i += 3) sum = sum * 3 + i;
    for (cl_uint i = start; i <= start + 50 && i != UINT32_MAX; ++i) sum = sum * 5 + i;
    return sum;
  });
  CHECK(cl.read(out) == expected);
}

TEST_CASE("Floats that are added by compare-and-exchange all arrive") {
  const Fixture cl;
  const std::string loop = GENERATE(
      "uint seen; do seen = *p; while (atomic_cmpxchg(p, seen, as_uint(as_float(seen) + x)) != seen);",
      "uint seen, found = *p; do found = atomic_cmpxchg(p, seen = found, as_uint(x + as_float(found))); "
      "while (found != seen);");
  const std::string source =
      "float add(volatile global uint* p, float x) {" + loop + R"(return as_float(seen); }
  kernel void k(global uint* sums, global uint* taken) {
    uint id = get_global_id(0);
    if (id % 3 != 0) add(sums, 2);
    add(sums + 2 + id * 7 % 5, 1);
    taken[(int)add(sums + 1, 1)] = 1;
  })";
  const auto sums = cl.zeros<float>(7);
  const auto taken = cl.zeros<cl_uint>(3000);
  cl.run(cl.kernel(source, eachTier()), {{3000}}, sums, taken);
  CHECK(cl.read(sums) == std::vector<float>{4000, 3000, 600, 600, 600, 600, 600});
  CHECK(cl.read(taken) == Words(3000, 1));
}

TEST_CASE("A kernel that is one long block gives the right result") {
  const Fixture cl;
  std::string source = "kernel void k(global uint* io) { uint a = io[get_global_id(0)], b = 1;";
  Words expected = noise(20);
  const auto io = cl.buffer(expected);
  constexpr cl_uint steps = 600;
  for (cl_uint step = 0; step < steps; ++step)
    source += "a = a * 3 + b; b ^= a >> " + std::to_string(step % 31) + ";";
  for (cl_uint& a : expected) {
    for (cl_uint step = 0, b = 1; step < steps; ++step) {
      a = a * 3 + b;
      b ^= a >> step % 31;
    }
  }
  cl.run(cl.kernel(source + "io[get_global_id(0)] = a; }"), {{20}}, io);
  CHECK(cl.read(io) == expected);
}

TEST_CASE("A range whose last axis lies along memory is covered once") {
  const Fixture cl;
  const Range range =
      GENERATE(Range{{5, 7, 150}}, Range{{1, 1, 999}}, Range{{40, 3, 33}, {4, 1, 3}, {2, 9, 70}});
  const size_t count = range.global[0] * range.global[1] * range.global[2];
  const auto out = cl.zeros<cl_uint>(count);
  cl.run(cl.kernel(R"(
    #define AT(axis) (get_global_id(axis) - get_global_offset(axis))
    kernel void k(global uint* out) {
      size_t i = (AT(0) * get_global_size(1) + AT(1)) * get_global_size(2) + AT(2);
      out[i] += i + 1;
    })",
                   eachTier()),
         range, out);
  CHECK(cl.read(out) == table(count, [](cl_uint id) { return id + 1; }));
}

TEST_CASE("A few work-items that each walk a long stretch give the right result") {
  const Fixture cl;
  constexpr cl_uint count = 10'007;
  const Words input = noise(count);
  const auto out = cl.zeros<cl_uint>(count);
  const auto largest = cl.zeros<cl_uint>(1);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, global uint* largest, global const uint* in, uint n) {
    uint length = n / get_global_size(0) + 1, start = get_global_id(0) * length, end = min(start + length, n), most = 0;
    for (uint i = start; i < end; ++i) if (in[i] & 1) out[i] = in[i] / 3;
    for (uint i = start; i < end; ++i) most = max(most, in[i]);
    atomic_max(largest, most);
  })",
                   eachTier()),
         {{7}, {1}}, out, largest, cl.buffer(input), count);
  CHECK(cl.read(out) == table(count, [&](cl_uint id) { return (input[id] & 1) != 0 ? input[id] / 3 : 0; }));
  CHECK(cl.read(largest) == Words{std::ranges::max(input)});
}

TEST_CASE("Loops that end on an atomic but hold no lock get through in vectors", "[cpu]") {
  const Fixture cl;
  constexpr cl_uint count = 300;
  const std::string body =
      GENERATE(as<std::string>{}, "for (uint i; (i = atomic_inc(state)) < 300;) out[i] = i + 1;",
               "uint at = 0; while (atomic_cmpxchg(state + at, 0, 1) != 0) ++at; out[at] = at + 1;",
               "uint seen; do seen = *state; while (atomic_cmpxchg(state, seen, seen + 1) != seen); "
               "out[seen] = seen + 1;");
  CAPTURE(body);
  const auto out = cl.zeros<cl_uint>(count);
  cl.run(cl.kernel("kernel void k(global uint* out, volatile global uint* state) { " + body + "}",
                   "-poclstatic-width=8 " + eachTier()),
         {{count}}, out, cl.zeros<cl_uint>(2 * count));
  CHECK(cl.read(out) == table(count, [](cl_uint id) { return id + 1; }));
}

TEST_CASE("Pointers may trade two private arrays") {
  const Fixture cl;
  const auto out = cl.zeros<cl_uint>(100);
  cl.run(cl.kernel(R"(kernel void k(global uint* out, uint rounds) {
    uint id = get_global_id(0), first[20], second[20], *now = first, *next = second;
    for (uint i = 0; i < 20; ++i) now[i] = id + i;
    for (uint round = 0; round < rounds; ++round) {
      for (uint i = 0; i < 20; ++i) next[i] = now[(i + 1) % 20] + 100;
      uint* old = now; now = next; next = old;
    }
    out[id] = (id & 1 ? now : next)[id % 20];
  })",
                   eachTier()),
         {{100}}, out, cl_uint{37});
  CHECK(cl.read(out) ==
        table(100, [](cl_uint id) { return id + (id + 36 + id % 2) % 20 + 100 * (36 + id % 2); }));
}
