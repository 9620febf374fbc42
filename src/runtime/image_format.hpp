#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace poclstatic {

/// A supported pair of channel order and channel type.
class ImageFormat {
 public:
  using Pixel = std::array<uint32_t, 4>;

  /// Whether the specification allows the pair. Not every such pair is supported.
  static bool isValid(const cl_image_format& format);
  static std::optional<ImageFormat> find(const cl_image_format& format, cl_mem_object_type imageType);
  /// Each can be read and written, also by one kernel.
  static std::vector<cl_image_format> supported(cl_mem_object_type imageType);

  const cl_image_format& name() const { return name_; }
  cl_channel_order order() const { return name_.image_channel_order; }
  cl_channel_type type() const { return name_.image_channel_data_type; }
  /// As builtins/images/layout.h defines it.
  uint64_t layout() const { return layout_; }
  size_t pixelSize() const;
  /// The first `pixelSize` bytes are what a kernel would write for this colour of clEnqueueFillImage.
  Pixel pack(const void* colour) const;

 private:
  ImageFormat(const cl_image_format& name, uint64_t layout) : name_(name), layout_(layout) {}

  cl_image_format name_;
  uint64_t layout_;
};

}  // namespace poclstatic
