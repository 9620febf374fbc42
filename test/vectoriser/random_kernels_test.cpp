#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "random/comparison.hpp"

using namespace test::random;

TEST_CASE("Random kernels give the same bits under every plan as unoptimised at width 1") {
  const auto [route, first, count] = GENERATE(table<Route, uint32_t, uint32_t>(
      {{Route::Source, 0, 40}, {Route::Spirv, 100, 10}, {Route::OptimisedSpirv, 200, 10}}));
  std::vector<RandomKernel> kernels;
  for (uint32_t seed = first; seed < first + count; ++seed) kernels.emplace_back(seed);
  Comparison comparison(kernels, route);
  for (const std::string& plan : plans()) {
    const std::string difference = comparison.difference(plan);
    CAPTURE(route, plan, difference);
    CHECK(difference.empty());
  }
}

TEST_CASE("A plan that changes results is noticed, and its kernel is reduced") {
  // Flushing denormals stands in for a miscompilation.
  RandomKernel kernel(3);
  kernel.derivation.parts = {
      {"body",
       "$body $simple",
       {kernel.derivation.parts[0], {"simple", "OWN(3) = bits(as_float(x) * 3);", {}}}}};
  const auto differs = [](const RandomKernel& candidate) {
    return !Comparison({&candidate, 1}, Route::Source).difference("-cl-denorms-are-zero").empty();
  };
  REQUIRE(differs(kernel));
  const RandomKernel small = reduce(kernel, differs);
  CHECK(small.derivation.parts[0].choice == "OWN(3) = bits(as_float(x) * 3);");
  CHECK(small.itemCount() < kernel.itemCount());
}
