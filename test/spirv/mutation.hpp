#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace test {

/// One random edit that keeps the instructions' framing, and so often gets past the parser.
inline void mutate(std::vector<uint32_t>& words, std::mt19937& random) {
  constexpr size_t headerWords = 5;
  constexpr size_t idBound = 3;
  std::vector<size_t> starts;
  for (size_t next = headerWords; next < words.size(); next += words[next] >> 16) {
    if (words[next] >> 16 == 0 || words[next] >> 16 > words.size() - next) break;
    starts.push_back(next);
  }
  if (starts.empty()) return;

  const auto anyInstruction = [&] {
    return words.begin() + static_cast<ptrdiff_t>(starts[random() % starts.size()]);
  };
  const auto anyOperand = [&] {
    return static_cast<uint32_t>(random() % (random() % 4 ? words[idBound] | 1 : 20));
  };
  const auto anyOpcode = [&] {
    return static_cast<uint32_t>(random() % 8 ? random() % 404 : 4400 + random() % 2010);
  };
  const auto first = anyInstruction();
  const uint32_t length = *first >> 16;
  std::vector<uint32_t> edited(first, first + length);
  switch (random() % 10) {
    case 0: words.erase(first, first + length); return;
    case 1: first[random() % length] ^= 1U << random() % 16; return;
    case 2: *first = length << 16 | anyOpcode(); return;
    case 3: {
      const auto other = anyInstruction();
      if (other < first) std::rotate(other, first, first + length);
      return;
    }
    case 4:
      edited.resize(1 + random() % 8);
      for (uint32_t& word : edited) word = anyOperand();
      edited[0] = static_cast<uint32_t>(edited.size()) << 16 | anyOpcode();
      [[fallthrough]];
    case 5:
      // A new instruction needs a new result, which is word 1 of a type and word 2 of a value.
      if (edited.size() > 2) edited[random() % 4 ? 2 : 1] = words[idBound]++;
      break;
    default:
      if (length > 1) first[1 + random() % (length - 1)] = anyOperand();
      return;
  }
  words.insert(anyInstruction(), edited.begin(), edited.end());
}

}  // namespace test
