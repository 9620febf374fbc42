#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The disk cache: bytes by key. A key is any bytes, of any length, and the identity of this build of the
/// library is added to it. Whatever goes wrong with the disk only makes entries go missing. Thread-safe,
/// shared between processes, and usable outside runIsolated.
namespace poclstatic::cache {

inline constexpr uint64_t sizeLimit = uint64_t{1} << 30;

bool isEnabled();

/// Exactly what was stored, or nothing.
std::optional<std::string> load(std::string_view key);
void store(std::string_view key, std::string_view bytes);

}  // namespace poclstatic::cache
