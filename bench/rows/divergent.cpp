#include <array>
#include <bit>
#include <utility>

#include "rows/common.hpp"

namespace bench {
namespace {

void mandelbrot(Job& job) {
  constexpr int limit = 200;
  const int width = job.scaled(700, 2);
  const int height = job.scaled(560, 2);
  const float step = 3.0F / static_cast<float>(width);
  const Ints counts = tabulate<int>(width, height, [&](int px, int py) {
    const float cx = -2.1F + static_cast<float>(px) * step;
    const float cy = -1.2F + static_cast<float>(py) * step;
    int count = 0;
    for (float x = 0, y = 0; x * x + y * y <= 4 && count < limit; ++count) {
      y = 2 * std::exchange(x, x * x - y * y + cx) * y + cy;
    }
    return count;
  });
  job.launch(grid({width, height}, {16, 16}), job.output(counts, {.outliers = 0.005}), width, height, step,
             limit);
}

void collatz(Job& job) {
  const int n = job.scaled(200'000, 1, 64);
  Words steps(n);
  for (uint64_t start = 2; start <= steps.size(); ++start) {
    uint64_t value = start;
    for (; value >= start; ++steps[start - 1]) value = value % 2 == 1 ? 3 * value + 1 : value / 2;
    steps[start - 1] += steps[value - 1];
  }
  job.launch(grid({n}), job.output(steps));
}

using Vector = std::array<float, 3>;

float dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

float intersect(const float* sphere, const Vector& origin, const Vector& direction) {
  const Vector toCentre{sphere[0] - origin[0], sphere[1] - origin[1], sphere[2] - origin[2]};
  const float along = dot(toCentre, direction);
  const float discriminant = square(sphere[3]) - dot(toCentre, toCentre) + square(along);
  return along < 0 || discriminant < 0 ? -1 : along - std::sqrt(discriminant);
}

float shade(const Floats& spheres, const Vector& direction) {
  constexpr Vector light{0.6F, 0, -0.8F};
  const float* hit = nullptr;
  float nearest = INFINITY;
  for (size_t i = 0; i < spheres.size(); i += 4) {
    const float t = intersect(&spheres[i], {}, direction);
    if (t > 0 && t < nearest) {
      nearest = t;
      hit = &spheres[i];
    }
  }
  if (!hit) return 0;
  const Vector point{nearest * direction[0], nearest * direction[1], nearest * direction[2]};
  for (size_t i = 0; i < spheres.size(); i += 4) {
    if (&spheres[i] != hit && intersect(&spheres[i], point, light) > 0) return 0.1F;
  }
  return 0.1F +
         std::max(dot({point[0] - hit[0], point[1] - hit[1], point[2] - hit[2]}, light) / hit[3], 0.0F);
}

void raySpheres(Job& job) {
  constexpr int count = 40;
  const int side = job.scaled(280, 2);
  Floats spheres;
  for (int i = 0; i < count; ++i) {
    spheres.insert(spheres.end(), {job.random.next<float>(-4, 4), job.random.next<float>(-4, 4),
                                   job.random.next<float>(7, 12), job.random.next<float>(0.3, 0.9)});
  }
  const Floats image = tabulate<float>(side, side, [&](int x, int y) {
    const float u = static_cast<float>(x) / static_cast<float>(side) - 0.5F;
    const float v = static_cast<float>(y) / static_cast<float>(side) - 0.5F;
    const float length = std::sqrt(u * u + v * v + 1);
    return shade(spheres, {u / length, v / length, 1 / length});
  });
  job.launch(grid({side, side}, {8, 8}), job.input(spheres), count, job.output(image, {1e-2, 0.001}), side);
}

void interpreter(Job& job) {
  constexpr int length = 48;
  const int n = job.scaled(50'021);
  const Bytes programs = job.random.bytes(length * n);
  const Words results = tabulate<uint32_t>(n, [&](int id) {
    uint32_t a = id;
    uint32_t b = 1;
    for (int pc = 0; pc < length; ++pc) {
      const int operand = programs[pc * n + id] >> 3;
      switch (programs[pc * n + id] & 7) {
        case 0: a += operand; break;
        case 1: a *= b | 1; break;
        case 2: b ^= a; break;
        case 3: a = std::rotl(a, operand); break;
        case 4: b += a >> operand; break;
        case 5: pc += static_cast<int>(a & 1); break;
        default: a -= b;
      }
    }
    return a ^ b;
  });
  job.launch(grid({n}, {64}), job.input(programs), job.output(results), length, n);
}

}  // namespace

Rows divergentRows() {
  return {
      {"divergent", "mandelbrot", mandelbrot},
      {"divergent", "collatz", collatz},
      {"divergent", "ray_spheres", raySpheres},
      {"divergent", "interpreter", interpreter},
  };
}

}  // namespace bench
