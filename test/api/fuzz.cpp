#include <cstddef>

#include "api/random_calls.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  test::makeRandomCalls({data, size});
  return 0;
}
