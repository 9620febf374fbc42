#pragma once

#include <vector>

#include "runtime/context.hpp"

namespace poclstatic {

/// Already validated.
struct SamplerOptions {
  bool normalised = true;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;
  std::vector<cl_sampler_properties> properties{};
};

class Sampler final : public ContextObject {
 public:
  using Handle = cl_sampler;
  static constexpr ObjectKind kind = ObjectKind::Sampler;
  static constexpr cl_int invalid = CL_INVALID_SAMPLER;

  Sampler(Context& context, SamplerOptions options) : ContextObject(context), options_(std::move(options)) {}

  const SamplerOptions& options() const { return options_; }

  /// The CLK_* constants that would declare it in OpenCL C.
  uint64_t argumentValue(const ArgumentInfo& /*argument*/) const override {
    const unsigned filter = options_.filter == CL_FILTER_LINEAR ? 0x20 : 0x10;
    return (options_.normalised ? 1 : 0) | (options_.addressing - CL_ADDRESS_NONE) << 1 | filter;
  }

 private:
  SamplerOptions options_;
};

}  // namespace poclstatic
