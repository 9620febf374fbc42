#include "api/random_calls.hpp"

#include <random>

#include "support/opencl.hpp"

using namespace test;

TEST_CASE("random calls neither accept a bad handle nor leak") {
  std::mt19937 random(5);
  for (int round = 0; round < 50; ++round) {
    std::vector<uint8_t> script(4000);
    for (uint8_t& byte : script) byte = random() % 4 == 0 ? random() % 3 : random();
    CAPTURE(round);
    REQUIRE_NOTHROW(makeRandomCalls(script));
  }
}
