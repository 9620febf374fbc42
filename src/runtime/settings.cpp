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

enum Name : uint8_t { Threads, Cache, CacheDirectory, Log, Check, Trace, PerfMap };
constexpr auto names = std::to_array<std::string_view>(
    {"POCLSTATIC_THREADS", "POCLSTATIC_CACHE", "POCLSTATIC_CACHE_DIR", "POCLSTATIC_LOG", "POCLSTATIC_CHECK",
     "POCLSTATIC_TRACE", "POCLSTATIC_PERF_MAP"});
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

bool isOn(Name name) {
  const std::string value = text(name);
  return !value.empty() && value != "0";
}

std::string cacheDirectory() {
  if (std::string chosen = text(CacheDirectory); !chosen.empty()) return chosen;
  if (const std::string base = environment("XDG_CACHE_HOME"); base.starts_with('/'))
    return base + "/poclstatic";
  if (const std::string home = environment("HOME"); home.starts_with('/')) return home + "/.cache/poclstatic";
  return {};
}

}  // namespace

std::optional<Checks> parseChecks(std::string_view list) {
  Checks checks;
  while (!list.empty() && list != "0") {
    const std::string_view word = list.substr(0, list.find(','));
    if (word != "bounds" && word != "races" && word != "all") return std::nullopt;
    checks.bounds |= word != "races";
    checks.races |= word != "bounds";
    list.remove_prefix(std::min(word.size() + 1, list.size()));
  }
  return checks;
}

Settings settings() {
  return {.threads = std::min(number(text(Threads)).value_or(0), maxThreads),
          .cache = text(Cache) != "0",
          .cacheDirectory = cacheDirectory(),
          .log = isOn(Log),
          .checks = isOn(Check) ? text(Check) : "",
          .traceFile = text(Trace),
          .perfMap = isOn(PerfMap)};
}

void overrideSetting(const std::string& name, const std::optional<std::string>& value) {
  const auto index = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  require(index < names.size(), CL_INVALID_VALUE, "no setting has this name");
  if (value && index == Check) {
    require(parseChecks(*value).has_value(), CL_INVALID_VALUE,
            "the value is not a list of bounds, races or all");
  } else if (value && index != CacheDirectory && index != Trace) {
    require(number(*value).has_value(), CL_INVALID_VALUE, "the value is not a number");
  }
  auto* added = new Override{value, overrides[index].load()};
  while (!overrides[index].compare_exchange_weak(added->previous, added)) {
  }
}

}  // namespace poclstatic
