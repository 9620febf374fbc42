#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace poclstatic {

/// The POCLSTATIC_* environment variables, overridden by what the application set through poclstatic.h.
struct Settings {
  unsigned threads = 0;  // zero: one for each core that the process may use
  bool cache = true;
  std::string cacheDirectory;  // empty when there is no home to put it in
  bool log = false;
  std::string checks;  // for parseChecks
  std::string traceFile;
  bool perfMap = false;
};

/// The faults to look for in running kernels.
struct Checks {
  bool bounds = false;
  bool races = false;

  bool any() const { return bounds || races; }
};

/// Reads a list such as "bounds,races". Nothing if it is malformed.
std::optional<Checks> parseChecks(std::string_view list);

/// As they stand now. Thread-safe.
Settings settings();

/// `name` is the variable's. No value gives the environment its say again.
/// Throws CL_INVALID_VALUE for an unknown name or a malformed value.
void overrideSetting(const std::string& name, const std::optional<std::string>& value);

}  // namespace poclstatic
