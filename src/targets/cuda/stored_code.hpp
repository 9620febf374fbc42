// The CUDA target's part of a program binary's native code: for each kernel, PTX that relies on no fact.
#pragma once

#include <array>

#include "compiler/native_code.hpp"
#include "targets/cuda/codegen/variant.hpp"

namespace poclstatic::cuda {

/// The latest first. PTX for one also serves every later GPU.
inline constexpr std::array storedCapabilities{90U, 80U, 75U};

inline std::string targetName(unsigned capability) { return "sm_" + std::to_string(capability); }

/// The best that the module holds for such a GPU. Throws CL_INVALID_BINARY, with a remedy, if there is none.
inline std::string requireStoredTarget(const Module& module, unsigned capability) {
  for (const unsigned stored : storedCapabilities) {
    if (stored <= capability && hasNativeCode(module, targetName(stored))) return targetName(stored);
  }
  failForLackOfNativeCode(module, targetName(storedCapabilities.back()));
}

std::string packVariant(const Variant& variant);
Variant unpackVariant(const std::string& bytes);

}  // namespace poclstatic::cuda
