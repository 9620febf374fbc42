// Addressing, filtering, writes and queries in kernels, for every type of image.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <random>

#include "images/images.hpp"

namespace test {
namespace {

struct Kind {
  std::string name;
  cl_mem_object_type type;
  Size3 size;
  size_t filteredAxes;  // A further axis chooses the layer.
  std::string swizzle;
};

Kind anyKind() {
  return GENERATE(Kind{"image1d_t", CL_MEM_OBJECT_IMAGE1D, {7, 1, 1}, 1, "x"},
                  Kind{"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, {7, 3, 1}, 1, "xy"},
                  Kind{"image2d_t", CL_MEM_OBJECT_IMAGE2D, {7, 5, 1}, 2, "xy"},
                  Kind{"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, {7, 5, 3}, 2, "xyzw"},
                  Kind{"image3d_t", CL_MEM_OBJECT_IMAGE3D, {7, 5, 3}, 3, "xyzw"});
}

std::string optionsFor(const Kind& kind) {
  return "-cl-std=CL3.0 -DImage=" + kind.name + " -DAXES=" + kind.swizzle;
}

using Point = std::array<float, 4>;

struct Tap {
  int index;
  double weight;
};

/// The pixels that count along one axis, of an endless image that is folded by the addressing mode.
std::vector<Tap> tapsAt(double position, int size, cl_addressing_mode addressing, cl_filter_mode filter) {
  const auto fold = [&](double cell) {
    const int index = static_cast<int>(cell);
    const int period = addressing == CL_ADDRESS_REPEAT ? size : 2 * size;
    const int phase = (index % period + period) % period;
    if (addressing == CL_ADDRESS_CLAMP) return index;
    if (addressing < CL_ADDRESS_CLAMP) return std::clamp(index, 0, size - 1);
    return phase < size ? phase : period - 1 - phase;
  };
  if (filter == CL_FILTER_NEAREST) return {{fold(std::floor(position)), 1}};
  const double left = std::floor(position - 0.5);
  return {{fold(left), left + 1.5 - position}, {fold(left + 1), position - 0.5 - left}};
}

/// Of an image whose pixels count from 1, with a border of 0.
double expectedSample(const Kind& kind, const Point& at, cl_addressing_mode addressing,
                      cl_filter_mode filter) {
  std::array<std::vector<Tap>, 3> taps;
  const std::array size{static_cast<int>(kind.size[0]), static_cast<int>(kind.size[1]),
                        static_cast<int>(kind.size[2])};
  for (size_t axis = 0; axis < 3; ++axis) {
    taps[axis] = axis < kind.filteredAxes
                     ? tapsAt(at[axis], size[axis], addressing, filter)
                     : tapsAt(at[axis] + 0.5, size[axis], CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
    std::erase_if(taps[axis], [&](const Tap& tap) { return tap.index < 0 || tap.index >= size[axis]; });
  }
  double sum = 0;
  for (const Tap& x : taps[0]) {
    for (const Tap& y : taps[1]) {
      for (const Tap& z : taps[2]) {
        sum += x.weight * y.weight * z.weight * ((z.index * size[1] + y.index) * size[0] + x.index + 1);
      }
    }
  }
  return sum;
}

/// Around and inside the image, and never so near a pixel's edge that rounding decides.
std::vector<Point> pointsAround(const Kind& kind) {
  std::mt19937 random(3);
  std::vector<Point> points(501);
  for (Point& point : points) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const size_t reach = kind.size[axis] * (random() % 2 == 0 ? 1 : 5);
      point[axis] = static_cast<float>(random() % (4 * reach + 8)) / 4 -
                    static_cast<float>(reach - kind.size[axis]) / 2 - 0.875F;
    }
  }
  return points;
}

struct Sampling : ImageFixture {
  void compare(cl_kernel sample, const std::vector<Point>& points, cl_bool normalised,
               cl_addressing_mode addressing, cl_filter_mode filter) const {
    CAPTURE(kind.name, normalised, addressing, filter);
    std::vector<Point> given = points;
    for (Point& point : given) {
      for (size_t axis = 0; normalised == CL_TRUE && axis < kind.filteredAxes; ++axis) {
        point[axis] /= static_cast<float>(kind.size[axis]);
      }
    }
    const auto out = zeros<Point>(points.size());
    run(sample, {{points.size()}}, picture, create(clCreateSampler, context, normalised, addressing, filter),
        buffer(given), out);
    const auto colours = read(out);
    int wrong = 0;
    for (size_t i = 0; i < points.size(); ++i) {
      wrong += std::abs(colours[i][0] - expectedSample(kind, points[i], addressing, filter)) < 1e-3 ? 0 : 1;
      wrong += colours[i][1] == 0 && colours[i][2] == 0 && colours[i][3] == 1 ? 0 : 1;
    }
    CHECK(wrong == 0);
  }

  void prepare() {
    kind = anyKind();
    picture =
        image({CL_R, CL_FLOAT}, describe(kind.type, kind.size), counting<float>(volume(kind.size)).data());
  }

  Kernel sampling(const std::string& sampler, const std::string& conversion) const {
    return kernel(
        "kernel void sample(read_only Image image, sampler_t given, global float4* at, global float4* out) {"
        "  const sampler_t declared = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | "
        "CLK_FILTER_LINEAR;"
        "  out[get_global_id(0)] = read_imagef(image, " +
            sampler + ", " + conversion +
            "(at[get_global_id(0)]).AXES);"
            "}",
        optionsFor(kind));
  }

  Kind kind{};
  Memory picture;
};

TEST_CASE_METHOD(Sampling, "every addressing and filter mode") {
  prepare();
  const Kernel sample = sampling("given", "");
  for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
    for (cl_addressing_mode mode = CL_ADDRESS_NONE; mode <= CL_ADDRESS_MIRRORED_REPEAT; ++mode) {
      compare(sample, pointsAround(kind), CL_TRUE, mode, filter);
      if (mode <= CL_ADDRESS_CLAMP) compare(sample, pointsAround(kind), CL_FALSE, mode, filter);
    }
  }
  compare(sampling("declared", ""), pointsAround(kind), CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT,
          CL_FILTER_LINEAR);
}

TEST_CASE_METHOD(Sampling, "integer coordinates") {
  prepare();
  auto points = pointsAround(kind);
  for (Point& point : points)
    std::ranges::transform(point, point.begin(), [](float x) { return std::floor(x); });
  const Kernel sample = sampling("given", "convert_int4");
  for (const cl_addressing_mode mode : {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP}) {
    compare(sample, points, CL_FALSE, mode, CL_FILTER_NEAREST);
  }
}

// Tuned code loads whole vectors where the lanes' pixels are neighbours: in the interior, at a step of 1.
TEST_CASE_METHOD(ImageFixture, "rows of pixels are sampled alike by every tier and width") {
  const std::string options =
      GENERATE("-poclstatic-width=1", "-poclstatic-tier=quick", "-poclstatic-tier=tuned",
               "-poclstatic-tier=tuned -poclstatic-isa=avx2");
  CAPTURE(options);
  const Kind kind{"image2d_t", CL_MEM_OBJECT_IMAGE2D, {83, 3, 1}, 2, "xy"};
  const Memory picture = image({CL_R, CL_UNORM_INT8}, describe(kind.type, kind.size),
                               counting<uint8_t>(volume(kind.size)).data());
  const Kernel resample = kernel(R"(
    kernel void resample(read_only image2d_t image, float step, global float2* out) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1)) - 2;
      out[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
          255 * (float2)(read_imagef(image, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, at).x,
                         read_imagef(image, CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR, convert_float2(at) * step + 0.75f).x);
    })",
                                 options);
  constexpr size_t width = 101;
  for (const float step : {1.0F, 0.5F, -1.0F}) {
    const auto out = zeros<std::array<float, 2>>(width * 6);
    run(resample, {{width, 6}}, picture, step, out);
    int wrong = 0;
    for (size_t i = 0; const auto& [nearest, linear] : read(out)) {
      const size_t row = i / width;
      const Point at{static_cast<float>(i++ % width) - 2, static_cast<float>(row) - 2};
      const Point scaled{at[0] * step + 0.75F, at[1] * step + 0.75F};
      wrong +=
          std::abs(nearest - expectedSample(kind, at, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)) < 1e-3 ? 0 : 1;
      wrong +=
          std::abs(linear - expectedSample(kind, scaled, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR)) < 1e-3 ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE_METHOD(ImageFixture, "wild coordinates stay inside the image") {
  const std::vector<float> wild{NAN, INFINITY, -INFINITY, 3e9F, -3e9F, 1e38F, 0x1p31F, -0x1p31F};
  const Memory picture =
      image({CL_R, CL_FLOAT}, describe(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}), std::vector<float>(8, 5).data());
  const Kernel sample = kernel(R"(
    kernel void sample(read_only image3d_t image, sampler_t sampler, global float* values) {
      values[get_global_id(0)] = read_imagef(image, sampler, (float4)values[get_global_id(0)]).x;
    })");
  for (const cl_addressing_mode mode : {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    const auto values = buffer(wild);
    run(sample, {{wild.size()}}, picture, create(clCreateSampler, context, CL_TRUE, mode, CL_FILTER_NEAREST),
        values);
    CHECK(read(values) == std::vector<float>(wild.size(), 5));
  }
}

TEST_CASE_METHOD(ImageFixture, "the border is transparent only where the format has alpha") {
  const Kernel sample = kernel(R"(
    kernel void sample(read_only image2d_t image, global float4* out) {
      *out = read_imagef(image, CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, (int2)(1, 0));
    })");
  for (const auto& [order, alpha] : std::vector<std::pair<cl_channel_order, float>>{
           {CL_RG, 1}, {CL_LUMINANCE, 1}, {CL_INTENSITY, 0}, {CL_A, 0}, {CL_sRGBA, 0}}) {
    const auto out = buffer<float>({9, 9, 9, 9});
    run(sample, {{1}}, image({order, CL_UNORM_INT8}, plane(1, 1), Bytes(4, 200).data()), out);
    CHECK(read(out) == std::vector<float>{0, 0, 0, alpha});
  }
}

TEST_CASE_METHOD(ImageFixture, "a kernel reads and writes one image, and writes outside it are dropped") {
  const Kind kind = anyKind();
  CAPTURE(kind.name);
  // The image has a margin of the host's memory after each row and slice, and at both ends.
  const size_t row = kind.size[0] + 2;
  const bool layersAreRows = kind.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const size_t slice = row * (kind.size[1] + 1);
  auto memory = counting<int>(slice * (kind.size[2] + 3));
  auto expected = memory;
  for (size_t i = 0; i < volume(kind.size); ++i) {
    const size_t line = i / kind.size[0];
    expected[slice + row + line / kind.size[1] * slice + line % kind.size[1] * row + i % kind.size[0]] *= -2;
  }
  const auto description =
      describe(kind.type, kind.size, row * sizeof(int), (layersAreRows ? row : slice) * sizeof(int));
  const Memory picture =
      image({CL_R, CL_SIGNED_INT32}, description, &memory[slice + row], CL_MEM_USE_HOST_PTR);
  std::vector<size_t> range;
  for (const size_t size : kind.size) range.push_back(size == 1 ? 1 : size + 2);
  run(kernel(R"(
    kernel void negate(read_write Image image) {
      const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0) - 1;
      write_imagei(image, at.AXES, -read_imagei(image, at.AXES));
      atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
      write_imagei(image, at.AXES, 2 * read_imagei(image, at.AXES));
    })",
             optionsFor(kind)),
      {range}, picture);
  size_t pitch = 0;
  CHECK(clEnqueueMapImage(queue, picture, CL_TRUE, CL_MAP_READ, corner.data(), kind.size.data(), &pitch,
                          &pitch, 0, nullptr, nullptr, nullptr) == &memory[slice + row]);
  CHECK(memory == expected);
}

TEST_CASE_METHOD(ImageFixture, "kernels query images") {
  const auto out = zeros<int>(14);
  run(kernel(R"(
    kernel void query(read_only image3d_t volume, write_only image2d_array_depth_t planes,
                      read_write image1d_array_t lines, global int* out) {
      vstore4(get_image_dim(volume), 0, out);
      vstore2(get_image_dim(planes), 2, out);
      vstore8((int8)(get_image_depth(volume), get_image_array_size(planes), get_image_width(lines),
                     get_image_array_size(lines), get_image_channel_order(planes),
                     get_image_channel_data_type(planes), get_image_channel_order(lines),
                     get_image_channel_data_type(volume)), 0, out + 6);
    })",
             "-cl-std=CL3.0"),
      {{1}}, image(rgba8, describe(CL_MEM_OBJECT_IMAGE3D, {2, 3, 4})),
      image({CL_DEPTH, CL_FLOAT}, describe(CL_MEM_OBJECT_IMAGE2D_ARRAY, {5, 6, 7})),
      image({CL_sBGRA, CL_UNORM_INT8}, describe(CL_MEM_OBJECT_IMAGE1D_ARRAY, {8, 9, 1})), out);
  CHECK(read(out) ==
        std::vector<int>{2, 3, 4, 0, 5, 6, 4, 7, 8, 9, CL_DEPTH, CL_FLOAT, CL_sBGRA, CL_UNORM_INT8});
}

TEST_CASE_METHOD(ImageFixture, "views share their parent's pixels") {
  const auto store = buffer<uint8_t>({0, 0, 0, 0, 9, 9, 9, 9, 0, 0, 0, 0, 9, 9, 9, 9});
  const Memory linear = image(rgba8, plane(1, 2, 8, store));
  const Memory srgb = image({CL_sRGBA, CL_UNORM_INT8}, plane(1, 2, 8, linear));
  const Memory line =
      image({CL_R, CL_UNSIGNED_INT8}, describe(CL_MEM_OBJECT_IMAGE1D_BUFFER, {16, 1, 1}, 0, 0, store));
  const Program program = build(R"(
    kernel void paint(write_only image2d_t image) { write_imagef(image, (int2)(0, 1), (float4)(0, 0.5f, 1, 0.2f)); }
    kernel void gather(read_only image1d_buffer_t line, global uchar* out) {
      out[get_global_id(0)] = read_imageui(line, (int)get_global_id(0)).x;
    })");
  const auto out = zeros<uint8_t>(16);
  run(kernel(program, "paint"), {{1}}, srgb);
  run(kernel(program, "gather"), {{16}}, line, out);
  CHECK(read(out) == Bytes{0, 0, 0, 0, 9, 9, 9, 9, 0, 188, 255, 51, 9, 9, 9, 9});
}

TEST_CASE_METHOD(ImageFixture, "an image or sampler must suit its argument") {
  const Kernel copy =
      kernel("kernel void k(read_only image2d_t a, write_only image2d_t b, sampler_t c, global int* d) {}");
  const auto set = [&](cl_uint index, const auto& handle) {
    return clSetKernelArg(copy, index, sizeof(void*), handle.address());
  };
  const Memory readable = image(rgba8, plane(1, 1), nullptr, CL_MEM_READ_ONLY);
  const Memory writable = image(rgba8, plane(1, 1), nullptr, CL_MEM_WRITE_ONLY);
  CHECK(set(0, readable) == CL_SUCCESS);
  CHECK(set(1, writable) == CL_SUCCESS);
  CHECK(set(0, writable) == CL_INVALID_ARG_VALUE);
  CHECK(set(1, readable) == CL_INVALID_ARG_VALUE);
  CHECK(set(0, zeros<int>(1)) == CL_INVALID_MEM_OBJECT);
  CHECK(set(2, readable) == CL_INVALID_SAMPLER);
  CHECK(set(3, readable) == CL_INVALID_MEM_OBJECT);
}

}  // namespace
}  // namespace test
