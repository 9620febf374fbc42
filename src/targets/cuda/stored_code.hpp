// The CUDA target's part of a program binary's native code: for each kernel, PTX that relies on no fact.
#pragma once

#include <array>

#include "targets/cuda/codegen/variant.hpp"

namespace poclstatic::cuda {

/// The latest first. PTX for one also serves every later GPU.
inline constexpr std::array storedCapabilities{90U, 80U, 75U};

inline std::string targetName(unsigned capability) { return "sm_" + std::to_string(capability); }

std::string packVariant(const Variant& variant);
Variant unpackVariant(const std::string& bytes);

}  // namespace poclstatic::cuda
