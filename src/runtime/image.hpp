#pragma once

#include "builtins/images/layout.h"
#include "runtime/image_format.hpp"
#include "runtime/memory.hpp"

namespace poclstatic {

/// An image as a box of pixels in linear memory, whatever its type: an array's layers are its slices.
struct ImageShape {
  cl_mem_object_type type = 0;
  Size3 size{1, 1, 1};  // pixels in a row, rows, slices
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  bool isArray() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
  bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
  bool hasRows() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE3D;
  }
  size_t bytes() const { return slicePitch * size[2]; }
  bool operator==(const ImageShape&) const = default;
};

class Image final : public Memory {
 public:
  Image(Context& context, const ImageFormat& format, const ImageShape& shape, MemoryOptions options);
  /// A view of a buffer or of another image.
  Image(Memory& parent, const ImageFormat& format, const ImageShape& shape, MemoryOptions options);

  /// Null for a buffer or a pipe.
  static Image* from(Memory& memory);

  const ImageFormat& format() const { return format_; }
  const ImageShape& shape() const { return shape_; }
  /// In bytes, of a pixel inside the image.
  size_t offsetOf(const Size3& position) const;
  const pixels::ImageDescriptor& descriptor() const { return descriptor_; }
  uint64_t argumentValue(const ArgumentInfo& argument) const override;

 private:
  pixels::ImageDescriptor describe() const;

  ImageFormat format_;
  ImageShape shape_;
  pixels::ImageDescriptor descriptor_ = describe();
};

}  // namespace poclstatic
