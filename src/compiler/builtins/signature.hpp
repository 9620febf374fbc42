#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace poclstatic::builtins {

enum class Kind : uint8_t { Signed, Unsigned, Float, Other };

struct NumberType {
  std::string_view name;
  std::string_view mangled;
  Kind kind;
  unsigned bits;
};

inline constexpr auto numberTypes = std::to_array<NumberType>({
    {"char", "c", Kind::Signed, 8},
    {"signed char", "a", Kind::Signed, 8},
    {"uchar", "h", Kind::Unsigned, 8},
    {"short", "s", Kind::Signed, 16},
    {"ushort", "t", Kind::Unsigned, 16},
    {"int", "i", Kind::Signed, 32},
    {"uint", "j", Kind::Unsigned, 32},
    {"long", "l", Kind::Signed, 64},
    {"ulong", "m", Kind::Unsigned, 64},
    {"half", "Dh", Kind::Float, 16},
    {"float", "f", Kind::Float, 32},
    {"double", "d", Kind::Float, 64},
});

/// What a mangled name says of a parameter, apart from qualifiers and address space.
struct Parameter {
  Kind kind = Kind::Other;
  unsigned bits = 0;   // of one element
  unsigned width = 1;  // elements
  bool pointer = false;

  bool isNumber() const { return kind != Kind::Other && !pointer; }
  bool isInteger() const { return isNumber() && kind != Kind::Float; }
  bool isFloat() const { return isNumber() && kind == Kind::Float; }
  bool pointsToNumber() const { return kind != Kind::Other && pointer; }
  bool operator==(const Parameter&) const = default;
};

struct Signature {
  std::string_view name;
  std::vector<Parameter> parameters;
};

/// Reads the part of the Itanium mangling that OpenCL's built-ins use. The result refers to `mangled`.
std::optional<Signature> demangle(std::string_view mangled);

/// Removes `prefix` from the front of `text`, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes the number at the front of `text`.
std::optional<unsigned> consumeNumber(std::string_view& text, int base = 10);

}  // namespace poclstatic::builtins
