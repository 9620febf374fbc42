#pragma once

#include <catch2/generators/catch_generators.hpp>

#include "support/client.hpp"

namespace test {

using Words = std::vector<cl_uint>;

inline std::string eachTier() {
  return "-poclstatic-verify " +
         std::string(GENERATE("-poclstatic-tier=generic -poclstatic-width=1", "-poclstatic-tier=generic",
                              "-poclstatic-tier=tuned", "-poclstatic-tier=tuned -poclstatic-isa=avx2",
                              "-poclstatic-tier=tuned -poclstatic-isa=sse",
                              "-poclstatic-tier=tuned -poclstatic-beyond-cache"));
}

template <class Formula>
Words table(size_t count, const Formula& formula) {
  Words words(count);
  for (cl_uint index = 0; index < count; ++index) words[index] = formula(index);
  return words;
}

inline Words noise(size_t count) {
  return table(count, [](cl_uint index) { return index * 2654435761U >> 7; });
}

}  // namespace test
