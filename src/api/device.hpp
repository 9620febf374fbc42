#pragma once

#include <span>
#include <vector>

#include "api/entry.hpp"

namespace poclstatic {

/// The root devices of a type. Throws CL_INVALID_DEVICE_TYPE and CL_DEVICE_NOT_FOUND.
std::vector<Ref<Device>> devicesOfType(cl_device_type type);
/// In their order, without repeats.
std::vector<Ref<Device>> distinctDevices(std::span<const cl_device_id> handles);
/// It must be one of the context's.
Device& deviceIn(const Context& context, cl_device_id handle);

}  // namespace poclstatic
