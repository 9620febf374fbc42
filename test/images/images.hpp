#pragma once

#include <array>
#include <cstdint>
#include <numeric>

#include "support/opencl.hpp"

namespace test {

using Bytes = std::vector<uint8_t>;
using Size3 = std::array<size_t, 3>;

inline constexpr cl_image_format rgba8{CL_RGBA, CL_UNORM_INT8};
inline constexpr cl_image_format rgbaFloat{CL_RGBA, CL_FLOAT};
inline constexpr Size3 corner{};

/// A size is given as the commands take a region, so the layers of a 1-D array come second.
inline cl_image_desc describe(cl_mem_object_type type, const Size3& size, size_t rowPitch = 0,
                              size_t slicePitch = 0, cl_mem parent = nullptr) {
  cl_image_desc description{};
  description.image_type = type;
  description.image_width = size[0];
  description.image_height = size[1];
  description.image_depth = size[2];
  description.image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? size[1] : size[2];
  description.image_row_pitch = rowPitch;
  description.image_slice_pitch = slicePitch;
  description.mem_object = parent;
  return description;
}

inline cl_image_desc plane(size_t width, size_t height, size_t rowPitch = 0, cl_mem parent = nullptr) {
  return describe(CL_MEM_OBJECT_IMAGE2D, {width, height, 1}, rowPitch, 0, parent);
}

inline size_t volume(const Size3& size) { return size[0] * size[1] * size[2]; }

template <typename T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{1});
  return values;
}

struct ImageFixture : Fixture {
  Memory image(const cl_image_format& format, const cl_image_desc& description,
               const void* contents = nullptr, cl_mem_flags flags = 0) const {
    if (contents != nullptr && flags == 0) flags = CL_MEM_COPY_HOST_PTR;
    return create(clCreateImage, context, flags, &format, &description, const_cast<void*>(contents));
  }

  template <typename T>
  std::vector<T> pixels(cl_mem image, const Size3& size, const Size3& origin = corner) const {
    std::vector<T> values(volume(size) * info<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE) /
                          sizeof(T));
    check(clEnqueueReadImage(queue, image, CL_TRUE, origin.data(), size.data(), 0, 0, values.data(), 0,
                             nullptr, nullptr));
    return values;
  }

  std::vector<cl_image_format> formats(cl_mem_object_type type,
                                       cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    cl_uint count = 0;
    check(clGetSupportedImageFormats(context, flags, type, 0, nullptr, &count));
    std::vector<cl_image_format> list(count);
    check(clGetSupportedImageFormats(context, flags, type, count, list.data(), nullptr));
    return list;
  }
};

}  // namespace test
