#include "runtime/image_format.hpp"

#include <CL/cl_gl.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "builtins/images/layout.h"
#include "runtime/floating_point.hpp"

namespace poclstatic {
namespace {

using namespace pixels;

constexpr std::string_view channelLetters = "rgba";

struct Order {
  cl_channel_order name;
  std::string_view channels;  // in memory; `l` is luminance and `i` intensity
};

constexpr std::array<Order, 14> orders{{
    {CL_R, "r"},
    {CL_A, "a"},
    {CL_RG, "rg"},
    {CL_RA, "ra"},
    {CL_RGB, "rgb"},
    {CL_RGBA, "rgba"},
    {CL_BGRA, "bgra"},
    {CL_ARGB, "argb"},
    {CL_ABGR, "abgr"},
    {CL_INTENSITY, "i"},
    {CL_LUMINANCE, "l"},
    {CL_DEPTH, "r"},
    {CL_sRGBA, "rgba"},
    {CL_sBGRA, "bgra"},
}};

struct Type {
  cl_channel_type name;
  Encoding encoding;
  unsigned bits;                           // of a channel, or of the whole pixel if it is packed
  std::array<unsigned, 4> packedWidths{};  // from red, which is highest, down

  bool isPacked() const { return packedWidths[Red] != 0; }
};

constexpr std::array<Type, 16> types{{
    {CL_SNORM_INT8, Snorm, 8},
    {CL_SNORM_INT16, Snorm, 16},
    {CL_UNORM_INT8, Unorm, 8},
    {CL_UNORM_INT16, Unorm, 16},
    {CL_UNORM_SHORT_565, Unorm, 16, {5, 6, 5}},
    {CL_UNORM_SHORT_555, Unorm, 16, {5, 5, 5}},
    {CL_UNORM_INT_101010, Unorm, 32, {10, 10, 10}},
    {CL_UNORM_INT_101010_2, Unorm, 32, {10, 10, 10, 2}},
    {CL_SIGNED_INT8, Signed, 8},
    {CL_SIGNED_INT16, Signed, 16},
    {CL_SIGNED_INT32, Signed, 32},
    {CL_UNSIGNED_INT8, Unsigned, 8},
    {CL_UNSIGNED_INT16, Unsigned, 16},
    {CL_UNSIGNED_INT32, Unsigned, 32},
    {CL_HALF_FLOAT, Half, 16},
    {CL_FLOAT, Float, 32},
}};

template <class Table>
const typename Table::value_type* lookUp(const Table& table, cl_uint name) {
  const auto entry = std::ranges::find(table, name, &Table::value_type::name);
  return entry != table.end() ? &*entry : nullptr;
}

bool isSupported(const Order& order, const Type& type, cl_mem_object_type imageType) {
  if (type.isPacked()) return order.name == (type.packedWidths[Alpha] != 0 ? CL_RGBA : CL_RGB);
  switch (order.name) {
    case CL_RGB: return false;
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR: return type.bits == 8;
    case CL_INTENSITY:
    case CL_LUMINANCE: return type.encoding != Signed && type.encoding != Unsigned;
    case CL_sRGBA:
    case CL_sBGRA: return type.name == CL_UNORM_INT8;
    case CL_DEPTH:
      return (type.name == CL_UNORM_INT16 || type.name == CL_FLOAT) &&
             (imageType == CL_MEM_OBJECT_IMAGE2D || imageType == CL_MEM_OBJECT_IMAGE2D_ARRAY);
    default: return true;
  }
}

uint64_t packedLayout(const Type& type) {
  uint64_t layout = makeFormat(type.encoding, type.bits / 8);
  unsigned offset = 0;
  for (unsigned channel = Alpha + 1; channel-- != 0;) {
    layout |= makeField(channel, offset, type.packedWidths[channel]);
    offset += type.packedWidths[channel];
  }
  return layout;
}

uint64_t plainLayout(const Order& order, const Type& type) {
  const bool srgb = order.name == CL_sRGBA || order.name == CL_sBGRA;
  uint64_t layout = makeFormat(srgb ? Srgb : type.encoding, order.channels.size() * type.bits / 8);
  for (unsigned channel = Red; channel <= Alpha; ++channel) {
    const bool repeated = order.channels == "i" || (order.channels == "l" && channel != Alpha);
    const size_t position = repeated ? 0 : order.channels.find(channelLetters[channel]);
    if (position != std::string_view::npos) layout |= makeField(channel, position * type.bits, type.bits);
  }
  return layout;
}

}  // namespace

bool ImageFormat::isValid(const cl_image_format& format) {
  const cl_channel_order order = format.image_channel_order;
  const Type* type = lookUp(types, format.image_channel_data_type);
  if (type == nullptr || order < CL_R || order > CL_ABGR || order == CL_DEPTH_STENCIL) return false;
  if (!type->isPacked()) return order != CL_RGB;  // A pixel's size must be a power of two.
  return type->packedWidths[Alpha] != 0 ? order == CL_RGBA : order == CL_RGB || order == CL_RGBx;
}

std::optional<ImageFormat> ImageFormat::find(const cl_image_format& format, cl_mem_object_type imageType) {
  const Order* order = lookUp(orders, format.image_channel_order);
  const Type* type = lookUp(types, format.image_channel_data_type);
  if (order == nullptr || type == nullptr || !isSupported(*order, *type, imageType)) return std::nullopt;
  return ImageFormat(format, type->isPacked() ? packedLayout(*type) : plainLayout(*order, *type));
}

std::vector<cl_image_format> ImageFormat::supported(cl_mem_object_type imageType) {
  std::vector<cl_image_format> formats;
  for (const Order& order : orders) {
    for (const Type& type : types) {
      if (isSupported(order, type, imageType)) formats.push_back({order.name, type.name});
    }
  }
  return formats;
}

size_t ImageFormat::pixelSize() const { return pixelSizeOf(layout_); }

ImageFormat::Pixel ImageFormat::pack(const void* colour) const {
  const DefaultFloatingPointMode mode;
  Pixel channels{};
  std::memcpy(channels.data(), colour, order() == CL_DEPTH ? sizeof(float) : sizeof channels);
  Pixel pixel{};
  for (unsigned channel = Red; channel <= Alpha; ++channel) {
    pixel[offsetOf(layout_, channel) / 32] |= packChannel(layout_, channel, channels[channel]);
  }
  return pixel;
}

}  // namespace poclstatic
