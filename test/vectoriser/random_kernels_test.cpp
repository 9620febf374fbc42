#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cstdlib>
#include <random>

#include "random_kernel.hpp"

namespace {

using namespace test;

uint32_t setting(const char* name, uint32_t usual) {
  const char* text = std::getenv(name);
  return text ? std::stoul(text) : usual;
}

std::vector<cl_uint> results(const Fixture& cl, const RandomKernel& random, const std::string& plan) {
  std::vector<cl_uint> input(RandomKernel::inputSize);
  std::ranges::generate(input, std::mt19937(random.width));
  const auto out = cl.zeros<cl_uint>(random.itemCount() * RandomKernel::outputsPerItem);
  const auto totals = cl.zeros<cl_uint>(RandomKernel::totalCount);
  const Kernel kernel = cl.kernel(random.source, "-w -poclstatic-verify " + plan);
  cl.run(kernel, random.range, out, totals, cl.buffer(input), random.width, random.rounds);
  std::vector<cl_uint> all = cl.read(out);
  std::ranges::copy(cl.read(totals), std::back_inserter(all));
  return all;
}

std::string tuned(const std::string& rest) { return "-poclstatic-tier=tuned " + rest; }
std::string generic(const std::string& rest) { return "-poclstatic-tier=generic " + rest; }

const std::vector<std::string> plans = {
    generic(""),
    generic("-poclstatic-width=2"),
    generic("-poclstatic-width=4"),
    generic("-poclstatic-width=8 -poclstatic-isa=avx2"),
    generic("-poclstatic-width=16"),
    generic("-poclstatic-width=32"),
    tuned(""),
    tuned("-poclstatic-isa=avx2"),
    tuned("-poclstatic-width=1"),
    tuned("-poclstatic-breadth-first"),
    tuned("-poclstatic-width=1 -poclstatic-rows=4"),
    tuned("-poclstatic-width=4 -poclstatic-registers=2 -poclstatic-rows=2"),
    tuned("-poclstatic-width=8 -poclstatic-registers=1 -poclstatic-rows=2"),
    tuned("-poclstatic-width=16 -poclstatic-registers=2"),
    tuned("-poclstatic-width=2 -poclstatic-axis=1 -poclstatic-rows=2"),
};

}  // namespace

// RANDOM_KERNELS_FIRST and RANDOM_KERNELS_COUNT choose other seeds, for a longer hunt.
TEST_CASE("Random kernels give the same bits under every plan as at width 1") {
  static const uint32_t first = setting("RANDOM_KERNELS_FIRST", 0);
  const uint32_t seed = GENERATE(range(first, first + setting("RANDOM_KERNELS_COUNT", 20)));
  const RandomKernel random(seed);
  const Fixture cl;
  CAPTURE(seed, random.range.global, random.range.local, random.range.offset, random.width, random.rounds);
  INFO(random.source);
  const std::vector<cl_uint> expected = results(cl, random, generic("-poclstatic-width=1"));
  for (const std::string& plan : plans) {
    CAPTURE(plan);
    const std::vector<cl_uint> actual = results(cl, random, plan);
    const auto at = static_cast<size_t>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
    CAPTURE(at / random.itemCount(), at % random.itemCount());
    REQUIRE(at == actual.size());
  }
}
