// Commands on images. Each is a copy or fill of a box of bytes, which devices know already.
#include "api/image.hpp"
#include "api/memory.hpp"

using namespace poclstatic;

namespace {

/// A validated part of an image, in pixels, rows and slices.
class ImageBox {
 public:
  ImageBox(const Queue& queue, cl_mem handle, const size_t* origin, const size_t* region,
           const char* argument)
      : image_(asImage(unwrapIn<Memory>(queue.context(), handle, argument))) {
    const ImageShape& shape = image_.shape();
    // The context has already found a device that allows it.
    require(queue.context().devices().size() == 1 || fitsDevice(shape, queue.device()), CL_INVALID_IMAGE_SIZE,
            "the image is too large for the queue's device");
    require(origin != nullptr && region != nullptr, CL_INVALID_VALUE, "an origin or the region is null");
    region_ = {ordered(origin), ordered(region)};
    for (size_t axis = 0; axis < 3; ++axis) {
      require(region_.size[axis] != 0, CL_INVALID_VALUE, "the region is empty");
      require(checkedAdd(region_.origin[axis], region_.size[axis]) <= shape.size[axis], CL_INVALID_VALUE,
              "the region is not inside the image");
    }
  }

  Image& image() const { return image_; }
  const Region& region() const { return region_; }
  Size3 extent() const {
    return {region_.size[0] * image_.format().pixelSize(), region_.size[1], region_.size[2]};
  }
  Place place() const {
    return Place::in(image_, image_.offsetOf(region_.origin), image_.shape().rowPitch,
                     image_.shape().slicePitch);
  }

  /// The API counts the layers of a 1-D array as rows.
  bool layersAreRows() const { return image_.type() == CL_MEM_OBJECT_IMAGE1D_ARRAY; }

 private:
  Size3 ordered(const size_t* given) const {
    return layersAreRows() ? Size3{given[0], given[2], given[1]} : Size3{given[0], given[1], given[2]};
  }

  Image& image_;
  Region region_;
};

Place hostPlace(const ImageBox& box, const void* pointer, size_t rowPitch, size_t slicePitch) {
  const Size3 extent = box.extent();
  require(pointer != nullptr, CL_INVALID_VALUE, "ptr is null");
  require(slicePitch == 0 || box.image().shape().hasSlices(), CL_INVALID_VALUE,
          "a slice pitch is given for an image without slices");
  if (rowPitch == 0) rowPitch = extent[0];
  const size_t sliceSize = checkedMultiply(rowPitch, extent[1]);
  if (slicePitch == 0) slicePitch = sliceSize;
  require(rowPitch >= extent[0] && slicePitch >= sliceSize, CL_INVALID_VALUE,
          "a pitch is too small for the region");
  checkedMultiply(slicePitch, extent[2]);
  return Place::onHost(pointer, rowPitch, slicePitch);
}

/// Where the box lies in a buffer, with no padding.
Place bufferPlace(const Queue& queue, const ImageBox& box, cl_mem handle, size_t offset,
                  const char* argument) {
  Memory& buffer = bufferFor(queue, handle, argument);
  require(box.image().type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || box.image().parent() != &buffer,
          CL_INVALID_MEM_OBJECT, "the image is a view of the buffer");
  const Size3 extent = box.extent();
  Place place = bufferRange(buffer, offset, extent[0] * extent[1] * extent[2]);
  place.rowPitch = extent[0];
  place.slicePitch = extent[0] * extent[1];
  return place;
}

auto copyImage(cl_mem from, cl_mem to, const size_t* fromOrigin, const size_t* toOrigin,
               const size_t* region) {
  return [=](Queue& queue) {
    const ImageBox source(queue, from, fromOrigin, region, "src_image");
    const ImageBox target(queue, to, toOrigin, region, "dst_image");
    const ImageFormat& format = source.image().format();
    require(
        format.order() == target.image().format().order() && format.type() == target.image().format().type(),
        CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
    require(&source.image() != &target.image() || !source.region().overlaps(target.region()),
            CL_MEM_COPY_OVERLAP, "the regions overlap");
    // The two may disagree on whether `region[1]` counts rows or layers, so step through layers as rows.
    const auto byRows = [](const ImageBox& box) {
      Place place = box.place();
      if (box.layersAreRows()) place.rowPitch = place.slicePitch;
      return place;
    };
    return Copy{byRows(source), byRows(target), {source.extent()[0], region[1], region[2]}};
  };
}

auto copyImageToBuffer(cl_mem from, cl_mem to, const size_t* origin, const size_t* region, size_t offset) {
  return [=](Queue& queue) {
    const ImageBox box(queue, from, origin, region, "src_image");
    return Copy{box.place(), bufferPlace(queue, box, to, offset, "dst_buffer"), box.extent()};
  };
}

auto copyBufferToImage(cl_mem from, cl_mem to, size_t offset, const size_t* origin, const size_t* region) {
  return [=](Queue& queue) {
    const ImageBox box(queue, to, origin, region, "dst_image");
    return Copy{bufferPlace(queue, box, from, offset, "src_buffer"), box.place(), box.extent()};
  };
}

auto fillImage(cl_mem image, const void* colour, const size_t* origin, const size_t* region) {
  return [=](Queue& queue) {
    const ImageBox box(queue, image, origin, region, "image");
    require(colour != nullptr, CL_INVALID_VALUE, "fill_color is null");
    const ImageFormat& format = box.image().format();
    return Fill::with(box.place(), box.extent(), format.pack(colour).data(), format.pixelSize());
  };
}

}  // namespace

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer,
                          cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_READ_IMAGE, {waitCount, waits, event}, blocking, [&](Queue& target) {
    const ImageBox box(target, image, origin, region, "image");
    requireHostRead(box.image());
    return Copy{box.place(), hostPlace(box, pointer, rowPitch, slicePitch), box.extent()};
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_WRITE_IMAGE, {waitCount, waits, event}, blocking, [&](Queue& target) {
    const ImageBox box(target, image, origin, region, "image");
    requireHostWrite(box.image());
    return Copy{hostPlace(box, pointer, rowPitch, slicePitch), box.place(), box.extent()};
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                          const size_t* toOrigin, const size_t* region, cl_uint waitCount,
                          const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_COPY_IMAGE, {waitCount, waits, event}, CL_FALSE,
                 copyImage(from, to, fromOrigin, toOrigin, region));
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount,
                                  const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, {waitCount, waits, event}, CL_FALSE,
                 copyImageToBuffer(from, to, origin, region, offset));
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, {waitCount, waits, event}, CL_FALSE,
                 copyBufferToImage(from, to, offset, origin, region));
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_FILL_IMAGE, {waitCount, waits, event}, CL_FALSE,
                 fillImage(image, colour, origin, region));
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitch, size_t* slicePitch,
                        cl_uint waitCount, const cl_event* waits, cl_event* event, cl_int* error) {
  const auto locate = [&](Queue& target) {
    const ImageBox box(target, image, origin, region, "image");
    const ImageShape& shape = box.image().shape();
    require(rowPitch != nullptr, CL_INVALID_VALUE, "image_row_pitch is null");
    require(slicePitch != nullptr || !shape.hasSlices(), CL_INVALID_VALUE, "image_slice_pitch is null");
    *rowPitch = shape.rowPitch;
    if (slicePitch != nullptr) *slicePitch = shape.hasSlices() ? shape.slicePitch : 0;
    Region bytes{box.region().origin, box.extent()};
    bytes.origin[0] *= box.image().format().pixelSize();
    return Mapping{box.image(), box.place(), bytes};
  };
  return enqueueMap(queue, CL_COMMAND_MAP_IMAGE, {waitCount, waits, event}, blocking, flags, error, locate);
}

cl_int clCommandCopyImageKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                             const cl_command_properties_khr* properties, cl_mem from, cl_mem to,
                             const size_t* fromOrigin, const size_t* toOrigin, const size_t* region,
                             cl_uint waitCount, const cl_sync_point_khr* waits, cl_sync_point_khr* syncPoint,
                             cl_mutable_command_khr* handle) {
  return record({commands, queue, properties, waitCount, waits, syncPoint, handle},
                copyImage(from, to, fromOrigin, toOrigin, region));
}

cl_int clCommandCopyImageToBufferKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                     const cl_command_properties_khr* properties, cl_mem from, cl_mem to,
                                     const size_t* origin, const size_t* region, size_t offset,
                                     cl_uint waitCount, const cl_sync_point_khr* waits,
                                     cl_sync_point_khr* syncPoint, cl_mutable_command_khr* handle) {
  return record({commands, queue, properties, waitCount, waits, syncPoint, handle},
                copyImageToBuffer(from, to, origin, region, offset));
}

cl_int clCommandCopyBufferToImageKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                     const cl_command_properties_khr* properties, cl_mem from, cl_mem to,
                                     size_t offset, const size_t* origin, const size_t* region,
                                     cl_uint waitCount, const cl_sync_point_khr* waits,
                                     cl_sync_point_khr* syncPoint, cl_mutable_command_khr* handle) {
  return record({commands, queue, properties, waitCount, waits, syncPoint, handle},
                copyBufferToImage(from, to, offset, origin, region));
}

cl_int clCommandFillImageKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                             const cl_command_properties_khr* properties, cl_mem image, const void* colour,
                             const size_t* origin, const size_t* region, cl_uint waitCount,
                             const cl_sync_point_khr* waits, cl_sync_point_khr* syncPoint,
                             cl_mutable_command_khr* handle) {
  return record({commands, queue, properties, waitCount, waits, syncPoint, handle},
                fillImage(image, colour, origin, region));
}
