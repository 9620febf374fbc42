#pragma once

#include <vector>

#include "runtime/device.hpp"

namespace poclstatic {

/// The one platform. It and its root devices are never destroyed.
class Platform final : public Object {
 public:
  using Handle = cl_platform_id;
  static constexpr ObjectKind kind = ObjectKind::Platform;
  static constexpr cl_int invalid = CL_INVALID_PLATFORM;

  static Platform& instance();
  const std::vector<Ref<Device>>& devices() const { return devices_; }

 private:
  Platform();
  std::vector<Ref<Device>> devices_;
};

}  // namespace poclstatic
