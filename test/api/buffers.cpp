#include <algorithm>
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <random>

#include "api/common.hpp"

using namespace test;

namespace {

using Bytes = std::vector<unsigned char>;
using Triple = std::array<size_t, 3>;

Bytes noise(size_t size) {
  Bytes bytes(size);
  for (size_t at = 0; at < size; ++at) bytes[at] = static_cast<unsigned char>(at * 2654435761U >> 13);
  return bytes;
}

struct Box {
  Triple origin;
  size_t rowPitch;
  size_t slicePitch;

  std::vector<size_t> offsets(const Triple& region) const {
    std::vector<size_t> all;
    for (size_t z = 0; z < region[2]; ++z) {
      for (size_t y = 0; y < region[1]; ++y) {
        for (size_t x = 0; x < region[0]; ++x)
          all.push_back((origin[2] + z) * slicePitch + (origin[1] + y) * rowPitch + origin[0] + x);
      }
    }
    return all;
  }
};

Bytes copied(const Bytes& source, const Box& from, Bytes target, const Box& to, const Triple& region) {
  const auto reads = from.offsets(region);
  const auto writes = to.offsets(region);
  for (size_t index = 0; index < reads.size(); ++index) target[writes[index]] = source[reads[index]];
  return target;
}

cl_int copyBox(cl_command_queue queue, cl_mem source, const Box& from, cl_mem target, const Box& to,
               const Triple& region) {
  return clEnqueueCopyBufferRect(queue, source, target, from.origin.data(), to.origin.data(), region.data(),
                                 from.rowPitch, from.slicePitch, to.rowPitch, to.slicePitch, 0, nullptr,
                                 nullptr);
}

}  // namespace

TEST_CASE_METHOD(ApiFixture, "buffer creation is validated") {
  int host = 0;
  const auto largest = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  struct Case {
    cl_mem_flags flags;
    size_t size;
    void* pointer;
    cl_int code;
  };
  for (const Case& bad : {Case{0, 0, nullptr, CL_INVALID_BUFFER_SIZE},
                          {0, largest + 1, nullptr, CL_INVALID_BUFFER_SIZE},
                          {0, SIZE_MAX, nullptr, CL_INVALID_BUFFER_SIZE},
                          {CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr, CL_INVALID_VALUE},
                          {CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr, CL_INVALID_VALUE},
                          {CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host, CL_INVALID_VALUE},
                          {cl_mem_flags{1} << 40, 4, nullptr, CL_INVALID_VALUE},
                          {CL_MEM_COPY_HOST_PTR, 4, nullptr, CL_INVALID_HOST_PTR},
                          {0, 4, &host, CL_INVALID_HOST_PTR}}) {
    CAPTURE(bad.flags, bad.size);
    CHECK(creationCode(clCreateBuffer, context, bad.flags, bad.size, bad.pointer) == bad.code);
  }
  const std::array<cl_mem_properties, 3> unknown{1, 1, 0};
  CHECK(creationCode(clCreateBufferWithProperties, context, unknown.data(), 0, 4, nullptr) ==
        CL_INVALID_PROPERTY);
}

TEST_CASE_METHOD(ApiFixture, "asking for more memory than there is fails, and the context lives on",
                 "[cpu]") {
  const auto size = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE) / 8;
  std::vector<Memory> held;
  cl_int code = CL_SUCCESS;
  while (code == CL_SUCCESS && held.size() < 10)
    held.emplace_back(clCreateBuffer(context, 0, size, nullptr, &code));
  CHECK(code == CL_MEM_OBJECT_ALLOCATION_FAILURE);
  held.clear();
  CHECK(read(buffer(ascending(1 << 20))) == ascending(1 << 20));
}

TEST_CASE_METHOD(ApiFixture, "transfers of any size and alignment move exactly their bytes") {
  const size_t size = GENERATE(1, 63, 16385, 700'001, 40'000'003);
  const Bytes data = noise(size);
  const auto first = zeros<unsigned char>(size + 8);
  const auto second = zeros<unsigned char>(size + 8);
  check(clEnqueueWriteBuffer(queue, first, CL_FALSE, 3, size, data.data(), 0, nullptr, nullptr));
  check(clEnqueueCopyBuffer(queue, first, second, 3, 5, size, 0, nullptr, nullptr));
  Bytes expected(size + 8);
  std::ranges::copy(data, expected.begin() + 5);
  CHECK((read(second) == expected));
}

TEST_CASE_METHOD(ApiFixture, "fills repeat a pattern of any size") {
  const auto [patternSize, size] = GENERATE(table<size_t, size_t>({{1, 77},
                                                                   {2, 6},
                                                                   {4, 100'004},
                                                                   {8, 8},
                                                                   {16, 3'000'016},
                                                                   {32, 20'000},
                                                                   {64, 640},
                                                                   {128, 128},
                                                                   {128, 70'000'000},
                                                                   {4, 70'000'004}}));
  const Bytes pattern = noise(patternSize + 1);
  const auto target = zeros<unsigned char>(size + 2 * patternSize);
  check(clEnqueueFillBuffer(queue, target, &pattern[1], patternSize, patternSize, size, 0, nullptr, nullptr));
  Bytes expected(target.count);
  for (size_t at = patternSize; at <= size; at += patternSize)
    std::copy_n(&pattern[1], patternSize, &expected[at]);
  CHECK((read(target) == expected));
}

TEST_CASE_METHOD(ApiFixture, "rectangular transfers agree with a byte-by-byte copy") {
  struct Case {
    Triple region;
    Box from;
    Box to;
  };
  for (const auto& [region, from, to] :
       {Case{{3, 4, 5}, {{1, 2, 3}, 7, 70}, {{0, 1, 0}, 5, 30}},
        {{8, 4, 3}, {{0, 0, 0}, 8, 32}, {{0, 0, 1}, 8, 64}},
        {{8, 1, 6}, {{0, 0, 0}, 16, 16}, {{0, 0, 0}, 8, 8}},
        {{999, 301, 3}, {{5, 1, 0}, 1024, 1024 * 320}, {{1, 0, 0}, 1000, 1000 * 301}}}) {
    const Bytes data = noise(1 << 20);
    const Bytes expected = copied(data, from, Bytes(data.size()), to, region);
    const auto source = buffer(data);
    const auto byCopy = zeros<unsigned char>(data.size());
    const auto byWrite = zeros<unsigned char>(data.size());
    Bytes byRead(data.size());
    check(copyBox(queue, source, from, byCopy, to, region));
    check(clEnqueueWriteBufferRect(queue, byWrite, CL_FALSE, to.origin.data(), from.origin.data(),
                                   region.data(), to.rowPitch, to.slicePitch, from.rowPitch, from.slicePitch,
                                   data.data(), 0, nullptr, nullptr));
    check(clEnqueueReadBufferRect(queue, source, CL_TRUE, from.origin.data(), to.origin.data(), region.data(),
                                  from.rowPitch, from.slicePitch, to.rowPitch, to.slicePitch, byRead.data(),
                                  0, nullptr, nullptr));
    CHECK((read(byCopy) == expected));
    CHECK((read(byWrite) == expected));
    CHECK((byRead == expected));
  }
}

TEST_CASE_METHOD(ApiFixture, "a rectangular copy is refused exactly when a byte is on both sides") {
  const Memory both = plainBuffer(1024);
  std::mt19937 random(7);
  const auto triple = [&](size_t least) {
    return Triple{least + random() % 4, least + random() % 3, least + random() % 2};
  };
  for (int round = 0; round < 500; ++round) {
    const Triple region = triple(1);
    const Box from{triple(0), 5, 20};
    const Box to{triple(0), 5, 20};
    const auto reads = from.offsets(region);
    const bool shared = std::ranges::find_first_of(reads, to.offsets(region)) != reads.end();
    REQUIRE(copyBox(queue, both, from, both, to, region) == (shared ? CL_MEM_COPY_OVERLAP : CL_SUCCESS));
  }
}

TEST_CASE_METHOD(ApiFixture, "ranges are checked without overflow") {
  const Memory first = plainBuffer(512);
  const Memory second = plainBuffer(512);
  int host = 0;
  CHECK(clEnqueueReadBuffer(queue, first, CL_TRUE, 510, 4, &host, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(clEnqueueReadBuffer(queue, first, CL_TRUE, SIZE_MAX, 2, &host, 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
  CHECK(clEnqueueWriteBuffer(queue, first, CL_TRUE, 0, 4, nullptr, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(clEnqueueCopyBuffer(queue, first, second, 2, 0, SIZE_MAX, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(clEnqueueCopyBuffer(queue, first, first, 0, 3, 4, 0, nullptr, nullptr) == CL_MEM_COPY_OVERLAP);
  CHECK(clEnqueueCopyBuffer(queue, part(first, 0, 256), part(first, 128, 256), 128, 0, 4, 0, nullptr,
                            nullptr) == CL_MEM_COPY_OVERLAP);
  CHECK(clEnqueueFillBuffer(queue, first, &host, 3, 0, 6, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(clEnqueueFillBuffer(queue, first, &host, 4, 2, 4, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  const Box plain{{}, 0, 0};
  CHECK(copyBox(queue, first, {{0, size_t{1} << 62, 0}, 4, 0}, second, plain, {4, 1, 1}) == CL_INVALID_VALUE);
  CHECK(copyBox(queue, first, plain, second, plain, {size_t{1} << 32, size_t{1} << 32, 1}) ==
        CL_INVALID_VALUE);
  CHECK(copyBox(queue, first, {{}, 2, 0}, second, plain, {4, 1, 1}) == CL_INVALID_VALUE);
  CHECK(copyBox(queue, first, plain, second, plain, {4, 0, 1}) == CL_INVALID_VALUE);
  const Fixture other;
  CHECK(clEnqueueReadBuffer(other.queue, first, CL_TRUE, 0, 4, &host, 0, nullptr, nullptr) ==
        CL_INVALID_CONTEXT);
}

TEST_CASE_METHOD(ApiFixture, "a sub-buffer views its parent, inherits its flags and keeps it alive") {
  std::vector<int> host = ascending(128);
  Memory parent = create(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, 512, host.data());
  const Memory view = part(parent, 128, 64);
  const auto codeFor = [&](cl_mem of, cl_mem_flags flags, cl_buffer_region region) {
    return creationCode(clCreateSubBuffer, of, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  CHECK(codeFor(parent, 0, {4, 4}) == CL_MISALIGNED_SUB_BUFFER_OFFSET);
  CHECK(codeFor(parent, 0, {128, 0}) == CL_INVALID_BUFFER_SIZE);
  CHECK(codeFor(parent, 0, {128, SIZE_MAX}) == CL_INVALID_VALUE);
  CHECK(codeFor(parent, CL_MEM_READ_WRITE, {0, 4}) == CL_INVALID_VALUE);
  CHECK(codeFor(view, 0, {0, 4}) == CL_INVALID_MEM_OBJECT);
  parent.reset();
  CHECK(info<cl_mem_flags>(clGetMemObjectInfo, view, CL_MEM_FLAGS) ==
        (CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR));
  CHECK(info<void*>(clGetMemObjectInfo, view, CL_MEM_HOST_PTR) == &host[32]);
  CHECK(info<size_t>(clGetMemObjectInfo, view, CL_MEM_OFFSET) == 128);
  CHECK(info<size_t>(clGetMemObjectInfo, info<cl_mem>(clGetMemObjectInfo, view, CL_MEM_ASSOCIATED_MEMOBJECT),
                     CL_MEM_SIZE) == 512);
}

TEST_CASE_METHOD(ApiFixture, "mappings are counted, and respect the host-access flags") {
  const Memory memory = plainBuffer(64, CL_MEM_HOST_WRITE_ONLY);
  cl_int code = CL_SUCCESS;
  const auto map = [&](cl_map_flags flags, size_t size) {
    return clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 8, size, 0, nullptr, nullptr, &code);
  };
  CHECK((map(CL_MAP_READ, 4) == nullptr && code == CL_INVALID_OPERATION));
  CHECK((map(CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, 4) == nullptr && code == CL_INVALID_VALUE));
  CHECK((map(CL_MAP_WRITE, 0) == nullptr && code == CL_INVALID_VALUE));
  CHECK(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 4, &code, 0, nullptr, nullptr) ==
        CL_INVALID_OPERATION);

  void* mapped = map(CL_MAP_WRITE, 4);
  *static_cast<int*>(mapped) = 42;
  CHECK(info<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT) == 1);
  CHECK(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr) == CL_SUCCESS);
  CHECK(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  const auto result = zeros<int>(1);
  check(clEnqueueMigrateMemObjects(queue, 1, memory.address(), 0, 0, nullptr, nullptr));
  CHECK(clEnqueueMigrateMemObjects(queue, 1, memory.address(), 4, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  check(clEnqueueCopyBuffer(queue, memory, result, 8, 0, 4, 0, nullptr, nullptr));
  CHECK(read(result) == std::vector{42});
}

TEST_CASE_METHOD(ApiFixture, "mappings for writing may not overlap, even through views of a buffer") {
  const Memory parent = plainBuffer(512);
  const cl_buffer_region part{128, 128};
  Memory view = create(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &part);
  void* mapped = nullptr;
  const auto map = [&](cl_mem memory, cl_map_flags flags, size_t offset, size_t size) {
    cl_int code = CL_SUCCESS;
    mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, offset, size, 0, nullptr, nullptr, &code);
    return code;
  };
  REQUIRE(map(parent, CL_MAP_WRITE, 120, 16) == CL_SUCCESS);
  void* first = mapped;
  CHECK(map(parent, CL_MAP_WRITE_INVALIDATE_REGION, 135, 1) == CL_INVALID_OPERATION);
  CHECK(map(view, CL_MAP_READ | CL_MAP_WRITE, 7, 8) == CL_INVALID_OPERATION);
  CHECK(map(view, CL_MAP_READ, 7, 8) == CL_SUCCESS);
  CHECK(map(view, CL_MAP_WRITE, 8, 8) == CL_SUCCESS);
  CHECK(info<cl_uint>(clGetMemObjectInfo, parent, CL_MEM_MAP_COUNT) == 1);
  check(clEnqueueUnmapMemObject(queue, parent, first, 0, nullptr, nullptr));
  CHECK(map(view, CL_MAP_WRITE, 0, 8) == CL_SUCCESS);

  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  shape.image_width = 128;
  shape.buffer = parent;
  const Memory image = create(clCreateImage, context, 0, &format, &shape, nullptr);
  const auto mapPixel = [&](size_t x) {
    size_t pitch = 0;
    cl_int code = CL_SUCCESS;
    clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, std::array<size_t, 3>{x, 0, 0}.data(),
                      std::array<size_t, 3>{1, 1, 1}.data(), &pitch, nullptr, 0, nullptr, nullptr, &code);
    return code;
  };
  CHECK(mapPixel(35) == CL_INVALID_OPERATION);
  CHECK(mapPixel(36) == CL_SUCCESS);

  // A view takes its mappings with it.
  check(clFinish(queue));
  view.reset();
  CHECK(map(parent, CL_MAP_WRITE, 128, 16) == CL_SUCCESS);
  CHECK(map(parent, CL_MAP_WRITE, 147, 1) == CL_INVALID_OPERATION);
}

TEST_CASE_METHOD(ApiFixture, "a kernel works in place on a host pointer that is aligned only for its type",
                 "[cpu]") {
  std::vector<int> host = ascending(101);
  const Memory memory = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 400, &host[1]);
  run(kernel(addSource), {{100}}, memory, -1);
  CHECK(std::vector(host.begin() + 1, host.end()) == ascending(100));
}

TEST_CASE_METHOD(ApiFixture, "a mapping shows a kernel's results at the host pointer") {
  std::vector<int> host = ascending(101);
  const Memory memory = create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 400, &host[1]);
  run(kernel(addSource), {{100}}, memory, -1);
  CHECK(clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 0, 400, 0, nullptr, nullptr, nullptr) ==
        &host[1]);
  CHECK(std::vector(host.begin() + 1, host.end()) == ascending(100));
}

TEST_CASE_METHOD(ApiFixture, "a buffer's destructor callback waits for the commands that use it") {
  std::atomic<int> calls = 0;
  Memory memory = plainBuffer(4);
  check(clSetMemObjectDestructorCallback(
      memory, [](cl_mem, void* count) { ++*static_cast<std::atomic<int>*>(count); }, &calls));
  const Event held = gate();
  store(queue, memory, 1);
  memory.reset();
  CHECK(calls == 0);
  check(clSetUserEventStatus(held, CL_COMPLETE));
  CHECK(eventually([&] { return calls == 1; }));
}

TEST_CASE_METHOD(ApiFixture, "a content size cuts a copy short", "[cpu]") {
  const auto source = buffer(ascending(8, 1));
  const auto target = zeros<int>(8);
  const auto size = zeros<cl_ulong>(1);
  check(clSetContentSizeBufferPoCL(source, size));
  const Event held = gate();
  store(queue, size, 3 * sizeof(int));
  check(clEnqueueCopyBuffer(queue, source, target, sizeof(int), 0, 7 * sizeof(int), 0, nullptr, nullptr));
  check(clSetUserEventStatus(held, CL_COMPLETE));
  CHECK(read(target) == std::vector{2, 3, 0, 0, 0, 0, 0, 0});
  CHECK(clSetContentSizeBufferPoCL(size, source) == CL_INVALID_MEM_OBJECT);
  CHECK(clSetContentSizeBufferPoCL(target, plainBuffer(4)) == CL_INVALID_VALUE);
}
