#pragma once

#include "runtime/error.hpp"
#include "runtime/image.hpp"

namespace poclstatic {

inline Image& asImage(Memory& memory) {
  Image* image = Image::from(memory);
  if (image == nullptr) fail(CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  return *image;
}

/// Whether the device allows an image of this type and size.
bool fitsDevice(const ImageShape& shape, const Device& device);

}  // namespace poclstatic
