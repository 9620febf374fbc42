#pragma once

#include "job.hpp"
#include "rows.hpp"

namespace bench {

template <typename T>
struct Image {
  /// The border repeats outwards.
  T operator()(int x, int y) const {
    return pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }
  bool onBorder(int x, int y) const { return x == 0 || y == 0 || x == width - 1 || y == height - 1; }

  template <typename Function>
  std::vector<T> map(Function function) const {
    return tabulate<T>(width, height, function);
  }

  int width;
  int height;
  std::vector<T> pixels;
};

/// The sizes are those at scale 1.
template <typename T>
Image<T> randomImage(Job& job, int width, int height, double low = -1, double high = 1) {
  width = job.scaled(width, 2);
  height = job.scaled(height, 2);
  return {width, height, job.random.values<T>(width * height, low, high)};
}

/// The product of two n x n matrices.
Floats multiply(const Floats& a, const Floats& b, int n);

/// For a kernel (a, b, c, n / block) in which each work-item computes block x block elements of the product.
void prepareProduct(Job& job, int n, const std::vector<int>& local, int block = 1);

/// For a kernel (in, out, width, height).
void prepareTranspose(Job& job);

inline constexpr const char* incrementSource =
    "kernel void increment(global int* p) { p[get_global_id(0)] += 1; }";

inline cl_int launchLinear(cl_command_queue queue, cl_kernel kernel, size_t items) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
}

enum class Transfer : uint8_t { Write, Read, Copy, Fill };

inline constexpr std::pair<const char*, Transfer> transfers[] = {
    {"write", Transfer::Write}, {"read", Transfer::Read}, {"copy", Transfer::Copy}, {"fill", Transfer::Fill}};

Demand transferDemand(Transfer transfer, size_t bytes);

/// Enough operations on this much memory for a clock to time them well.
inline int repetitionsFor(size_t bytes) { return bytes < (1 << 20) ? 100 : 1; }

/// Adds NAME_small and NAME_large.
void addSmallAndLarge(Rows& rows, const std::string& group, const std::string& name, int small, int large,
                      const std::function<void(Job&, int)>& prepare);

}  // namespace bench
