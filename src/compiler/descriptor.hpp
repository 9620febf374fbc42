#pragma once

#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace poclstatic {

/// Owns a file descriptor, which may be invalid.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

  /// Exactly that many bytes, or nothing.
  std::optional<std::string> read(size_t size) const {
    std::string bytes(size, '\0');
    if (!transfer(::read, bytes.data(), size)) return std::nullopt;
    return bytes;
  }

  bool write(std::string_view bytes) const { return transfer(::write, bytes.data(), bytes.size()); }

 private:
  bool transfer(auto call, auto* data, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = TEMP_FAILURE_RETRY(call(number_, data + done, size - done));
      if (count <= 0) return false;
      done += count;
    }
    return true;
  }

  int number_;
};

}  // namespace poclstatic
