#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace bench {

using Floats = std::vector<float>;
using Ints = std::vector<int32_t>;
using Words = std::vector<uint32_t>;
using Bytes = std::vector<uint8_t>;

/// Input data that is the same on every runtime, and quick to make.
class Random {
 public:
  /// In [low, high).
  template <typename T>
  T next(double low, double high) {
    state_ = (state_ * 6364136223846793005U) + 1442695040888963407U;
    const double offset = static_cast<double>(static_cast<int64_t>(state_ >> 32)) * 0x1p-32 * (high - low);
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<int64_t>(low) + static_cast<int64_t>(offset));
    } else {
      return static_cast<T>(low + offset);
    }
  }

  template <typename T>
  std::vector<T> values(size_t count, double low, double high) {
    std::vector<T> result(count);
    for (T& value : result) value = next<T>(low, high);
    return result;
  }

  Floats floats(size_t count, double low = -1, double high = 1) { return values<float>(count, low, high); }
  Bytes bytes(size_t count) { return values<uint8_t>(count, 0, 256); }
  Words words(size_t count) { return values<uint32_t>(count, 0, 0x1p32); }

 private:
  uint64_t state_ = 1;
};

/// The values of function(0) to function(count - 1).
template <typename T, typename Function>
std::vector<T> tabulate(int count, Function function) {
  std::vector<T> result(count);
  for (int i = 0; i < count; ++i) result[i] = static_cast<T>(function(i));
  return result;
}

/// The values of function(x, y), row by row.
template <typename T, typename Function>
std::vector<T> tabulate(int width, int height, Function function) {
  std::vector<T> result(static_cast<size_t>(width) * height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) result[(y * width) + x] = static_cast<T>(function(x, y));
  }
  return result;
}

/// The sum of function(0) to function(count - 1).
template <typename Function>
auto sum(int count, Function function) {
  decltype(function(0)) total{};
  for (int i = 0; i < count; ++i) total += function(i);
  return total;
}

template <typename T>
T square(T value) {
  return value * value;
}

inline int roundUp(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace bench
