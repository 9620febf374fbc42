// Reading, writing, copying, filling and mapping images.
#include "images/images.hpp"

namespace test {
namespace {

constexpr cl_image_format word{CL_R, CL_UNSIGNED_INT32};
using Words = std::vector<uint32_t>;

/// The pixels of each image count from 1.
struct Commands : ImageFixture {
  Memory counted(cl_mem_object_type type, const Size3& size, cl_mem_flags flags = 0) const {
    return image(word, describe(type, size), counting<uint32_t>(volume(size)).data(),
                 flags | CL_MEM_COPY_HOST_PTR);
  }
  cl_int readInto(void* target, cl_mem from, const Size3& origin, const Size3& region, size_t rowPitch = 0,
                  size_t slicePitch = 0) const {
    return clEnqueueReadImage(queue, from, CL_TRUE, origin.data(), region.data(), rowPitch, slicePitch,
                              target, 0, nullptr, nullptr);
  }
  cl_int copy(cl_mem from, cl_mem to, const Size3& fromOrigin, const Size3& toOrigin,
              const Size3& region) const {
    return clEnqueueCopyImage(queue, from, to, fromOrigin.data(), toOrigin.data(), region.data(), 0, nullptr,
                              nullptr);
  }

  Memory flat = counted(CL_MEM_OBJECT_IMAGE2D, {4, 3, 1});
  Memory lines = counted(CL_MEM_OBJECT_IMAGE1D_ARRAY, {5, 3, 1});
  Memory solid = counted(CL_MEM_OBJECT_IMAGE3D, {3, 3, 3});
};

TEST_CASE_METHOD(Commands, "reads and writes follow the host's pitches") {
  Words host(9);
  check(readInto(host.data(), solid, {1, 1, 1}, {1, 2, 2}, 8, 20));
  CHECK(host == Words{14, 0, 17, 0, 0, 23, 0, 26, 0});

  // The slice pitch, not the row pitch, separates the layers of a 1-D array.
  check(clEnqueueWriteImage(queue, lines, CL_TRUE, Size3{3, 1, 0}.data(), Size3{2, 2, 1}.data(), 8, 20,
                            host.data(), 0, nullptr, nullptr));
  CHECK(pixels<uint32_t>(lines, {3, 3, 1}, {2, 0, 0}) == Words{3, 4, 5, 8, 14, 0, 13, 23, 0});
}

TEST_CASE_METHOD(Commands, "copies cross between types of image") {
  auto padded = counting<uint32_t>(12);
  const Memory spaced = image(word, describe(CL_MEM_OBJECT_IMAGE1D_ARRAY, {2, 2, 1}, 8, 24), padded.data());
  check(copy(spaced, solid, corner, {1, 0, 2}, {2, 2, 1}));
  CHECK(pixels<uint32_t>(solid, {3, 3, 1}, {0, 0, 2}) == Words{19, 1, 2, 22, 7, 8, 25, 26, 27});
  check(copy(flat, spaced, {2, 1, 0}, corner, {2, 2, 1}));
  CHECK(pixels<uint32_t>(spaced, {2, 2, 1}) == Words{7, 8, 11, 12});
  check(copy(flat, flat, corner, {2, 1, 0}, {2, 2, 1}));
  CHECK(pixels<uint32_t>(flat, {4, 3, 1}) == Words{1, 2, 3, 4, 5, 6, 1, 2, 9, 10, 5, 6});
}

TEST_CASE_METHOD(Commands, "buffers hold regions without padding") {
  const auto store = zeros<uint32_t>(6);
  check(clEnqueueCopyImageToBuffer(queue, solid, store, Size3{1, 2, 1}.data(), Size3{2, 1, 2}.data(), 4, 0,
                                   nullptr, nullptr));
  CHECK(read(store) == Words{0, 17, 18, 26, 27, 0});
  const Size3 square{2, 2, 1};
  check(
      clEnqueueCopyBufferToImage(queue, store, lines, 8, corner.data(), square.data(), 0, nullptr, nullptr));
  CHECK(pixels<uint32_t>(lines, {3, 2, 1}) == Words{18, 26, 3, 27, 0, 8});

  CHECK(clEnqueueCopyBufferToImage(queue, store, lines, 12, corner.data(), square.data(), 0, nullptr,
                                   nullptr) == CL_INVALID_VALUE);
  CHECK(clEnqueueCopyBufferToImage(queue, flat, lines, 0, corner.data(), square.data(), 0, nullptr,
                                   nullptr) == CL_INVALID_MEM_OBJECT);
  const Memory view = image(word, describe(CL_MEM_OBJECT_IMAGE1D_BUFFER, {2, 1, 1}, 0, 0, store));
  CHECK(clEnqueueCopyImageToBuffer(queue, view, store, corner.data(), Size3{1, 1, 1}.data(), 8, 0, nullptr,
                                   nullptr) == CL_INVALID_MEM_OBJECT);
}

TEST_CASE_METHOD(Commands, "a fill keeps to its region") {
  const Words colour{99, 1, 2, 3};
  Event done;
  check(clEnqueueFillImage(queue, flat, colour.data(), Size3{1, 1, 0}.data(), Size3{2, 2, 1}.data(), 0,
                           nullptr, done.out()));
  CHECK(pixels<uint32_t>(flat, {4, 3, 1}) == Words{1, 2, 3, 4, 5, 99, 99, 8, 9, 99, 99, 12});
  CHECK(info<cl_command_type>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_FILL_IMAGE);
  CHECK(clEnqueueFillImage(queue, flat, nullptr, corner.data(), Size3{1, 1, 1}.data(), 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
}

TEST_CASE_METHOD(Commands, "a mapping points into the host's own memory") {
  auto host = counting<uint32_t>(24);
  const Memory shared =
      image(word, describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}, 12, 48), host.data(), CL_MEM_USE_HOST_PTR);
  const Size3 ones{1, 1, 1};
  size_t rowPitch = 0;
  size_t slicePitch = 0;
  cl_int code = CL_SUCCESS;
  const auto map = [&](size_t* rows, size_t* slices) {
    return clEnqueueMapImage(queue, shared, CL_TRUE, CL_MAP_READ, ones.data(), ones.data(), rows, slices, 0,
                             nullptr, nullptr, &code);
  };
  void* pointer = map(&rowPitch, &slicePitch);
  CHECK(pointer == &host[16]);
  CHECK((rowPitch == 12 && slicePitch == 48));
  CHECK(info<cl_uint>(clGetMemObjectInfo, shared, CL_MEM_MAP_COUNT) == 1);
  check(clEnqueueUnmapMemObject(queue, shared, pointer, 0, nullptr, nullptr));
  CHECK((map(&rowPitch, nullptr) == nullptr && code == CL_INVALID_VALUE));
  CHECK((map(nullptr, &slicePitch) == nullptr && code == CL_INVALID_VALUE));
}

TEST_CASE_METHOD(Commands, "mappings for writing may touch, but not overlap") {
  std::vector<void*> pointers;
  const auto map = [&](cl_map_flags flags, const Size3& origin) {
    size_t rowPitch = 0;
    cl_int code = CL_SUCCESS;
    pointers.push_back(clEnqueueMapImage(queue, flat, CL_TRUE, flags, origin.data(), Size3{2, 2, 1}.data(),
                                         &rowPitch, nullptr, 0, nullptr, nullptr, &code));
    return code;
  };
  CHECK(map(CL_MAP_WRITE, corner) == CL_SUCCESS);
  CHECK(map(CL_MAP_WRITE, {2, 0, 0}) == CL_SUCCESS);
  CHECK(map(CL_MAP_WRITE_INVALIDATE_REGION, {0, 1, 0}) == CL_INVALID_OPERATION);
  check(clEnqueueUnmapMemObject(queue, flat, pointers[0], 0, nullptr, nullptr));
  CHECK(map(CL_MAP_WRITE, {0, 1, 0}) == CL_SUCCESS);
}

TEST_CASE_METHOD(Commands, "bad commands are refused") {
  Words host(64);
  const Size3 one{1, 1, 1};
  CHECK(readInto(host.data(), flat, {4, 0, 0}, one) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), flat, {0, 0, 1}, one) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), flat, {SIZE_MAX, 0, 0}, {2, 1, 1}) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), flat, corner, {1, 0, 1}) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), lines, corner, {1, 1, 2}) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), flat, corner, {2, 2, 1}, 4) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), flat, corner, one, 0, 64) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), solid, corner, {2, 2, 2}, 8, 8) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), solid, corner, {2, 2, 2}, 8, SIZE_MAX) == CL_INVALID_VALUE);
  CHECK(readInto(nullptr, flat, corner, one) == CL_INVALID_VALUE);
  CHECK(readInto(host.data(), zeros<int>(1), corner, one) == CL_INVALID_MEM_OBJECT);
  CHECK(readInto(host.data(), Commands().flat, corner, one) == CL_INVALID_CONTEXT);
  const Memory hidden = counted(CL_MEM_OBJECT_IMAGE1D, one, CL_MEM_HOST_NO_ACCESS);
  CHECK(readInto(host.data(), hidden, corner, one) == CL_INVALID_OPERATION);
  CHECK(clEnqueueWriteImage(queue, hidden, CL_TRUE, corner.data(), one.data(), 0, 0, host.data(), 0, nullptr,
                            nullptr) == CL_INVALID_OPERATION);
  CHECK(copy(flat, flat, corner, {1, 1, 0}, {2, 2, 1}) == CL_MEM_COPY_OVERLAP);
  CHECK(copy(flat, image(rgba8, plane(1, 1)), corner, corner, one) == CL_IMAGE_FORMAT_MISMATCH);
  CHECK(copy(solid, flat, corner, corner, {1, 1, 2}) == CL_INVALID_VALUE);
}

}  // namespace
}  // namespace test
