// Every supported format, against the specification's conversion rules worked out in double precision.
#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <catch2/generators/catch_generators.hpp>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <map>
#include <random>

#include "images/images.hpp"

namespace test {
namespace {

using Colour = std::array<uint32_t, 4>;

/// A format as a list of bit fields from the lowest up, each with the components that it is read into.
class Reference {
 public:
  explicit Reference(const cl_image_format& format)
      : order_(format.image_channel_order), type_(format.image_channel_data_type) {
    switch (type_) {
      case CL_UNORM_SHORT_565: fields_ = {{"b", 5}, {"g", 6}, {"r", 5}}; return;
      case CL_UNORM_SHORT_555: fields_ = {{"b", 5}, {"g", 5}, {"r", 5}, {"", 1}}; return;
      case CL_UNORM_INT_101010: fields_ = {{"b", 10}, {"g", 10}, {"r", 10}, {"", 2}}; return;
      case CL_UNORM_INT_101010_2: fields_ = {{"a", 2}, {"b", 10}, {"g", 10}, {"r", 10}}; return;
      default: break;
    }
    const std::map<cl_channel_order, std::vector<std::string>> orders{{CL_R, {"r"}},
                                                                      {CL_DEPTH, {"r"}},
                                                                      {CL_A, {"a"}},
                                                                      {CL_LUMINANCE, {"rgb"}},
                                                                      {CL_INTENSITY, {"rgba"}},
                                                                      {CL_RG, {"r", "g"}},
                                                                      {CL_RA, {"r", "a"}},
                                                                      {CL_RGBA, {"r", "g", "b", "a"}},
                                                                      {CL_sRGBA, {"r", "g", "b", "a"}},
                                                                      {CL_BGRA, {"b", "g", "r", "a"}},
                                                                      {CL_sBGRA, {"b", "g", "r", "a"}},
                                                                      {CL_ARGB, {"a", "r", "g", "b"}},
                                                                      {CL_ABGR, {"a", "b", "g", "r"}}};
    const int bits = is({CL_SNORM_INT8, CL_UNORM_INT8, CL_SIGNED_INT8, CL_UNSIGNED_INT8}) ? 8
                     : is({CL_SIGNED_INT32, CL_UNSIGNED_INT32, CL_FLOAT})                 ? 32
                                                                                          : 16;
    for (const std::string& components : orders.at(order_)) fields_.push_back({components, bits});
  }

  bool isSigned() const { return is({CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32}); }
  bool isUnsigned() const { return is({CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32}); }
  bool isFloat() const { return !isSigned() && !isUnsigned(); }

  /// The macros of a kernel that reads or writes this format.
  std::string options(bool writing) const {
    const std::string suffix = isSigned() ? "i" : isUnsigned() ? "ui" : "f";
    const std::string colour = isSigned() ? "int4" : isUnsigned() ? "uint4" : "float4";
    return "-cl-std=CL3.0 -DColour=" + colour +
           (order_ == CL_DEPTH ? " -DImage=image2d_depth_t -DPART=x" : " -DImage=image2d_t -DPART=xyzw") +
           (writing ? " -DACCESS=write_only -DWRITE=write_image" : " -DACCESS=read_only -DREAD=read_image") +
           suffix;
  }

  double valueOf(uint32_t bits) const {
    if (isFloat()) return std::bit_cast<float>(bits);
    return isSigned() ? static_cast<double>(static_cast<int32_t>(bits)) : bits;
  }

  bool reads(const uint8_t* pixel, const Colour& colour) const {
    std::array<double, 4> expected{0, 0, 0, 1};
    forEachField(pixel, [&](const Field& field, double stored) {
      for (const char component : field.components) expected[indexOf(component)] = decode(field, stored);
    });
    const double tolerance = isSrgb() ? 2e-6 : isNormalised() ? 1.5 * 0x1p-23 : 0;
    for (size_t i = 0; i < (order_ == CL_DEPTH ? 1 : 4); ++i) {
      const bool exact = std::abs(expected[i]) == 1 || !std::isfinite(expected[i]);
      if (!near(valueOf(colour[i]), expected[i], exact ? 0 : tolerance * std::abs(expected[i]))) return false;
    }
    return true;
  }

  bool writes(const Colour& colour, const uint8_t* pixel) const {
    bool right = true;
    forEachField(pixel, [&](const Field& field, double stored) {
      const double expected = encode(field, valueOf(colour[indexOf(field.components[0])]));
      right &= near(stored, expected, isNormalised() ? 0.503 : 0);
    });
    return right;
  }

 private:
  struct Field {
    std::string components;
    int bits;
  };

  static size_t indexOf(char component) { return std::string_view("rgba").find(component); }
  static bool near(double actual, double expected, double tolerance) {
    return actual == expected || std::abs(actual - expected) <= tolerance ||
           (std::isnan(actual) && std::isnan(expected));
  }
  bool is(std::initializer_list<cl_channel_type> types) const {
    return std::ranges::count(types, type_) != 0;
  }
  bool isSrgb() const { return order_ == CL_sRGBA || order_ == CL_sBGRA; }
  bool hasSign() const { return isSigned() || is({CL_SNORM_INT8, CL_SNORM_INT16}); }
  bool isNormalised() const { return isFloat() && !is({CL_HALF_FLOAT, CL_FLOAT}); }
  double largest(const Field& field) const { return std::ldexp(1, field.bits - (hasSign() ? 1 : 0)) - 1; }

  template <typename Visit>
  void forEachField(const uint8_t* pixel, const Visit& visit) const {
    int position = 0;
    for (const Field& field : fields_) {
      uint32_t bits = 0;
      for (int i = 0; i < field.bits; ++i, ++position)
        bits |= (pixel[position / 8] >> position % 8 & 1U) << i;
      double stored = bits;
      if (hasSign() && stored > largest(field)) stored -= std::ldexp(1, field.bits);
      if (type_ == CL_FLOAT) stored = std::bit_cast<float>(bits);
      if (type_ == CL_HALF_FLOAT) stored = cl_half_to_float(static_cast<cl_half>(bits));
      if (!field.components.empty()) visit(field, stored);
    }
  }

  double decode(const Field& field, double stored) const {
    if (!isNormalised()) return stored;
    const double value = std::max(stored / largest(field), -1.0);
    if (!isSrgb() || field.components == "a") return value;
    return value <= 0.04045 ? value / 12.92 : value == 1 ? 1 : std::pow((value + 0.055) / 1.055, 2.4);
  }

  double encode(const Field& field, double value) const {
    if (type_ == CL_FLOAT) return value;
    if (type_ == CL_HALF_FLOAT) return cl_half_to_float(cl_half_from_double(value, CL_HALF_RTE));
    if (!isFloat()) return std::clamp(value, hasSign() ? -largest(field) - 1 : 0, largest(field));
    value = std::isnan(value) ? 0 : std::clamp(value, hasSign() ? -1.0 : 0.0, 1.0);
    if (isSrgb() && field.components != "a") {
      value = value < 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
    }
    return value * largest(field);
  }

  cl_channel_order order_;
  cl_channel_type type_;
  std::vector<Field> fields_;
};

constexpr Size3 size{67, 9, 1};

const char* const source = R"(
kernel void NAME(ACCESS Image image, global Colour* colours) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
#ifdef READ
  colours[get_global_linear_id()].PART = READ(image, at);
#else
  WRITE(image, at, colours[get_global_linear_id()].PART);
#endif
})";

std::vector<Colour> coloursFor(const Reference& reference) {
  const std::vector<float> special{0,     -0.0F, 1,     -1,       0.5F,      1e-3F, 6e-8F,
                                   65519, 65520, 1e30F, INFINITY, -INFINITY, NAN};
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-1.2F, 1.2F);
  std::vector<Colour> colours(volume(size));
  for (Colour& colour : colours) {
    for (uint32_t& bits : colour) {
      const float value = random() % 4 == 0 ? special[random() % special.size()] : uniform(random);
      const auto integer = static_cast<int32_t>(random());
      bits = reference.isFloat() ? std::bit_cast<uint32_t>(value) : integer >> random() % 32;
    }
  }
  return colours;
}

struct Formats : ImageFixture {
  /// `body` gets an image of random bytes in each format. A kernel of the format's own is compiled for it,
  /// whereas one that meets them all ends up with code for any format.
  template <typename Body>
  void forEachFormat(const Body& body) {
    const bool sharesKernels = GENERATE(false, true);
    std::mt19937 random(2);
    Bytes bytes(volume(size) * sizeof(Colour));
    std::ranges::generate(bytes, random);
    std::fill_n(bytes.begin(), sizeof(Colour), 0xFF);
    for (const cl_image_format& format : formats(CL_MEM_OBJECT_IMAGE2D)) {
      CAPTURE(sharesKernels, format.image_channel_order, format.image_channel_data_type);
      const Memory picture = image(format, plane(size[0], size[1]), bytes.data());
      if (!sharesKernels)
        name = "access" + std::to_string(format.image_channel_order * 100 + format.image_channel_data_type);
      body(Reference(format), picture, info<size_t>(clGetImageInfo, picture, CL_IMAGE_ELEMENT_SIZE));
    }
  }

  const Kernel& access(const Reference& reference, bool writing) {
    const std::string options = reference.options(writing) + " -DNAME=" + name;
    if (!kernels.contains(options)) kernels[options] = kernel(source, options);
    return kernels[options];
  }

  std::string name = "access";
  std::map<std::string, Kernel> kernels;
};

TEST_CASE_METHOD(Formats, "kernels read every format") {
  forEachFormat([&](const Reference& reference, const Memory& picture, size_t pixelSize) {
    const auto out = zeros<Colour>(volume(size));
    run(access(reference, false), {{size[0], size[1]}}, picture, out);
    const auto colours = read(out);
    const auto bytes = pixels<uint8_t>(picture, size);
    size_t right = 0;
    while (right < colours.size() && reference.reads(&bytes[right * pixelSize], colours[right])) ++right;
    CHECK(right == colours.size());
  });
}

TEST_CASE_METHOD(Formats, "kernels write every format, and fills give the same bytes") {
  forEachFormat([&](const Reference& reference, const Memory& picture, size_t pixelSize) {
    const auto colours = coloursFor(reference);
    run(access(reference, true), {{size[0], size[1]}}, picture, buffer(colours));
    const auto bytes = pixels<uint8_t>(picture, size);
    size_t right = 0;
    while (right < colours.size() && reference.writes(colours[right], &bytes[right * pixelSize])) ++right;
    CHECK(right == colours.size());

    // The host's rounding mode must not matter.
    std::fesetround(FE_UPWARD);
    for (size_t x = 0; x < size[0]; ++x) {
      check(clEnqueueFillImage(queue, picture, colours[size[0] + x].data(), Size3{x, 0, 0}.data(),
                               Size3{1, 1, 1}.data(), 0, nullptr, nullptr));
    }
    std::fesetround(FE_TONEAREST);
    const auto filled = pixels<uint8_t>(picture, size);
    const auto agrees = [&](size_t x) {
      const Colour& colour = colours[size[0] + x];
      // The bits of a NaN are the device's choice.
      if (std::ranges::any_of(colour, [&](uint32_t bits) { return std::isnan(reference.valueOf(bits)); }))
        return reference.writes(colour, &filled[x * pixelSize]);
      return std::memcmp(&filled[x * pixelSize], &bytes[(size[0] + x) * pixelSize], pixelSize) == 0;
    };
    for (right = 0; right < size[0] && agrees(right);) ++right;
    CHECK(right == size[0]);
  });
}

TEST_CASE_METHOD(ImageFixture, "the required formats are supported, with sRGB and depth") {
  const auto has = [&](cl_mem_object_type imageType, cl_channel_order order, cl_channel_type type) {
    return std::ranges::any_of(
        formats(imageType, CL_MEM_KERNEL_READ_AND_WRITE), [&](const cl_image_format& format) {
          return format.image_channel_order == order && format.image_channel_data_type == type;
        });
  };
  for (const cl_channel_order order : {CL_R, CL_RG, CL_RGBA}) {
    for (const cl_channel_type type :
         {CL_UNORM_INT8, CL_UNORM_INT16, CL_SNORM_INT8, CL_SNORM_INT16, CL_SIGNED_INT8, CL_SIGNED_INT16,
          CL_SIGNED_INT32, CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32, CL_HALF_FLOAT, CL_FLOAT}) {
      CHECK(has(CL_MEM_OBJECT_IMAGE3D, order, type));
    }
  }
  CHECK(has(CL_MEM_OBJECT_IMAGE1D, CL_BGRA, CL_UNORM_INT8));
  CHECK(has(CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_sRGBA, CL_UNORM_INT8));
  CHECK(has(CL_MEM_OBJECT_IMAGE2D, CL_DEPTH, CL_UNORM_INT16));
  CHECK(has(CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_DEPTH, CL_FLOAT));
  CHECK_FALSE(has(CL_MEM_OBJECT_IMAGE3D, CL_DEPTH, CL_FLOAT));
}

TEST_CASE_METHOD(ImageFixture, "half colours are read and written") {
  const std::vector<cl_half> halves{0x3C00, 0x0001, 0xC500, 0x7BFF};
  const Memory from = image({CL_RGBA, CL_HALF_FLOAT}, plane(1, 1), halves.data());
  const Memory to = image(rgbaFloat, plane(1, 1));
  run(kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void copy(read_only image2d_t from, write_only image2d_t to) {
      write_imageh(to, (int2)0, read_imageh(from, (int2)0));
    })"),
      {{1}}, from, to);
  CHECK(pixels<float>(to, {1, 1, 1}) == std::vector<float>{1, 0x1p-24F, -5, 65504});
}

}  // namespace
}  // namespace test
