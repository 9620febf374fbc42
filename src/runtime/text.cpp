#include "runtime/text.hpp"

#include <array>
#include <bit>
#include <cstdio>

namespace poclstatic {
namespace {

struct Character {
  char32_t code;
  size_t length;  // zero for a malformed one
};

Character firstCharacter(std::string_view text) {
  constexpr Character malformed{0xfffd, 0};
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t length = std::countl_one(lead);
  if (length == 0) return {lead, 1};
  if (length == 1 || length > 4 || length > text.size()) return malformed;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return malformed;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool isSurrogate = code >= 0xd800 && code < 0xe000;
  return code < least[length] || code > 0x10ffff || isSurrogate ? malformed : Character{code, length};
}

std::string escape(std::string_view text, std::string_view special) {
  std::string escaped;
  while (!text.empty()) {
    const auto [code, length] = firstCharacter(text);
    if (length == 0 || code < 0x20 || (code >= 0x7f && code < 0xa0)) {
      std::array<char, 16> digits{};
      std::snprintf(digits.data(), digits.size(), "\\u%04x", static_cast<unsigned>(code));
      escaped += digits.data();
    } else {
      if (special.find(text[0]) != std::string_view::npos) escaped += '\\';
      escaped += text.substr(0, length);
    }
    text.remove_prefix(length != 0 ? length : 1);
  }
  return escaped;
}

}  // namespace

std::string printable(std::string_view text) { return escape(text, ""); }

std::string jsonString(std::string_view text) { return '"' + escape(text, "\"\\") + '"'; }

}  // namespace poclstatic
