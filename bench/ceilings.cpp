#include "ceilings.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>
#include <vector>

#include "job.hpp"

namespace bench {
namespace {

#if defined(__AVX512F__)
constexpr int registerBytes = 64;
#elif defined(__AVX__)
constexpr int registerBytes = 32;
#else
constexpr int registerBytes = 16;
#endif
using Register [[gnu::vector_size(registerBytes)]] = float;

constexpr int chains = 12;
constexpr int iterations = 4'000'000;

void multiplyAdd() {
  const volatile float opaque = 0.5F;
  const float factor = opaque;
  Register values[chains];
  for (Register& value : values) value = Register{} + opaque;
  for (int i = 0; i < iterations; ++i) {
#pragma GCC unroll 12
    for (Register& value : values) value = (value * factor) + factor;
  }
  for (const Register& value : values) {
    [[maybe_unused]] const volatile Register kept = value;
  }
}

double bestOnAllCores(int cores, const std::function<void(size_t)>& work) {
  double best = INFINITY;
  for (int round = 0; round < 5; ++round) {
    best = std::min(best, timed([&] {
                      std::vector<std::jthread> threads(cores);
                      for (int core = 0; core < cores; ++core) threads[core] = std::jthread(work, core);
                    }));
  }
  return best;
}

}  // namespace

Ceilings measureCeilings() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int cores = CPU_COUNT(&allowed);
  const size_t share = (size_t{256} << 20) / cores;
  std::vector<char> from(share * cores, 1);
  std::vector<char> to(share * cores);
  const auto bytes = static_cast<double>(to.size());
  constexpr double flopsPerCore = 2.0 * iterations * chains * registerBytes / sizeof(float);
  return {
      .flops = flopsPerCore * cores / bestOnAllCores(cores, [](size_t) { multiplyAdd(); }),
      .copy = 2 * bytes /
              bestOnAllCores(cores, [&](size_t i) { std::memcpy(&to[i * share], &from[i * share], share); }),
      .fill = bytes / bestOnAllCores(cores, [&](size_t i) { std::memset(&to[i * share], 1, share); }),
  };
}

}  // namespace bench
