#include "rows/common.hpp"

namespace bench {
namespace {

constexpr int group = 256;

void reduce(Job& job) {
  const int n = job.scaled(2'000'003);
  const Floats in = job.random.floats(n);
  Floats sums(roundUp(n, group) / group);
  for (int i = 0; i < n; ++i) sums[i / group] += in[i];
  job.launch(grid({n}, {group}), job.input(in), job.output(sums), Local{group * sizeof(float)}, n);
  job.demand.traffic = 4.0 * n;
}

void scan(Job& job) {
  const int n = job.scaled(2'000'000, 1, group);
  const Ints in = job.random.values<int>(n, -1000, 1000);
  Ints out = in;
  for (int i = 0; i < n; ++i) out[i] += i % group == 0 ? 0 : out[i - 1];
  job.launch(grid({n}, {group}), job.input(in), job.output(out), Local{group * sizeof(int)});
  job.demand.traffic = 8.0 * n;
}

void bitonicSort(Job& job) {
  const int n = job.scaled(300'000, 1, group);
  const Words in = job.random.words(n);
  Words out = in;
  for (auto first = out.begin(); first != out.end(); first += group) std::sort(first, first + group);
  job.launch(grid({n}, {group}), job.input(in), job.output(out));
}

void cheapestPath(Job& job) {
  constexpr int rows = 21;
  constexpr int useful = group - 2 * (rows - 1);
  const int cols = job.scaled(200'000);
  const Ints cost = job.random.values<int>(rows * cols, 0, 10);
  Image<int> best{cols, 1, {cost.begin(), cost.begin() + cols}};
  for (int row = 1; row < rows; ++row) {
    best.pixels = best.map([&](int x, int) {
      return std::min({best(x - 1, 0), best(x, 0), best(x + 1, 0)}) + cost[row * cols + x];
    });
  }
  job.launch(grid({roundUp(cols, useful) / useful * group}, {group}), job.input(cost),
             job.output(best.pixels), Local{group * sizeof(int)}, cols, rows);
  job.demand.traffic = 4.0 * rows * cols;
}

}  // namespace

Rows barrierRows() {
  return {
      {"barrier", "reduce", reduce},
      {"barrier", "scan", scan},
      {"barrier", "bitonic_sort", bitonicSort},
      {"barrier", "transpose_tiled", prepareTranspose},
      {"barrier", "cheapest_path", cheapestPath},
  };
}

}  // namespace bench
