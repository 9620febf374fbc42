#include "rows/common.hpp"

namespace bench {
namespace {

void convolution(Job& job) {
  constexpr int radius = 2;
  constexpr int side = 2 * radius + 1;
  const Image<float> in = randomImage<float>(job, 1500, 1001);
  const Floats weights = job.random.floats(side * side);
  const Floats expected = in.map([&](int x, int y) {
    return sum(side, [&](int j) {
      return sum(side, [&](int i) { return weights[j * side + i] * in(x + i - radius, y + j - radius); });
    });
  });
  job.launch(grid({in.width, in.height}, {16, 16}), job.input(in.pixels), job.output(expected),
             job.input(weights), in.width, in.height, radius);
  job.demand.flops = 2.0 * side * side * in.width * in.height;
  job.demand.traffic = 8.0 * in.width * in.height;
}

void jacobi(Job& job) {
  const Image<float> a = randomImage<float>(job, 2500, 2500);
  Floats b = a.map([&](int x, int y) {
    return a.onBorder(x, y) ? 0 : 0.2F * (a(x, y) + a(x - 1, y) + a(x + 1, y) + a(x, y - 1) + a(x, y + 1));
  });
  job.launch(grid({a.width, a.height}, {32, 8}), job.input(a.pixels), job.output(std::move(b)), a.width);
  job.demand.traffic = 8.0 * a.width * a.height;
}

void heat3d(Job& job) {
  const int nx = job.scaled(300, 3);
  const int ny = job.scaled(260, 3);
  const int nz = job.scaled(40, 3);
  const Floats in = job.random.floats(nx * ny * nz);
  const auto at = [&](int x, int y, int z) {
    return in[(std::clamp(z, 0, nz - 1) * ny + std::clamp(y, 0, ny - 1)) * nx + std::clamp(x, 0, nx - 1)];
  };
  Floats out = tabulate<float>(nx, ny * nz, [&](int x, int line) {
    const int y = line % ny;
    const int z = line / ny;
    return 0.4F * at(x, y, z) + 0.1F * (at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) +
                                        at(x, y + 1, z) + at(x, y, z - 1) + at(x, y, z + 1));
  });
  job.launch(grid({nx, ny}, {64, 4}), job.input(in), job.output(std::move(out)), nx, ny, nz, 0.4F, 0.1F);
  job.demand.traffic = 8.0 * nx * ny * nz;
}

void sobel(Job& job) {
  const Image<uint8_t> in = randomImage<uint8_t>(job, 3840, 2160, 0, 64);
  Bytes edges = in.map([&](int x, int y) {
    if (in.onBorder(x, y)) return 0;
    const auto column = [&](int i) { return in(i, y - 1) + 2 * in(i, y) + in(i, y + 1); };
    const auto row = [&](int j) { return in(x - 1, j) + 2 * in(x, j) + in(x + 1, j); };
    return std::min(std::abs(column(x + 1) - column(x - 1)) + std::abs(row(y + 1) - row(y - 1)), 255);
  });
  job.launch(grid({in.width, in.height}), job.input(in.pixels), job.output(std::move(edges)));
  job.demand.traffic = 2.0 * in.width * in.height;
}

void thermalTiled(Job& job) {
  const int n = job.scaled(1600, 2, 16);
  const Image<float> t{n, n, job.random.floats(n * n)};
  const Floats power = job.random.floats(n * n);
  Floats next = t.map([&](int x, int y) {
    return t(x, y) +
           0.1F * (t(x - 1, y) + t(x + 1, y) + t(x, y - 1) + t(x, y + 1) - 4 * t(x, y) + power[y * n + x]);
  });
  job.launch(grid({n, n}, {16, 16}), job.input(t.pixels), job.input(power), job.output(std::move(next)), n,
             0.1F);
  job.demand.traffic = 12.0 * n * n;
}

}  // namespace

Rows stencilRows() {
  return {
      {"stencil", "convolution", convolution},
      {"stencil", "jacobi", jacobi},
      {"stencil", "heat_3d", heat3d},
      {"stencil", "sobel", sobel},
      {"stencil", "thermal_tiled", thermalTiled},
  };
}

}  // namespace bench
