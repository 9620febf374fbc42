#include "api/memory.hpp"

using namespace poclstatic;

namespace {

/// One side of a rectangular copy, as the application gives it.
struct Rectangle {
  const size_t* origin;
  size_t rowPitch;
  size_t slicePitch;
};

/// The same, validated, with its pitches filled in.
struct Layout {
  size_t offset;
  size_t size;  // from the first byte to the last
  size_t rowPitch;
  size_t slicePitch;
};

Size3 readRegion(const size_t* region) {
  require(region != nullptr && region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE,
          "region is null or empty");
  return {region[0], region[1], region[2]};
}

Layout layOut(const Rectangle& rectangle, const Size3& region) {
  require(rectangle.origin != nullptr, CL_INVALID_VALUE, "an origin is null");
  const size_t row = rectangle.rowPitch != 0 ? rectangle.rowPitch : region[0];
  require(row >= region[0], CL_INVALID_VALUE, "a row pitch is less than region[0]");
  const size_t rows = checkedMultiply(region[1], row);
  const size_t slice = rectangle.slicePitch != 0 ? rectangle.slicePitch : rows;
  require(slice >= rows && slice % row == 0, CL_INVALID_VALUE,
          "a slice pitch is less than region[1] rows, or not a multiple of the row pitch");
  const auto at = [&](size_t x, size_t y, size_t z) {
    return checkedAdd(checkedAdd(x, checkedMultiply(y, row)), checkedMultiply(z, slice));
  };
  return {at(rectangle.origin[0], rectangle.origin[1], rectangle.origin[2]),
          at(region[0], region[1] - 1, region[2] - 1), row, slice};
}

Place boxIn(Memory& buffer, const Rectangle& rectangle, const Size3& region) {
  const Layout layout = layOut(rectangle, region);
  Place place = bufferRange(buffer, layout.offset, layout.size);
  place.rowPitch = layout.rowPitch;
  place.slicePitch = layout.slicePitch;
  return place;
}

Place hostPlace(const void* pointer) {
  require(pointer != nullptr, CL_INVALID_VALUE, "ptr is null");
  return Place::onHost(pointer);
}

Place boxOnHost(const void* pointer, const Rectangle& rectangle, const Size3& region) {
  const Layout layout = layOut(rectangle, region);
  checkedAdd(checkedAdd(addressOf(pointer), layout.offset), layout.size);
  return Place::onHost(hostPlace(pointer).address + layout.offset, layout.rowPitch, layout.slicePitch);
}

/// Walks the rows of both boxes in order of address.
bool overlaps(const Copy& copy) {
  const size_t rows = copy.extent[1] * copy.extent[2];
  const auto row = [&](const Place& place, size_t index) {
    const size_t offset = index / copy.extent[1] * place.slicePitch + index % copy.extent[1] * place.rowPitch;
    return AddressRange::of(place.address + offset, copy.extent[0]);
  };
  const auto whole = [&](const Place& place) {
    return AddressRange{addressOf(place.address), row(place, rows - 1).end};
  };
  if (!whole(copy.source).overlaps(whole(copy.target))) return false;
  for (size_t from = 0, to = 0; from < rows && to < rows;) {
    const AddressRange source = row(copy.source, from);
    const AddressRange target = row(copy.target, to);
    if (source.overlaps(target)) return true;
    ++(source.begin < target.begin ? from : to);
  }
  return false;
}

/// Separate buffers at overlapping host pointers are the application's own affair.
Copy withoutOverlap(const Memory& source, const Memory& target, Copy copy) {
  const auto whole = [](const Memory& buffer) {
    return buffer.parent() != nullptr ? buffer.parent() : &buffer;
  };
  require(whole(source) != whole(target) || !overlaps(copy), CL_MEM_COPY_OVERLAP,
          "the source and the destination overlap");
  return copy;
}

auto copyBuffer(cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset, size_t size) {
  return [=](const Queue& queue) {
    Memory& source = bufferFor(queue, from, "src_buffer");
    Memory& target = bufferFor(queue, to, "dst_buffer");
    return withoutOverlap(source, target,
                          {bufferRange(source, fromOffset, size),
                           bufferRange(target, toOffset, size),
                           {size, 1, 1},
                           source.contentSize(),
                           fromOffset});
  };
}

auto copyRectangle(cl_mem from, cl_mem to, Rectangle fromRectangle, Rectangle toRectangle,
                   const size_t* region) {
  return [=](const Queue& queue) {
    Memory& source = bufferFor(queue, from, "src_buffer");
    Memory& target = bufferFor(queue, to, "dst_buffer");
    const Size3 extent = readRegion(region);
    Copy copy{boxIn(source, fromRectangle, extent), boxIn(target, toRectangle, extent), extent};
    require(&source != &target || (copy.source.rowPitch == copy.target.rowPitch &&
                                   copy.source.slicePitch == copy.target.slicePitch),
            CL_INVALID_VALUE, "the pitches differ within one buffer");
    return withoutOverlap(source, target, std::move(copy));
  };
}

auto fillBuffer(cl_mem buffer, const void* pattern, size_t patternSize, size_t offset, size_t size) {
  return [=](const Queue& queue) {
    return linearFill(bufferRange(bufferFor(queue, buffer, "buffer"), offset, size), size, pattern,
                      patternSize, offset);
  };
}

Memory& readable(const Queue& queue, cl_mem handle) {
  Memory& buffer = bufferFor(queue, handle, "buffer");
  requireHostRead(buffer);
  return buffer;
}

Memory& writable(const Queue& queue, cl_mem handle) {
  Memory& buffer = bufferFor(queue, handle, "buffer");
  requireHostWrite(buffer);
  return buffer;
}

}  // namespace

cl_int clEnqueueReadBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* pointer, cl_uint waitCount, const cl_event* waits,
                           cl_event* event) {
  return enqueue(handle, CL_COMMAND_READ_BUFFER, {waitCount, waits, event}, blocking, [&](Queue& queue) {
    return Copy{bufferRange(readable(queue, buffer), offset, size), hostPlace(pointer), {size, 1, 1}};
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* pointer, cl_uint waitCount, const cl_event* waits,
                            cl_event* event) {
  return enqueue(handle, CL_COMMAND_WRITE_BUFFER, {waitCount, waits, event}, blocking, [&](Queue& queue) {
    Place target = bufferRange(writable(queue, buffer), offset, size);
    return Copy{hostPlace(pointer), std::move(target), {size, 1, 1}};
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* hostOrigin, const size_t* region, size_t rowPitch,
                               size_t slicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                               cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(handle, CL_COMMAND_READ_BUFFER_RECT, {waitCount, waits, event}, blocking, [&](Queue& queue) {
    Memory& source = readable(queue, buffer);
    const Size3 extent = readRegion(region);
    return Copy{boxIn(source, {origin, rowPitch, slicePitch}, extent),
                boxOnHost(pointer, {hostOrigin, hostRowPitch, hostSlicePitch}, extent), extent};
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking,
                                const size_t* origin, const size_t* hostOrigin, const size_t* region,
                                size_t rowPitch, size_t slicePitch, size_t hostRowPitch,
                                size_t hostSlicePitch, const void* pointer, cl_uint waitCount,
                                const cl_event* waits, cl_event* event) {
  return enqueue(handle, CL_COMMAND_WRITE_BUFFER_RECT, {waitCount, waits, event}, blocking,
                 [&](Queue& queue) {
                   Memory& target = writable(queue, buffer);
                   const Size3 extent = readRegion(region);
                   return Copy{boxOnHost(pointer, {hostOrigin, hostRowPitch, hostSlicePitch}, extent),
                               boxIn(target, {origin, rowPitch, slicePitch}, extent), extent};
                 });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                           size_t size, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_COPY_BUFFER, {waitCount, waits, event}, CL_FALSE,
                 copyBuffer(from, to, fromOffset, toOffset, size));
}

cl_int clCommandCopyBufferKHR(cl_command_buffer_khr recording, cl_command_queue queue,
                              const cl_command_properties_khr* properties, cl_mem from, cl_mem to,
                              size_t fromOffset, size_t toOffset, size_t size, cl_uint waitCount,
                              const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                              cl_mutable_command_khr* command) {
  return record({recording, queue, properties, waitCount, waits, point, command},
                copyBuffer(from, to, fromOffset, toOffset, size));
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                               const size_t* toOrigin, const size_t* region, size_t fromRowPitch,
                               size_t fromSlicePitch, size_t toRowPitch, size_t toSlicePitch,
                               cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueue(queue, CL_COMMAND_COPY_BUFFER_RECT, {waitCount, waits, event}, CL_FALSE,
                 copyRectangle(from, to, {fromOrigin, fromRowPitch, fromSlicePitch},
                               {toOrigin, toRowPitch, toSlicePitch}, region));
}

cl_int clCommandCopyBufferRectKHR(cl_command_buffer_khr recording, cl_command_queue queue,
                                  const cl_command_properties_khr* properties, cl_mem from, cl_mem to,
                                  const size_t* fromOrigin, const size_t* toOrigin, const size_t* region,
                                  size_t fromRowPitch, size_t fromSlicePitch, size_t toRowPitch,
                                  size_t toSlicePitch, cl_uint waitCount, const cl_sync_point_khr* waits,
                                  cl_sync_point_khr* point, cl_mutable_command_khr* command) {
  return record({recording, queue, properties, waitCount, waits, point, command},
                copyRectangle(from, to, {fromOrigin, fromRowPitch, fromSlicePitch},
                              {toOrigin, toRowPitch, toSlicePitch}, region));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waits,
                           cl_event* event) {
  return enqueue(queue, CL_COMMAND_FILL_BUFFER, {waitCount, waits, event}, CL_FALSE,
                 fillBuffer(buffer, pattern, patternSize, offset, size));
}

cl_int clCommandFillBufferKHR(cl_command_buffer_khr recording, cl_command_queue queue,
                              const cl_command_properties_khr* properties, cl_mem buffer, const void* pattern,
                              size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                              const cl_sync_point_khr* waits, cl_sync_point_khr* point,
                              cl_mutable_command_khr* command) {
  return record({recording, queue, properties, waitCount, waits, point, command},
                fillBuffer(buffer, pattern, patternSize, offset, size));
}

void* clEnqueueMapBuffer(cl_command_queue handle, cl_mem bufferHandle, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint waitCount, const cl_event* waits,
                         cl_event* event, cl_int* error) {
  const auto locate = [&](Queue& queue) {
    Memory& buffer = bufferFor(queue, bufferHandle, "buffer");
    require(size != 0, CL_INVALID_VALUE, "size is zero");
    return Mapping{buffer, bufferRange(buffer, offset, size), {{offset, 0, 0}, {size, 1, 1}}};
  };
  // By reference, a std::function needs no allocation.
  return enqueueMap(handle, CL_COMMAND_MAP_BUFFER, {waitCount, waits, event}, blocking, flags, error,
                    std::cref(locate));
}
