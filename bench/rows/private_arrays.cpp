#include <array>
#include <numbers>

#include "rows/common.hpp"

namespace bench {
namespace {

void medianSort(Job& job) {
  const Image<float> in = randomImage<float>(job, 900, 601);
  const Floats out = in.map([&](int x, int y) {
    std::array<float, 9> window{};
    for (int i = 0; i < 9; ++i) window[i] = in(x + i % 3 - 1, y + i / 3 - 1);
    std::ranges::nth_element(window, window.begin() + 4);
    return window[4];
  });
  job.launch(grid({in.width, in.height}, {16, 16}), job.input(in.pixels), job.output(out), in.width,
             in.height);
}

void nearestK(Job& job) {
  constexpr int k = 8;
  constexpr int count = 1000;
  const int n = job.scaled(6000, 1, 64);
  const Floats queries = job.random.floats(2 * n, 0, 100);
  const Floats points = job.random.floats(2 * count, 0, 100);
  const Floats result = tabulate<float>(n, [&](int i) {
    Floats squares = tabulate<float>(count, [&](int p) {
      return square(points[2 * p] - queries[2 * i]) + square(points[2 * p + 1] - queries[2 * i + 1]);
    });
    std::ranges::partial_sort(squares, squares.begin() + k);
    return squares[k - 1];
  });
  job.launch(grid({n}, {64}), job.input(queries), job.input(points), job.output(result), count);
}

void dct8x8(Job& job) {
  const int width = job.scaled(1920, 2, 8);
  const int height = job.scaled(1080, 2, 8);
  const Floats in = job.random.floats(width * height);
  const Floats basis = tabulate<float>(8, 8, [](int x, int u) {
    return std::sqrt(u == 0 ? 0.125 : 0.25) * std::cos((2 * x + 1) * u * std::numbers::pi / 16);
  });
  const Floats rows = tabulate<float>(width, height, [&](int x, int y) {
    return sum(8, [&](int i) { return basis[x % 8 * 8 + i] * in[y * width + x / 8 * 8 + i]; });
  });
  const Floats out = tabulate<float>(width, height, [&](int x, int y) {
    return sum(8, [&](int i) { return basis[y % 8 * 8 + i] * rows[(y / 8 * 8 + i) * width + x]; });
  });
  job.launch(grid({width / 8, height / 8}), job.input(in), job.output(out), job.input(basis), width);
  job.demand.flops = 32.0 * width * height;
  job.demand.traffic = 8.0 * width * height;
}

void editDistance(Job& job) {
  constexpr int length = 24;
  const int count = job.scaled(50'003);
  const Bytes words = job.random.values<uint8_t>(length * count, 0, 4);
  const Bytes query = job.random.values<uint8_t>(length, 0, 4);
  const Ints result = tabulate<int>(count, [&](int id) {
    int table[length + 1][length + 1];
    for (int i = 0; i <= length; ++i) table[i][0] = table[0][i] = i;
    for (int i = 0; i < length; ++i) {
      for (int j = 0; j < length; ++j) {
        const int replaced = table[i][j] + (words[id * length + i] == query[j] ? 0 : 1);
        table[i + 1][j + 1] = std::min({replaced, table[i][j + 1] + 1, table[i + 1][j] + 1});
      }
    }
    return table[length][length];
  });
  job.launch(grid({count}, {128}), job.input(words), job.input(query), job.output(result), length, count);
}

}  // namespace

Rows privateArrayRows() {
  return {
      {"private", "median_sort", medianSort},
      {"private", "nearest_k", nearestK},
      {"private", "dct_8x8", dct8x8},
      {"private", "edit_distance", editDistance},
  };
}

}  // namespace bench
