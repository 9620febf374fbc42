// What every device offers, because the shared compiler and built-ins provide it.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/device.hpp"

namespace poclstatic {

inline constexpr std::array<size_t, 4> subGroupSizes{4, 8, 16, 32};

struct Offer {
  const char* name;
  cl_version version = CL_MAKE_VERSION(1, 0, 0);
};

/// The common extensions and features of OpenCL C, and then a target's own.
struct Offers {
  explicit Offers(std::span<const Offer> moreExtensions = {}, std::span<const char* const> moreFeatures = {});
  LanguageSupport language() const;

  std::vector<Offer> extensions;
  std::vector<const char*> features;
};

using Uuid = std::array<cl_uchar, CL_UUID_SIZE>;
Uuid uuidOf(const std::string& text);

/// A target adds its identity, the sizes of its memories and groups, pipes and device queues.
DeviceProperties commonProperties(const Offers& offers, cl_uint vectorBytes);

}  // namespace poclstatic
