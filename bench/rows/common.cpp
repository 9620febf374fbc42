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
  job.demand.flops = 2.0 * n * n * n;
}

void prepareTranspose(Job& job) {
  const Image<float> in = randomImage<float>(job, 2000, 1500);
  Floats out = tabulate<float>(in.height, in.width, [&](int x, int y) { return in(y, x); });
  job.launch(grid({in.width, in.height}, {16, 16}), job.input(in.pixels), job.output(std::move(out), {0}),
             in.width, in.height);
  job.demand.traffic = 8.0 * in.width * in.height;
}

Demand transferDemand(Transfer transfer, size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return transfer == Transfer::Fill ? Demand{.filled = size} : Demand{.traffic = 2 * size};
}

void addSmallAndLarge(Rows& rows, const std::string& group, const std::string& name, int small, int large,
                      const std::function<void(Job&, int)>& prepare) {
  rows.push_back({group, name + "_small", [=](Job& job) { prepare(job, small); }});
  rows.push_back({group, name + "_large", [=](Job& job) { prepare(job, large); }});
}

}  // namespace bench
