#include <numbers>

#include "rows/common.hpp"

namespace bench {
namespace {

void blackScholes(Job& job) {
  constexpr float rate = 0.02F;
  constexpr float volatility = 0.3F;
  const int n = job.scaled(1'000'000);
  const Floats price = job.random.floats(n, 5, 30);
  const Floats strike = job.random.floats(n, 1, 100);
  const Floats years = job.random.floats(n, 0.25, 10);
  const auto normal = [](float d) { return 0.5F * std::erfc(-d / std::numbers::sqrt2_v<float>); };
  Floats call(n);
  Floats put(n);
  for (int i = 0; i < n; ++i) {
    const float spread = volatility * std::sqrt(years[i]);
    const float d = (std::log(price[i] / strike[i]) + (rate + 0.5F * square(volatility)) * years[i]) / spread;
    const float discounted = strike[i] * std::exp(-rate * years[i]);
    call[i] = price[i] * normal(d) - discounted * normal(d - spread);
    put[i] = call[i] - price[i] + discounted;
  }
  job.launch(grid({60 * 1024}, {128}), job.input(price), job.input(strike), job.input(years),
             job.output(call), job.output(put), rate, volatility, n);
  job.demand.traffic = 20.0 * n;
}

void fourierSum(Job& job) {
  constexpr int count = 200;
  const int n = job.scaled(20'000, 1, 256);
  const Floats x = job.random.floats(n);
  const Floats y = job.random.floats(n);
  const Floats z = job.random.floats(n);
  const Floats samples = job.random.floats(4 * count, -2, 2);
  Floats real(n);
  Floats imaginary(n);
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < 4 * count; k += 4) {
      const float angle =
          2 * std::numbers::pi_v<float> * (samples[k] * x[i] + samples[k + 1] * y[i] + samples[k + 2] * z[i]);
      real[i] += samples[k + 3] * std::cos(angle);
      imaginary[i] += samples[k + 3] * std::sin(angle);
    }
  }
  job.launch(grid({n}, {256}), job.input(x), job.input(y), job.input(z), job.input(samples), count,
             job.output(real, {1e-3}), job.output(imaginary, {1e-3}));
}

void gelu(Job& job) {
  const int n = job.scaled(1024) * 3072;
  const Floats in = job.random.floats(n, -4, 4);
  Floats out = tabulate<float>(n, [&](int i) {
    const float x = in[i];
    return x / (1 + std::exp(-2 * 0.79788456F * (x + 0.044715F * x * x * x)));
  });
  job.launch(grid({n}), job.input(in), job.output(std::move(out), {1e-5}));
  job.demand.traffic = 8.0 * n;
}

void haversine(Job& job) {
  constexpr double lat0 = 0.9;
  constexpr double lng0 = -0.1;
  const int n = job.scaled(600'001);
  const auto lat = job.random.values<double>(n, -0.8, 1.5);
  const auto lng = job.random.values<double>(n, -3, 3);
  const auto km = tabulate<double>(n, [&](int i) {
    const double a = square(std::sin((lat[i] - lat0) / 2)) +
                     std::cos(lat[i]) * std::cos(lat0) * square(std::sin((lng[i] - lng0) / 2));
    return 2 * 6371 * std::asin(std::sqrt(a));
  });
  job.launch(grid({n}, {128}), job.input(lat), job.input(lng), job.output(km, {1e-11}), lat0, lng0, n);
}

}  // namespace

Rows transcendentalRows() {
  return {
      {"transcendental", "black_scholes", blackScholes},
      {"transcendental", "fourier_sum", fourierSum},
      {"transcendental", "gelu", gelu},
      {"transcendental", "haversine", haversine},
  };
}

}  // namespace bench
