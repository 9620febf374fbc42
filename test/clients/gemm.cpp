// gemm SIZE: multiplies square matrices with CLBlast, checks the product, and prints the best rate.

#include <clblast.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <random>

#include "support/client.hpp"

namespace {

/// Small whole numbers, whose sums of products are exact in any order.
template <typename T>
std::vector<T> randomMatrix(size_t size, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<T> values(size * size);
  std::ranges::generate(values, [&] { return static_cast<T>(random() % 9) - 4; });
  return values;
}

template <typename T>
std::vector<double> multiply(const std::vector<T>& matrix, const std::vector<double>& column) {
  std::vector<double> result(column.size());
  for (size_t i = 0; i < matrix.size(); ++i)
    result[i / column.size()] += matrix[i] * column[i % column.size()];
  return result;
}

template <typename T>
bool measure(const char* name, size_t size) {
  const test::Fixture runtime;
  const std::vector<T> a = randomMatrix<T>(size, 1);
  const std::vector<T> b = randomMatrix<T>(size, 2);
  const auto left = runtime.buffer(a);
  const auto right = runtime.buffer(b);
  const auto product = runtime.zeros<T>(size * size);
  cl_command_queue queue = runtime.queue;

  auto best = std::chrono::duration<double, std::nano>::max();
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const auto status =
        clblast::Gemm<T>(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo, size,
                         size, size, 1, left, 0, size, right, 0, size, 0, product, 0, size, &queue);
    test::check(static_cast<cl_int>(status), "clblast::Gemm");
    test::check(clFinish(queue));
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << name << " : " << 2 * static_cast<double>(size * size * size) / best.count() << " GFLOP/s\n";

  // Freivalds' check, which takes quadratic time.
  std::minstd_rand random(3);
  std::vector<double> column(size);
  std::ranges::generate(column, [&] { return 1 + random() % 1000; });
  return multiply(runtime.read(product), column) == multiply(a, multiply(b, column));
}

}  // namespace

int main(int argc, char** argv) {
  const size_t size = argc == 2 ? std::stoul(argv[1]) : 1024;
  if (measure<float>("float", size) && measure<double>("double", size)) return 0;
  std::cerr << "the product is wrong\n";
  return 1;
}
