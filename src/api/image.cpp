// Creating images, and asking about them.
#include "api/image.hpp"

#include <algorithm>
#include <limits>

#include "api/info.hpp"
#include "api/memory.hpp"

namespace poclstatic {

bool fitsDevice(const ImageShape& shape, const Device& device) {
  const auto fits = [&](size_t axis, cl_device_info limit) {
    return shape.size[axis] == 1 || shape.size[axis] <= device.property<size_t>(limit);
  };
  switch (shape.type) {
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return fits(0, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    case CL_MEM_OBJECT_IMAGE3D:
      return fits(0, CL_DEVICE_IMAGE3D_MAX_WIDTH) && fits(1, CL_DEVICE_IMAGE3D_MAX_HEIGHT) &&
             fits(2, CL_DEVICE_IMAGE3D_MAX_DEPTH);
    default:
      return fits(0, CL_DEVICE_IMAGE2D_MAX_WIDTH) && fits(1, CL_DEVICE_IMAGE2D_MAX_HEIGHT) &&
             fits(2, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  }
}

namespace {

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

ImageFormat formatFor(const cl_image_format* name, cl_mem_object_type imageType) {
  require(name != nullptr && ImageFormat::isValid(*name), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "image_format is null or not a valid format");
  const auto format = ImageFormat::find(*name, imageType);
  if (!format) fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "image_format is not supported for this type of image");
  return *format;
}

/// The object whose pixels the image is to view, or null.
Memory* parentFor(const Context& context, const cl_image_desc& description) {
  const cl_mem_object_type type = description.image_type;
  if (description.mem_object == nullptr && type != CL_MEM_OBJECT_IMAGE1D_BUFFER) return nullptr;
  auto& parent =
      unwrap<Memory>(description.mem_object, "image_desc->mem_object", CL_INVALID_IMAGE_DESCRIPTOR);
  require(&parent.context() == &context, CL_INVALID_IMAGE_DESCRIPTOR,
          "mem_object belongs to another context");
  const bool suits = type == CL_MEM_OBJECT_IMAGE2D
                         ? parent.isBuffer() || parent.type() == type
                         : parent.isBuffer() && type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  require(suits, CL_INVALID_IMAGE_DESCRIPTOR, "an image of this type cannot view mem_object");
  return &parent;
}

ImageShape sizedShape(const Context& context, const cl_image_desc& description) {
  ImageShape shape{.type = description.image_type};
  shape.size[0] = description.image_width;
  if (shape.hasRows()) shape.size[1] = description.image_height;
  if (shape.hasSlices())
    shape.size[2] = shape.isArray() ? description.image_array_size : description.image_depth;
  require(std::ranges::count(shape.size, 0) == 0, CL_INVALID_IMAGE_SIZE, "a dimension of the image is 0");
  const auto fits = [&](const Ref<Device>& device) { return fitsDevice(shape, *device); };
  require(std::ranges::any_of(context.devices(), fits), CL_INVALID_IMAGE_SIZE,
          "a dimension of the image exceeds the devices' limit");
  return shape;
}

/// A pitch of 0 stands for the least one. Others are for memory that the application laid out.
size_t pitchFor(size_t given, size_t unit, size_t count, bool laidOut, cl_int code) {
  const size_t least = checkedMultiply(unit, count, CL_INVALID_IMAGE_SIZE);
  if (given == 0) return least;
  require(laidOut, code, "a pitch is given without host_ptr or a buffer");
  require(given >= least && given % unit == 0, code, "a pitch is too small, or not whole pixels or rows");
  return given;
}

void checkViewOfImage(const Image& parent, const ImageFormat& format, const ImageShape& shape) {
  const auto joins = [&](cl_channel_order one, cl_channel_order other) {
    return std::minmax({format.order(), parent.format().order()}) == std::minmax({one, other});
  };
  const bool compatible = format.order() == parent.format().order() || joins(CL_RGBA, CL_sRGBA) ||
                          joins(CL_BGRA, CL_sBGRA) || joins(CL_R, CL_DEPTH);
  require(compatible && format.type() == parent.format().type(), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "image_format is not compatible with that of mem_object");
  require(shape == parent.shape(), CL_INVALID_IMAGE_DESCRIPTOR, "image_desc differs from that of mem_object");
}

void checkViewOfBuffer(const Memory& buffer, const ImageFormat& format, const ImageShape& shape) {
  require(shape.bytes() <= buffer.size(), CL_INVALID_IMAGE_SIZE, "the image is larger than its buffer");
  if (!shape.hasRows()) return;
  for (const Ref<Device>& device : buffer.context().devices()) {
    const auto isAligned = [&](size_t bytes, cl_device_info pixels) {
      return bytes % (format.pixelSize() * std::max(device->property<cl_uint>(pixels), 1U)) == 0;
    };
    require(isAligned(shape.rowPitch, CL_DEVICE_IMAGE_PITCH_ALIGNMENT) &&
                isAligned(addressOf(buffer.data()), CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the buffer's address or the row pitch is not aligned");
  }
}

/// Bytes from the first pixel to the end of the last: the padding after that need not be readable.
size_t spanOf(const Image& image) {
  const Size3& size = image.shape().size;
  return image.offsetOf({size[0], size[1] - 1, size[2] - 1});
}

/// `badPitch` is the code for a pitch that breaks the rules, which the deprecated calls name differently.
cl_mem createImage(cl_context contextHandle, const cl_mem_properties* properties, cl_mem_flags flags,
                   const cl_image_format* formatName, const cl_image_desc* description, void* hostPointer,
                   cl_int badPitch = CL_INVALID_IMAGE_DESCRIPTOR) {
  auto& context = unwrap<Context>(contextHandle);
  require(description != nullptr && isImageType(description->image_type), CL_INVALID_IMAGE_DESCRIPTOR,
          "image_desc is null or its image_type is unknown");
  require(description->num_mip_levels == 0 && description->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "num_mip_levels or num_samples is not 0");
  Memory* parent = parentFor(context, *description);
  const Image* parentImage = parent != nullptr ? Image::from(*parent) : nullptr;
  MemoryOptions options = memoryOptions(properties, flags, hostPointer, parent);
  require(options.properties.size() <= 1, CL_INVALID_PROPERTY, "images have no properties");
  const ImageFormat format = formatFor(formatName, description->image_type);

  ImageShape shape = sizedShape(context, *description);
  const bool laidOut = hostPointer != nullptr || parent != nullptr;
  size_t rowPitch = description->image_row_pitch;
  if (rowPitch == 0 && parentImage != nullptr) rowPitch = parentImage->shape().rowPitch;
  const bool pitchesBuffer = parent != nullptr && parent->isBuffer() && shape.hasRows();
  shape.rowPitch = pitchFor(rowPitch, format.pixelSize(), shape.size[0], laidOut,
                            pitchesBuffer ? CL_INVALID_IMAGE_FORMAT_DESCRIPTOR : badPitch);
  const size_t slicePitch = shape.hasSlices() ? description->image_slice_pitch : 0;
  shape.slicePitch = pitchFor(slicePitch, shape.rowPitch, shape.size[1], laidOut, badPitch);
  require(shape.rowPitch / format.pixelSize() * shape.size[1] <= std::numeric_limits<int32_t>::max(),
          CL_INVALID_IMAGE_SIZE, "one slice of the image, with its padding, has 2^31 pixels or more");
  require(checkedMultiply(shape.slicePitch, shape.size[2], CL_INVALID_IMAGE_SIZE) <= context.maxAllocation(),
          CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image would exceed CL_DEVICE_MAX_MEM_ALLOC_SIZE");

  if (parent != nullptr) {
    parentImage != nullptr ? checkViewOfImage(*parentImage, format, shape)
                           : checkViewOfBuffer(*parent, format, shape);
    return publish(make<Image>(*parent, format, shape, std::move(options)));
  }
  Ref<Image> image = make<Image>(context, format, shape, std::move(options));
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
    context.devices().front()->copyNow(image->data(), static_cast<std::byte*>(hostPointer), spanOf(*image),
                                       Staging::None);
  }
  return publish(std::move(image));
}

cl_image_desc describeBox(cl_mem_object_type type, const Size3& size, size_t rowPitch, size_t slicePitch) {
  cl_image_desc description{};
  description.image_type = type;
  description.image_width = size[0];
  description.image_height = size[1];
  description.image_depth = size[2];
  description.image_row_pitch = rowPitch;
  description.image_slice_pitch = slicePitch;
  return description;
}

void describe(const Image& image, cl_image_info name, const InfoReply& reply) {
  const ImageShape& shape = image.shape();
  const Memory* parent = image.parent();
  switch (name) {
    case CL_IMAGE_FORMAT: return reply.as<cl_image_format>(image.format().name());
    case CL_IMAGE_ELEMENT_SIZE: return reply.as<size_t>(image.format().pixelSize());
    case CL_IMAGE_ROW_PITCH: return reply.as<size_t>(shape.rowPitch);
    case CL_IMAGE_SLICE_PITCH: return reply.as<size_t>(shape.hasSlices() ? shape.slicePitch : 0);
    case CL_IMAGE_WIDTH: return reply.as<size_t>(shape.size[0]);
    case CL_IMAGE_HEIGHT: return reply.as<size_t>(shape.hasRows() ? shape.size[1] : 0);
    case CL_IMAGE_DEPTH: return reply.as<size_t>(shape.type == CL_MEM_OBJECT_IMAGE3D ? shape.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return reply.as<size_t>(shape.isArray() ? shape.size[2] : 0);
    case CL_IMAGE_BUFFER: return reply.handle(parent != nullptr && parent->isBuffer() ? parent : nullptr);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return reply.as<cl_uint>(0);
    default: failUnknownQuery();
  }
}

}  // namespace
}  // namespace poclstatic

using namespace poclstatic;

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                   cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc* description, void* hostPointer, cl_int* error) {
  return guarded(context, error,
                 [&] { return createImage(context, properties, flags, format, description, hostPointer); });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* hostPointer, cl_int* error) {
  return guarded(context, error,
                 [&] { return createImage(context, nullptr, flags, format, description, hostPointer); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* error) {
  return guarded(context, error, [&] {
    const cl_image_desc description = describeBox(CL_MEM_OBJECT_IMAGE2D, {width, height, 0}, rowPitch, 0);
    return createImage(context, nullptr, flags, format, &description, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* error) {
  return guarded(context, error, [&] {
    unwrap<Context>(context);
    require(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth is not above 1");
    const auto description = describeBox(CL_MEM_OBJECT_IMAGE3D, {width, height, depth}, rowPitch, slicePitch);
    return createImage(context, nullptr, flags, format, &description, hostPointer, CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  return guarded(context, [&] {
    unwrap<Context>(context);
    // Any flags that could create an image will do, and some need a host pointer for that.
    void* hostPointer = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0 ? &flags : nullptr;
    memoryOptions(nullptr, flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE}, hostPointer);
    require(isImageType(type), CL_INVALID_VALUE, "image_type is unknown");
    require(formats == nullptr || capacity != 0, CL_INVALID_VALUE, "num_entries is 0");
    const std::vector<cl_image_format> all = ImageFormat::supported(type);
    if (formats != nullptr) std::copy_n(all.begin(), std::min<size_t>(capacity, all.size()), formats);
    if (count != nullptr) *count = static_cast<cl_uint>(all.size());
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t capacity, void* value, size_t* size) {
  return guarded(image, [&] { describe(asImage(unwrap<Memory>(image)), name, {capacity, value, size}); });
}
