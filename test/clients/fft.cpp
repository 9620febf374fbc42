// Compares clFFT's transforms with the sums that define them.

#include <clFFT.h>

#include <complex>
#include <functional>
#include <iostream>
#include <numbers>
#include <numeric>
#include <random>

#include "support/client.hpp"

namespace {

using Signal = std::vector<std::complex<double>>;

/// One dimension after another; the first is the contiguous one.
Signal plainTransform(Signal signal, const std::vector<size_t>& lengths) {
  size_t stride = 1;
  for (const size_t length : lengths) {
    Signal roots(length);
    for (size_t k = 0; k < length; ++k)
      roots[k] =
          std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length));
    Signal next(signal.size());
    for (size_t i = 0; i < signal.size(); ++i) {
      const size_t frequency = i / stride % length;
      for (size_t k = 0; k < length; ++k)
        next[i] += signal[i - frequency * stride + k * stride] * roots[frequency * k % length];
    }
    signal = std::move(next);
    stride *= length;
  }
  return signal;
}

/// The error's norm as a share of the result's.
template <typename T>
double relativeError(const test::Fixture& runtime, const std::vector<size_t>& lengths) {
  std::minstd_rand random(1);
  std::uniform_real_distribution<T> uniform(-1, 1);
  std::vector<std::complex<T>> input(std::reduce(lengths.begin(), lengths.end(), 1UL, std::multiplies()));
  for (auto& value : input) value = {uniform(random), uniform(random)};
  const auto buffer = runtime.buffer(input);

  cl_command_queue queue = runtime.queue;
  cl_mem data = buffer;
  clfftPlanHandle plan = 0;
  test::check(
      clfftCreateDefaultPlan(&plan, runtime.context, static_cast<clfftDim>(lengths.size()), lengths.data()));
  test::check(clfftSetPlanPrecision(plan, sizeof(T) == sizeof(float) ? CLFFT_SINGLE : CLFFT_DOUBLE));
  test::check(clfftBakePlan(plan, 1, &queue, nullptr, nullptr), "clfftBakePlan");
  test::check(
      clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, nullptr, nullptr, &data, nullptr, nullptr),
      "clfftEnqueueTransform");
  const std::vector<std::complex<T>> actual = runtime.read(buffer);
  test::check(clfftDestroyPlan(&plan));

  const Signal expected = plainTransform({input.begin(), input.end()}, lengths);
  double error = 0;
  double total = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    error += std::norm(std::complex<double>(actual[i]) - expected[i]);
    total += std::norm(expected[i]);
  }
  return std::sqrt(error / total);
}

}  // namespace

int main() {
  const test::Fixture runtime;
  clfftSetupData setup;
  test::check(clfftInitSetupData(&setup));
  test::check(clfftSetup(&setup));
  // Every radix, a length that takes several kernels, and two and three dimensions.
  const std::vector<std::vector<size_t>> shapes{{64}, {360}, {1001}, {1024}, {8192}, {64, 48}, {8, 16, 12}};
  bool right = true;
  for (const std::vector<size_t>& lengths : shapes) {
    const double inFloat = relativeError<float>(runtime, lengths);
    const double inDouble = relativeError<double>(runtime, lengths);
    for (const size_t length : lengths) std::cout << length << " ";
    std::cout << "has errors of " << inFloat << " and " << inDouble << "\n";
    right = right && inFloat < 1e-6 && inDouble < 1e-13;
  }
  test::check(clfftTeardown());
  return right ? 0 : 1;
}
