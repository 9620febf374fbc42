// Creating and querying images and samplers.
#include "images/images.hpp"

namespace test {
namespace {

struct Creation : ImageFixture {
  cl_int code(const cl_image_desc& description, const cl_image_format& format = rgba8,
              cl_mem_flags flags = 0) {
    void* pointer = (flags & CL_MEM_USE_HOST_PTR) != 0 ? memory.data() : nullptr;
    return creationCode(clCreateImage, context, flags, &format, &description, pointer);
  }

  Bytes memory = Bytes(4096);
};

TEST_CASE_METHOD(Creation, "images describe themselves") {
  struct Row {
    cl_mem_object_type type;
    size_t rowPitch;
    size_t slicePitch;
    std::vector<size_t> answers;
  };
  for (const auto& [type, rowPitch, slicePitch, answers] :
       std::vector<Row>{{CL_MEM_OBJECT_IMAGE1D, 0, 0, {4, 20, 0, 5, 0, 0, 0}},
                        {CL_MEM_OBJECT_IMAGE1D_ARRAY, 24, 0, {4, 24, 24, 5, 0, 0, 3}},
                        {CL_MEM_OBJECT_IMAGE2D, 28, 0, {4, 28, 0, 5, 3, 0, 0}},
                        {CL_MEM_OBJECT_IMAGE2D_ARRAY, 0, 0, {4, 20, 60, 5, 3, 0, 2}},
                        {CL_MEM_OBJECT_IMAGE3D, 24, 96, {4, 24, 96, 5, 3, 2, 0}}}) {
    const Memory picture = image(rgba8, describe(type, {5, 3, 2}, rowPitch, slicePitch), memory.data());
    std::vector<size_t> actual;
    for (cl_image_info name = CL_IMAGE_ELEMENT_SIZE; name <= CL_IMAGE_ARRAY_SIZE; ++name) {
      actual.push_back(info<size_t>(clGetImageInfo, picture, name));
    }
    CHECK(actual == answers);
    CHECK(info<cl_mem_object_type>(clGetMemObjectInfo, picture, CL_MEM_TYPE) == type);
    CHECK(info<cl_image_format>(clGetImageInfo, picture, CL_IMAGE_FORMAT).image_channel_order == CL_RGBA);
    CHECK(info<cl_mem>(clGetImageInfo, picture, CL_IMAGE_BUFFER) == nullptr);
    CHECK(info<cl_uint>(clGetImageInfo, picture, CL_IMAGE_NUM_MIP_LEVELS) == 0);
    CHECK(clGetImageInfo(picture, CL_MEM_TYPE, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  }
  CHECK(clGetImageInfo(zeros<int>(1), CL_IMAGE_WIDTH, 0, nullptr, nullptr) == CL_INVALID_MEM_OBJECT);
}

TEST_CASE_METHOD(Creation, "bad formats and descriptors are refused") {
  const size_t widest = info<size_t>(clGetDeviceInfo, device, CL_DEVICE_IMAGE2D_MAX_WIDTH);
  const cl_image_desc good = plane(4, 4);
  cl_image_desc mipmapped = good;
  mipmapped.num_mip_levels = 2;
  CHECK(code(plane(widest, 1)) == CL_SUCCESS);
  CHECK(code(plane(widest + 1, 1)) == CL_INVALID_IMAGE_SIZE);
  CHECK(code(plane(4, 0)) == CL_INVALID_IMAGE_SIZE);
  CHECK(code(describe(CL_MEM_OBJECT_IMAGE2D_ARRAY, {1, 1, 1 << 20})) == CL_INVALID_IMAGE_SIZE);
  CHECK(code(describe(CL_MEM_OBJECT_IMAGE2D_ARRAY, {widest, widest, 2048}), rgbaFloat) ==
        CL_MEM_OBJECT_ALLOCATION_FAILURE);
  CHECK(code(describe(CL_MEM_OBJECT_BUFFER, {1, 1, 1})) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(mipmapped) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(plane(4, 4, 16)) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(plane(4, 4, 12), rgba8, CL_MEM_USE_HOST_PTR) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(plane(4, 4, 18), rgba8, CL_MEM_USE_HOST_PTR) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(plane(4, 4, size_t{1} << 62), rgba8, CL_MEM_USE_HOST_PTR) == CL_INVALID_IMAGE_SIZE);
  CHECK(code(plane(4, 4, size_t{1} << 31), rgba8, CL_MEM_USE_HOST_PTR) == CL_INVALID_IMAGE_SIZE);
  CHECK(code(describe(CL_MEM_OBJECT_IMAGE3D, {4, 4, 4}, 16, 72), rgba8, CL_MEM_USE_HOST_PTR) ==
        CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(good, {CL_RGBA, 0}) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK(code(good, {CL_RGBA, CL_UNORM_SHORT_565}) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK(code(good, {CL_Rx, CL_FLOAT}) == CL_IMAGE_FORMAT_NOT_SUPPORTED);
  CHECK(code(good, rgba8, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) == CL_INVALID_VALUE);
  CHECK(code(good, rgba8, CL_MEM_COPY_HOST_PTR) == CL_INVALID_HOST_PTR);
  CHECK(creationCode(clCreateImage, context, 0, nullptr, &good, nullptr) ==
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK(creationCode(clCreateImage, context, 0, &rgba8, nullptr, nullptr) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(creationCode(clCreateImage, nullptr, 0, &rgba8, &good, nullptr) == CL_INVALID_CONTEXT);
  const std::array<cl_mem_properties, 3> unknown{1, 1, 0};
  CHECK(creationCode(clCreateImageWithProperties, context, unknown.data(), 0, &rgba8, &good, nullptr) ==
        CL_INVALID_PROPERTY);

  cl_image_format format{};
  CHECK(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 0, &format, nullptr) ==
        CL_INVALID_VALUE);
  CHECK(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_PIPE, 1, &format, nullptr) == CL_INVALID_VALUE);
  CHECK(clGetSupportedImageFormats(context, ~cl_mem_flags{}, CL_MEM_OBJECT_IMAGE2D, 1, &format, nullptr) ==
        CL_INVALID_VALUE);
}

TEST_CASE_METHOD(Creation, "a view must agree with its parent") {
  const Memory store = create(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 64, nullptr);
  const Memory view = image(rgba8, plane(4, 4, 0, store));
  CHECK(info<cl_mem>(clGetImageInfo, view, CL_IMAGE_BUFFER) == store);
  CHECK(info<cl_mem>(clGetMemObjectInfo, view, CL_MEM_ASSOCIATED_MEMOBJECT) == store);
  CHECK(info<cl_mem_flags>(clGetMemObjectInfo, view, CL_MEM_FLAGS) ==
        (CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS));
  CHECK(code(plane(4, 5, 0, store)) == CL_INVALID_IMAGE_SIZE);
  CHECK(code(plane(2, 2, 10, store)) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK(code(plane(4, 4, 0, store), rgba8, CL_MEM_WRITE_ONLY) == CL_INVALID_VALUE);
  CHECK(code(plane(4, 4, 0, store), rgba8, CL_MEM_ALLOC_HOST_PTR) == CL_INVALID_VALUE);
  CHECK(code(describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}, 0, 0, store)) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(describe(CL_MEM_OBJECT_IMAGE1D_BUFFER, {2, 1, 1})) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(describe(CL_MEM_OBJECT_IMAGE1D_BUFFER, {2, 1, 1}, 0, 0, view)) == CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK(code(plane(4, 4, 0, view), {CL_sRGBA, CL_UNORM_INT8}) == CL_SUCCESS);
  CHECK(code(plane(4, 4, 0, view), {CL_BGRA, CL_UNORM_INT8}) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK(code(plane(4, 4, 0, view), {CL_RGBA, CL_SNORM_INT8}) == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK(code(plane(4, 3, 0, view)) == CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_CASE_METHOD(Creation, "the deprecated calls create images") {
  auto values = counting<uint32_t>(12);
  const cl_mem_flags copy = CL_MEM_COPY_HOST_PTR;
  CHECK(pixels<uint32_t>(create(clCreateImage2D, context, copy, &rgba8, 2, 2, 12, values.data()),
                         {2, 2, 1}) == std::vector<uint32_t>{1, 2, 4, 5});
  CHECK(pixels<uint32_t>(create(clCreateImage3D, context, copy, &rgba8, 1, 2, 2, 8, 24, values.data()),
                         {1, 2, 2}) == std::vector<uint32_t>{1, 3, 7, 9});
  CHECK(creationCode(clCreateImage2D, context, copy, &rgba8, 2, 2, 4, values.data()) ==
        CL_INVALID_IMAGE_SIZE);
  CHECK(creationCode(clCreateImage3D, context, 0, &rgba8, 2, 2, 1, 0, 0, nullptr) == CL_INVALID_IMAGE_SIZE);
}

TEST_CASE_METHOD(Fixture, "samplers keep their options, and refuse bad ones") {
  using Properties = std::vector<cl_sampler_properties>;
  const Properties linear{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const Sampler sampler = create(clCreateSamplerWithProperties, context, linear.data());
  CHECK(info<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS) == CL_TRUE);
  CHECK(info<cl_addressing_mode>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE) == CL_ADDRESS_CLAMP);
  CHECK(info<cl_filter_mode>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR);
  CHECK(info<cl_context>(clGetSamplerInfo, sampler, CL_SAMPLER_CONTEXT) == context);
  CHECK(infoList<cl_sampler_properties>(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES) == linear);
  check(clRetainSampler(sampler));
  CHECK(info<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_REFERENCE_COUNT) == 2);
  check(clReleaseSampler(sampler));

  for (const Properties& bad :
       std::vector<Properties>{{CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP, 0},
                               {CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR, 0},
                               {CL_SAMPLER_NORMALIZED_COORDS, 2, 0},
                               {CL_SAMPLER_CONTEXT, 1, 0},
                               {CL_SAMPLER_NORMALIZED_COORDS, 1, CL_SAMPLER_NORMALIZED_COORDS, 1, 0}}) {
    CHECK(creationCode(clCreateSamplerWithProperties, context, bad.data()) == CL_INVALID_VALUE);
  }
  CHECK(creationCode(clCreateSampler, context, CL_TRUE, 0, CL_FILTER_LINEAR) == CL_INVALID_VALUE);
  CHECK(clRetainSampler(nullptr) == CL_INVALID_SAMPLER);
}

}  // namespace
}  // namespace test
