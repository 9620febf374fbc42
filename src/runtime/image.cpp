#include "runtime/image.hpp"

#include "runtime/arithmetic.hpp"

namespace poclstatic {

Image::Image(Context& context, const ImageFormat& format, const ImageShape& shape, MemoryOptions options)
    : Memory(context, shape.type, shape.bytes(), std::move(options)), format_(format), shape_(shape) {}

Image::Image(Memory& parent, const ImageFormat& format, const ImageShape& shape, MemoryOptions options)
    : Memory(parent, shape.type, 0, shape.bytes(), std::move(options)), format_(format), shape_(shape) {}

Image* Image::from(Memory& memory) {
  return memory.isBuffer() || memory.type() == CL_MEM_OBJECT_PIPE ? nullptr : static_cast<Image*>(&memory);
}

size_t Image::offsetOf(const Size3& position) const {
  return position[0] * format_.pixelSize() + position[1] * shape_.rowPitch + position[2] * shape_.slicePitch;
}

uint64_t Image::argumentValue(const ArgumentInfo& argument) const {
  require(argument.kind == ArgumentKind::Image, CL_INVALID_MEM_OBJECT,
          "arg_value is an image, but the argument is not");
  require(argument.access != CL_KERNEL_ARG_ACCESS_READ_ONLY || (flags() & CL_MEM_WRITE_ONLY) == 0,
          CL_INVALID_ARG_VALUE, "the argument is read_only, but the image is CL_MEM_WRITE_ONLY");
  require(argument.access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY || (flags() & CL_MEM_READ_ONLY) == 0,
          CL_INVALID_ARG_VALUE, "the argument is write_only, but the image is CL_MEM_READ_ONLY");
  return addressOf(&descriptor_);
}

pixels::ImageDescriptor Image::describe() const {
  return {.format = format_.layout(),
          .pixels = addressOf(data()),
          .width = shape_.size[0],
          .height = shape_.size[1],
          .depth = shape_.size[2],
          .pixelsPerRow = shape_.rowPitch / format_.pixelSize(),
          .bytesPerSlice = shape_.slicePitch,
          .channelOrder = format_.order(),
          .channelType = format_.type()};
}

}  // namespace poclstatic
