#pragma once

#include <cfenv>

namespace poclstatic {

/// While it lives, the thread rounds to nearest and traps nothing, whatever the host has set.
class DefaultFloatingPointMode {
 public:
  DefaultFloatingPointMode() {
    std::fegetenv(&previous_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPointMode() { std::fesetenv(&previous_); }
  DefaultFloatingPointMode(const DefaultFloatingPointMode&) = delete;
  DefaultFloatingPointMode& operator=(const DefaultFloatingPointMode&) = delete;

 private:
  std::fenv_t previous_{};
};

}  // namespace poclstatic
