#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "rows/common.hpp"

namespace bench {
namespace {

void chacha(Job& job) {
  const int n = job.scaled(400'000, 1, 64);
  const Words seed = job.random.words(16);
  const Words digests = tabulate<uint32_t>(n, [&](int id) {
    std::array<uint32_t, 16> x{};
    std::ranges::copy(seed, x.begin());
    x[12] = id;
    const auto mix = [&](int to, int from, int turned, int bits) {
      x[turned] = std::rotl(x[turned] ^ (x[to] += x[from]), bits);
    };
    const auto round = [&](int slant) {
#pragma GCC unroll 4
      for (int a = 0; a < 4; ++a) {
        const int b = 4 + (a + slant) % 4;
        const int c = 8 + (a + 2 * slant) % 4;
        const int d = 12 + (a + 3 * slant) % 4;
        mix(a, b, d, 16);
        mix(c, d, b, 12);
        mix(a, b, d, 8);
        mix(c, d, b, 7);
      }
    };
    for (int i = 0; i < 10; ++i) {
      round(0);
      round(1);
    }
    return std::reduce(x.begin(), x.end(), 0U, std::bit_xor());
  });
  job.launch(grid({n}, {64}), job.input(seed), job.output(digests));
}

void crc32(Job& job) {
  constexpr int length = 200;
  const int count = job.scaled(25'013);
  const Bytes packets = job.random.bytes(length * count);
  const Words table = tabulate<uint32_t>(256, [](uint32_t crc) {
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
    return crc;
  });
  const Words checksums = tabulate<uint32_t>(count, [&](int id) {
    uint32_t crc = ~0U;
    for (int i = 0; i < length; ++i) crc = table[(crc ^ packets[id * length + i]) & 0xff] ^ (crc >> 8);
    return ~crc;
  });
  job.launch(grid({count}, {64}), job.input(packets), job.input(table), job.output(checksums), length, count);
}

void blockMatch(Job& job) {
  constexpr int window = 5;
  constexpr int range = 16;
  const int width = job.scaled(640, 2, 16);
  const int height = job.scaled(360, 2, 8);
  const int pitch = width + window + range;
  const Bytes left = job.random.bytes(pitch * (height + window));
  const Bytes right = job.random.bytes(left.size());
  const Bytes disparity = tabulate<uint8_t>(width, height, [&](int x, int y) {
    std::array<int, range> sad{};
    for (int tap = 0; tap < window * window; ++tap) {
      const int at = (y + tap / window) * pitch + x + tap % window;
      for (int d = 0; d < range; ++d) sad[d] += std::abs(left[at] - right[at + d]);
    }
    return std::ranges::min_element(sad) - sad.begin();
  });
  job.launch(grid({width, height}, {16, 8}), job.input(left), job.input(right), job.output(disparity), pitch,
             range);
}

void monteCarlo(Job& job) {
  constexpr int trials = 500;
  const int n = job.scaled(20'000, 1, 32);
  const Words hits = tabulate<uint32_t>(n, [&](int id) {
    uint64_t state = id * 0x9e3779b97f4a7c15U;
    const auto nextSquare = [&] {
      const uint64_t old = std::exchange(state, state * 6364136223846793005U + 1442695040888963407U);
      return square<uint64_t>(
                 std::rotl(static_cast<uint32_t>(((old >> 18) ^ old) >> 27), static_cast<int>(old >> 59))) >>
             32;
    };
    return sum(trials, [&](int) { return nextSquare() + nextSquare() < UINT32_MAX ? 1 : 0; });
  });
  job.launch(grid({n}), job.output(hits), trials);
}

}  // namespace

Rows integerRows() {
  return {
      {"integer", "chacha", chacha},
      {"integer", "crc32", crc32},
      {"integer", "block_match", blockMatch},
      {"integer", "monte_carlo", monteCarlo},
  };
}

}  // namespace bench
