#pragma once

#include "targets/level_zero/hardware.hpp"

namespace poclstatic::level_zero {

/// A kernel that the driver has built.
struct Binary {
  Code code;  // without its bytes
  std::string log;
  std::shared_ptr<std::remove_pointer_t<ze_kernel_handle_t>> handle;  // owns its module too
};

/// From the disk cache if it is there. Throws Error, with the driver's log.
Binary build(const Hardware& hardware, const Module& module, const KernelInfo& kernel);

}  // namespace poclstatic::level_zero
