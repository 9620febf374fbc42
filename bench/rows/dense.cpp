#include <array>

#include "rows/common.hpp"

namespace bench {
namespace {

void matmul(Job& job) { prepareProduct(job, job.scaled(400, 3), {16, 16}); }

void matmulTiled(Job& job) { prepareProduct(job, job.scaled(448, 3, 16), {16, 16}); }

void normalProduct(Job& job) {
  const int rows = job.scaled(2000, 2);
  const int cols = job.scaled(2200, 2);
  const Floats a = job.random.floats(rows * cols);
  const Floats x = job.random.floats(cols, -0.1, 0.1);
  const Floats inner =
      tabulate<float>(rows, [&](int i) { return sum(cols, [&](int j) { return a[i * cols + j] * x[j]; }); });
  Floats y(cols);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < cols; ++j) y[j] += a[i * cols + j] * inner[i];
  }
  cl_mem matrix = job.input(a);
  cl_mem between = job.output(inner);
  job.addLaunch(job.bind("by_rows", matrix, job.input(x), between, rows, cols), grid({rows}, {32}));
  job.addLaunch(job.bind("by_columns", matrix, between, job.output(y, {1e-2}), rows, cols),
                grid({cols}, {32}));
  job.demand.traffic = 8.0 * rows * cols;
}

void rankUpdate(Job& job) {
  const int n = job.scaled(330, 3);
  const Floats a = job.random.floats(n * n);
  const Floats c = job.random.floats(n * n);
  const Floats product = multiply(a, tabulate<float>(n, n, [&](int x, int y) { return a[x * n + y]; }), n);
  const Floats expected = tabulate<float>(n * n, [&](int i) { return 1.2F * c[i] + 1.5F * product[i]; });
  job.launch(grid({n, n}, {32, 8}), job.input(a), job.updated(c, expected), 1.5F, 1.2F, n);
  job.demand.flops = 2.0 * n * n * n;
}

void kmeansAssign(Job& job) {
  constexpr int clusters = 10;
  constexpr int dimensions = 34;
  const int points = job.scaled(120'011);
  // Whole numbers, so that no rounding can change which centre is nearest.
  const auto whole = [&](int count) {
    return tabulate<float>(count, [&](int) { return job.random.next<int>(0, 100); });
  };
  const Floats features = whole(points * dimensions);
  const Floats centres = whole(clusters * dimensions);
  const Ints nearest = tabulate<int>(points, [&](int point) {
    std::array<float, clusters> squares{};
    for (int d = 0; d < dimensions; ++d) {
      for (int c = 0; c < clusters; ++c)
        squares[c] += square(features[d * points + point] - centres[c * dimensions + d]);
    }
    return std::ranges::min_element(squares) - squares.begin();
  });
  job.launch(grid({points}, {256}), job.input(features), job.input(centres), job.output(nearest), points,
             clusters, dimensions);
  job.demand.flops = 3.0 * points * clusters * dimensions;
  job.demand.traffic = 4.0 * points * dimensions;
}

}  // namespace

Rows denseRows() {
  return {
      {"dense", "matmul", matmul},
      {"dense", "matmul_tiled", matmulTiled},
      {"dense", "normal_product", normalProduct},
      {"dense", "rank_update", rankUpdate},
      {"dense", "kmeans_assign", kmeansAssign},
  };
}

}  // namespace bench
