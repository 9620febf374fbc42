// What the random kernels have found, reduced. Each must give the same under every plan as unoptimised.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "random/comparison.hpp"
#include "support/opencl.hpp"

using namespace test;

TEST_CASE_METHOD(Fixture, "Kernels that once went wrong are right under every plan", "[cpu]") {
  const auto [finding, body, range] = GENERATE(table<std::string, std::string, Range>({
      {"a guess is tested after another path's store",
       "if (in[x] & 1) goto add; if (x == 1) { out[0] = 1; add: out[1 + x] += 1; } out[512 + x] = x;",
       {{131}, {1}}},
      {"a lone lane of a truncated vector is stored too wide",
       "uint word = in[x]; ((uchar*)&word)[in[1] & 3] = word; out[x] = word;",
       {{16}, {16}}},
      {"a private array's address is carried into a region with another tile",
       "local uint s[64]; uint first[24], second[24], me = get_local_id(0) + 16 * get_local_id(1), a = 0;"
       "for (uint i = 0; i < 20 + in[1] % 4; ++i) first[i] = i + me; s[me] = first[in[x] % 20];"
       "barrier(CLK_LOCAL_MEM_FENCE);"
       "if (x < 9) for (uint i = 0; i < 20 + in[2] % 4; ++i) second[i] = s[i] * me;"
       "if (x < 9) a = second[in[x] % 20]; out[me] = a;",
       {{16, 3}, {16, 3}}},
      {"a masked load is moved past a store to its address",
       "uint t[20] = {x}, seen = 0;"
       "for (int i = x; i < 70; i += 9) { seen = t[in[1] == in[2]]; t[in[i] % 2 * (in[x] % 20)] += i; }"
       "out[x] = seen;",
       {{64}, {64}}},
  }));
  std::vector<cl_uint> input(1024);
  std::ranges::generate(input, std::mt19937());
  const auto results = [&](const std::string& options) {
    const auto out = zeros<cl_uint>(1024);
    run(kernel(
            "kernel void k(global uint* out, global const uint* in) { int x = get_global_id(0);" + body + "}",
            options),
        range, out, buffer(input));
    return read(out);
  };
  const std::vector<cl_uint> expected = results("-poclstatic-tier=reference");
  for (const std::string& plan : random::plans()) {
    CAPTURE(finding, plan);
    CHECK((results(plan) == expected));
  }
}
