#include "compiler/checksum.hpp"

#include <array>
#include <cstring>

namespace poclstatic {
namespace {

/// For a byte that is followed by so many others.
constexpr auto remainders = [] {
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t remainder = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder % 2 * 0xedb88320);
      table[byte] = remainder;
    }
  }
  return tables;
}();

}  // namespace

uint32_t checksum(std::string_view bytes) {
  uint32_t remainder = UINT32_MAX;
  for (uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    word ^= remainder;
    remainder = 0;
#pragma GCC unroll 8
    for (size_t place = 0; place < 8; ++place) remainder ^= remainders[7 - place][word >> 8 * place & 255];
  }
  for (const char byte : bytes) remainder = (remainder >> 8) ^ remainders[0][(remainder ^ byte) & 255];
  return ~remainder;
}

}  // namespace poclstatic
