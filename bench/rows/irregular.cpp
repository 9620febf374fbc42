#include "rows/common.hpp"

namespace bench {
namespace {

/// An index within this distance of another, as in a mesh whose nodes are numbered with some locality.
int near(Job& job, int index, int distance, int count) {
  return (index + job.random.next<int>(0, 2 * distance) + distance * (count - 1LL)) % count;
}

void spmvCsr(Job& job) {
  const int rows = job.scaled(150'001);
  const Floats x = job.random.floats(rows);
  Ints rowStart{0};
  Ints columns;
  Floats values;
  Floats y(rows);
  for (int row = 0; row < rows; ++row) {
    for (int left = job.random.next<int>(2, 40); left > 0; --left) {
      y[row] += values.emplace_back(job.random.next<float>(-1, 1)) *
                x[columns.emplace_back(near(job, row, 5000, rows))];
    }
    rowStart.push_back(static_cast<int>(columns.size()));
  }
  job.launch(grid({rows}, {128}), job.input(values), job.input(columns), job.input(rowStart), job.input(x),
             job.output(y), rows);
  job.demand.traffic = 8.0 * rowStart.back();
}

void bfsLevel(Job& job) {
  constexpr int level = 6;
  const int count = job.scaled(600'000);
  const Bytes state = job.random.values<uint8_t>(count, 0, 5);
  const Bytes frontier = tabulate<uint8_t>(count, [&](int i) { return state[i] == 0; });
  const Bytes visited = tabulate<uint8_t>(count, [&](int i) { return state[i] <= 1; });
  Ints nodes;
  Ints edges;
  Bytes next(count);
  for (int id = 0; id < count; ++id) {
    nodes.insert(nodes.end(), {static_cast<int>(edges.size()), job.random.next<int>(2, 11)});
    for (int e = 0; e < nodes.back(); ++e) {
      const int neighbour = edges.emplace_back(job.random.next<int>(0, count));
      if (frontier[id] != 0 && visited[neighbour] == 0) next[neighbour] = 1;
    }
  }
  job.launch(grid({count}, {256}), job.input(nodes), job.input(edges), job.input(frontier),
             job.input(visited), job.output(next),
             job.output(tabulate<int>(count, [&](int i) { return next[i] * (level + 1); })), level, count);
}

void binarySearch(Job& job) {
  constexpr int size = 100'003;
  const int n = job.scaled(300'000, 1, 32);
  Words sorted = job.random.words(size);
  std::ranges::sort(sorted);
  const Words keys = job.random.words(n);
  const Ints positions =
      tabulate<int>(n, [&](int i) { return std::ranges::lower_bound(sorted, keys[i]) - sorted.begin(); });
  job.launch(grid({n}), job.input(sorted), size, job.input(keys), job.output(positions));
}

void warpBilinear(Job& job) {
  // Both are short binary fractions, so that the coordinates are exact however they are computed.
  constexpr float cosine = 0.875F;
  constexpr float sine = 0.484375F;
  const Image<float> in = randomImage<float>(job, 1500, 1500);
  const float centre = 0.5F * static_cast<float>(in.width);
  const Floats out = in.map([&](int x, int y) {
    const float dx = static_cast<float>(x) - centre;
    const float dy = static_cast<float>(y) - centre;
    const float u = cosine * dx - sine * dy + centre;
    const float v = sine * dx + cosine * dy + centre;
    if (std::min(u, v) < 0 || std::max(u, v) >= 2 * centre - 1) return 0.0F;
    const auto across = [&](int row) {
      return std::lerp(in(static_cast<int>(u), row), in(static_cast<int>(u) + 1, row), u - std::floor(u));
    };
    return std::lerp(across(static_cast<int>(v)), across(static_cast<int>(v) + 1), v - std::floor(v));
  });
  job.launch(grid({in.width, in.height}, {16, 16}), job.input(in.pixels), job.output(out), in.width, cosine,
             sine);
  job.demand.traffic = 8.0 * in.width * in.height;
}

void neighbourForces(Job& job) {
  constexpr int neighbourCount = 96;
  constexpr float cutoffSquared = 9;
  const int atoms = job.scaled(24'000);
  // On a lattice, so that no rounding can move an atom across the cut-off.
  const Floats position =
      tabulate<float>(4 * atoms, [&](int) { return job.random.next<int>(0, 256) / 64.0; });
  const Ints neighbours =
      tabulate<int>(atoms, neighbourCount, [&](int i, int) { return near(job, i, 1000, atoms); });
  Floats force(position.size());
  for (int j = 0; j < neighbourCount; ++j) {
    for (int i = 0; i < atoms; ++i) {
      const auto offset = [&](int axis) {
        return position[4 * i + axis] - position[4 * neighbours[j * atoms + i] + axis];
      };
      const float r2 = square(offset(0)) + square(offset(1)) + square(offset(2));
      if (r2 >= cutoffSquared) continue;
      const float inverse6 = 1 / (square(r2 + 1) * (r2 + 1));
      for (int axis = 0; axis < 3; ++axis)
        force[4 * i + axis] += offset(axis) * inverse6 * (2 * inverse6 - 1) / (r2 + 1);
    }
  }
  job.launch(grid({atoms}, {128}), job.input(position), job.input(neighbours), job.output(force),
             neighbourCount, cutoffSquared, atoms);
}

}  // namespace

Rows irregularRows() {
  return {
      {"irregular", "spmv_csr", spmvCsr},
      {"irregular", "bfs_level", bfsLevel},
      {"irregular", "binary_search", binarySearch},
      {"irregular", "warp_bilinear", warpBilinear},
      {"irregular", "neighbour_forces", neighbourForces},
  };
}

}  // namespace bench
