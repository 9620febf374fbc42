#include "rows/common.hpp"

namespace bench {

Floats multiply(const Floats& a, const Floats& b, int n) {
  Floats product(a.size());
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) {
      const float factor = a[(i * n) + k];
      for (int j = 0; j < n; ++j) product[(i * n) + j] += factor * b[(k * n) + j];
    }
  }
  return product;
}

void prepareProduct(Job& job, int n, const std::vector<int>& local, int block) {
  const Floats a = job.random.floats(n * n);
  const Floats b = job.random.floats(n * n);
  job.launch(grid({n / block, n / block}, local), job.input(a), job.input(b), job.output(multiply(a, b, n)),
             n / block);
  job.flops = 2.0 * n * n * n;
}

void prepareTranspose(Job& job) {
  const Image<float> in = randomImage<float>(job, 2000, 1500);
  Floats out = tabulate<float>(in.height, in.width, [&](int x, int y) { return in(y, x); });
  job.launch(grid({in.width, in.height}, {16, 16}), job.input(in.pixels), job.output(std::move(out), {0}),
             in.width, in.height);
  job.traffic = 8.0 * in.width * in.height;
}

}  // namespace bench
