#include "rows/common.hpp"

namespace bench {
namespace {

void histogramLocal(Job& job) {
  const int n = job.scaled(3'000'017);
  const Bytes data = job.random.bytes(n);
  Words histogram(256);
  for (const uint8_t value : data) ++histogram[value];
  job.launch(grid({64 * 256}, {256}), job.input(data), job.updated(Words(256), histogram), n);
}

void histogramGlobal(Job& job) {
  constexpr int bins = 4096;
  const int n = job.scaled(500'000, 1, 32);
  const Floats samples = job.random.floats(n, 0, 1);
  Ints histogram(bins);
  for (const float sample : samples) ++histogram[std::min(static_cast<int>(sample * bins), bins - 1)];
  job.launch(grid({n}), job.input(samples), job.updated(Ints(bins), histogram), bins);
}

void compact(Job& job) {
  constexpr float threshold = 0.6F;
  const int n = job.scaled(1'500'007);
  const Floats values = job.random.floats(n);
  Ints expected;
  for (int i = 0; i < n; ++i) {
    if (values[i] > threshold) expected.push_back(i);
  }
  cl_mem selected = job.scratch(n * sizeof(int));
  job.launch(grid({n}, {256}), job.input(values), selected,
             job.updated(Ints{0}, Ints{static_cast<int>(expected.size())}), threshold, n);
  job.checks.emplace_back([&job, selected, expected] {
    Ints actual = job.contents<int>(selected, expected.size());
    std::ranges::sort(actual);
    compare(actual.data(), expected);
  });
}

void scatterAdd(Job& job) {
  constexpr int cells = 50'000;
  const int n = job.scaled(400'009);
  const Ints cell = job.random.values<int>(n, 0, cells);
  const Floats charge = job.random.floats(n);
  Floats density(cells);
  for (int i = 0; i < n; ++i) density[cell[i]] += charge[i];
  job.launch(grid({n}, {128}), job.input(cell), job.input(charge), job.updated(Floats(cells), density), n);
}

}  // namespace

Rows atomicRows() {
  return {
      {"atomic", "histogram_local", histogramLocal},
      {"atomic", "histogram_global", histogramGlobal},
      {"atomic", "compact", compact},
      {"atomic", "scatter_add", scatterAdd},
  };
}

}  // namespace bench
