#include <array>

#include "rows/common.hpp"

namespace bench {
namespace {

void nbody(Job& job) {
  constexpr int group = 128;
  constexpr float softening = 0.05F;
  const int n = job.scaled(3072, 2, group);
  const Floats bodies = job.random.floats(4 * n, 0, 4);
  Floats acceleration(bodies.size());
  for (int i = 0; i < 4 * n; i += 4) {
    std::array<float, 3> total{};
    for (int j = 0; j < 4 * n; j += 4) {
      const std::array offset{bodies[j] - bodies[i], bodies[j + 1] - bodies[i + 1],
                              bodies[j + 2] - bodies[i + 2]};
      const float r2 = square(offset[0]) + square(offset[1]) + square(offset[2]) + softening;
      const float strength = bodies[j + 3] / (r2 * std::sqrt(r2));
      for (int axis = 0; axis < 3; ++axis) total[axis] += strength * offset[axis];
    }
    std::ranges::copy(total, acceleration.begin() + i);
  }
  job.launch(grid({n}, {group}), job.input(bodies), job.output(acceleration, {2e-3}),
             Local{group * sizeof(cl_float4)}, softening);
  job.demand.flops = 20.0 * n * n;
}

void matmulFloat4(Job& job) { prepareProduct(job, job.scaled(544, 3, 32), {8, 8}, 4); }

void alphaBlend(Job& job) {
  const int width = job.scaled(2560, 2, 16);
  const int height = job.scaled(1440, 2);
  const Bytes front = job.random.bytes(4 * width * height);
  const Bytes back = job.random.bytes(front.size());
  Bytes out = tabulate<uint8_t>(4 * width * height, [&](int i) {
    const int blended = front[i] * front[i | 3] + back[i] * (256 - front[i | 3]);
    return (blended + 127 + (blended >> 8 & 1)) >> 8;
  });
  job.launch(grid({width, height}), job.input(front), job.input(back), job.output(std::move(out)));
  job.demand.traffic = 12.0 * width * height;
}

void transformVertices(Job& job) {
  const int count = job.scaled(2'000'003);
  const Floats in = job.random.floats(3 * count);
  Floats matrix = job.random.floats(16);
  matrix.back() = 5;
  Floats out = tabulate<float>(3, count, [&](int axis, int i) {
    const auto project = [&](int row) {
      return matrix[4 * row + 3] + sum(3, [&](int k) { return matrix[4 * row + k] * in[3 * i + k]; });
    };
    return project(axis) / project(3);
  });
  job.launch(grid({count}, {256}), job.input(in), job.output(std::move(out)), job.input(matrix), count);
  job.demand.traffic = 24.0 * count;
}

void polynomialFloat8(Job& job) {
  constexpr int terms = 100;
  const int n = job.scaled(1'000'000, 1, 8 * 64);
  const Floats in = job.random.floats(n);
  const Floats coefficients = job.random.floats(terms);
  Floats out(n);
  for (const float coefficient : coefficients) {
    for (int i = 0; i < n; ++i) out[i] = out[i] * in[i] + coefficient;
  }
  job.launch(grid({n / 8}, {64}), job.input(in), job.output(out), job.input(coefficients), terms);
  job.demand.flops = 2.0 * terms * n;
}

}  // namespace

Rows vectorTypeRows() {
  return {
      {"vector", "nbody", nbody},
      {"vector", "matmul_float4", matmulFloat4},
      {"vector", "alpha_blend", alphaBlend},
      {"vector", "transform_vertices", transformVertices},
      {"vector", "polynomial_float8", polynomialFloat8},
  };
}

}  // namespace bench
