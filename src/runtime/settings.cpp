#include "runtime/settings.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include "runtime/error.hpp"

namespace poclstatic {
namespace {

enum Name : uint8_t { Threads, Cache, CacheDirectory, Log };
constexpr std::array<std::string_view, 4> names{"POCLSTATIC_THREADS", "POCLSTATIC_CACHE",
                                                "POCLSTATIC_CACHE_DIR", "POCLSTATIC_LOG"};
constexpr unsigned maxThreads = 1024;

/// Old values are kept, so readers need no lock, and a forked child inherits the list whole.
struct Override {
  std::optional<std::string> value;
  const Override* previous;
};
constinit std::array<std::atomic<const Override*>, names.size()> overrides{};

std::string environment(const std::string& variable) {
  const char* value = secure_getenv(variable.c_str());
  return value != nullptr ? value : "";
}

std::string text(Name name) {
  const Override* chosen = overrides[name].load();
  if (chosen != nullptr && chosen->value) return *chosen->value;
  return environment(std::string(names[name]));
}

std::optional<unsigned> number(const std::string& text) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string cacheDirectory() {
  if (std::string chosen = text(CacheDirectory); !chosen.empty()) return chosen;
  if (const std::string base = environment("XDG_CACHE_HOME"); base.starts_with('/'))
    return base + "/poclstatic";
  if (const std::string home = environment("HOME"); home.starts_with('/')) return home + "/.cache/poclstatic";
  return {};
}

}  // namespace

Settings settings() {
  const std::string log = text(Log);
  return {.threads = std::min(number(text(Threads)).value_or(0), maxThreads),
          .cache = text(Cache) != "0",
          .cacheDirectory = cacheDirectory(),
          .log = !log.empty() && log != "0"};
}

void overrideSetting(const std::string& name, const std::optional<std::string>& value) {
  const auto index = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  require(index < names.size(), CL_INVALID_VALUE, "no setting has this name");
  require(!value || index == CacheDirectory || number(*value), CL_INVALID_VALUE, "the value is not a number");
  auto* added = new Override{value, overrides[index].load()};
  while (!overrides[index].compare_exchange_weak(added->previous, added)) {
  }
}

}  // namespace poclstatic
