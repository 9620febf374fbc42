#pragma once

#include <vector>

#include "runtime/device.hpp"

namespace poclstatic {

/// The full profile requires a compiler.
inline const char* profileName() { return compiler().isAvailable() ? "FULL_PROFILE" : "EMBEDDED_PROFILE"; }

/// The one platform. It and its root devices are never destroyed.
class Platform final : public Object {
 public:
  using Handle = cl_platform_id;
  static constexpr ObjectKind kind = ObjectKind::Platform;
  static constexpr cl_int invalid = CL_INVALID_PLATFORM;

  static Platform& instance();
  /// The CPU, which is the first device and the default one.
  Device& host() const { return *host_; }
  /// The first call opens the drivers of the other targets.
  const std::vector<Ref<Device>>& devices() const;

 private:
  Platform();
  Ref<Device> host_;
  mutable std::atomic<const std::vector<Ref<Device>>*> devices_{nullptr};
};

}  // namespace poclstatic
