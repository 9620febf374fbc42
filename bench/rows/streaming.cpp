#include "rows/common.hpp"

namespace bench {
namespace {

void saxpy(Job& job) {
  const int n = job.scaled(8'000'009);
  const Floats x = job.random.floats(n);
  const Floats y = job.random.floats(n);
  job.launch(grid({n}, {256}), job.input(x), job.input(y),
             job.output(tabulate<float>(n, [&](int i) { return 2.5F * x[i] + y[i]; })), 2.5F, n);
  job.demand.traffic = 12.0 * n;
}

void triadDouble(Job& job) {
  const int n = job.scaled(1 << 22, 1, 1024);
  const auto b = job.random.values<double>(n, -1, 1);
  const auto c = job.random.values<double>(n, -1, 1);
  job.launch(grid({n}), job.output(tabulate<double>(n, [&](int i) { return b[i] + 0.4 * c[i]; }), {1e-14}),
             job.input(b), job.input(c), 0.4);
  job.demand.traffic = 24.0 * n;
}

void rgbToGrey(Job& job) {
  const int width = job.scaled(3000, 2);
  const int height = job.scaled(2000, 2);
  const Bytes rgb = job.random.bytes(3 * width * height);
  Bytes grey = tabulate<uint8_t>(width * height, [&](int i) {
    return (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) >> 8;
  });
  job.launch(grid({width, height}, {16, 16}), job.input(rgb), job.output(std::move(grey)), width, height);
  job.demand.traffic = 4.0 * width * height;
}

void distances(Job& job) {
  const int n = job.scaled(6'000'000, 1, 64);
  const Floats places = job.random.floats(2 * n, -90, 90);
  Floats expected =
      tabulate<float>(n, [&](int i) { return std::hypot(30 - places[2 * i], 60 - places[2 * i + 1]); });
  job.launch(grid({n}), job.input(places), job.output(std::move(expected)), n, 30.0F, 60.0F);
  job.demand.traffic = 12.0 * n;
}

}  // namespace

Rows streamingRows() {
  return {
      {"streaming", "saxpy", saxpy},
      {"streaming", "triad_double", triadDouble},
      {"streaming", "rgb_to_grey", rgbToGrey},
      {"streaming", "distances", distances},
      {"streaming", "transpose", prepareTranspose},
  };
}

}  // namespace bench
