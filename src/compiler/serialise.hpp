#pragma once

// Plain data as bytes. An integer is 8 bytes, little-endian; a string, list or map is its length and then
// its elements; a struct is the members that its `fields(archive, value)` names, in that order.

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/error.hpp"

namespace poclstatic {

static_assert(std::endian::native == std::endian::little);

template <typename T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

/// T, const or not: one `fields` serves for writing and for reading.
template <typename Given, typename T>
concept Any = std::same_as<std::remove_const_t<Given>, T>;

class Writer {
 public:
  void operator()(const auto&... values) { (write(values), ...); }

  std::string bytes;

 private:
  template <typename T>
  void write(const T& value) {
    if constexpr (Scalar<T>) {
      const auto number = static_cast<uint64_t>(value);
      bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      write(std::string_view(value).size());
      bytes += value;
    } else if constexpr (requires { value.size(); }) {
      write(value.size());
      for (const auto& element : value) write(element);
    } else if constexpr (requires { value.first; }) {
      (*this)(value.first, value.second);
    } else {
      fields(*this, value);
    }
  }
};

template <typename... Values>
std::string serialise(const Values&... values) {
  Writer writer;
  writer(values...);
  return std::move(writer.bytes);
}

/// Throws CL_INVALID_BINARY for bytes that no Writer wrote.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (read(values), ...); }
  std::string_view rest() const { return rest_; }

  static void expect(bool condition) { require(condition, CL_INVALID_BINARY, "the binary is malformed"); }

 private:
  std::string_view take(uint64_t size) {
    expect(size <= rest_.size());
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  uint64_t number() {
    uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  template <typename T>
  void read(T& value) {
    if constexpr (Scalar<T>) {
      const uint64_t wide = number();
      value = static_cast<T>(wide);
      expect(static_cast<uint64_t>(value) == wide);
    } else {
      fields(*this, value);
    }
  }

  void read(std::string& text) { text = take(number()); }

  template <typename T>
  void read(std::vector<T>& list) {
    for (uint64_t count = number(); count > 0; --count) read(list.emplace_back());
  }

  template <typename T, size_t Size>
  void read(std::array<T, Size>& list) {
    expect(number() == Size);
    for (T& element : list) read(element);
  }

  template <typename T>
  void read(std::map<std::string, T>& map) {
    for (uint64_t count = number(); count > 0; --count) read(map[std::string(take(number()))]);
  }

  std::string_view rest_;
};

}  // namespace poclstatic
