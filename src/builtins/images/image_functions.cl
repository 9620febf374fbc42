// The image built-ins of OpenCL C, for every type, access qualifier and kind of colour.
#include "builtins/images/image.h"

OVERLOAD PRIMITIVE_QUERY size_t __poclstatic_cast_to_bits(sampler_t sampler);
#define BITS(opaque) __poclstatic_cast_to_bits(opaque)

// Each kind of colour: its type, whether it is an integer, and conversions from and to its bits.
#define COLOURS(apply, ...)                                            \
  apply(f, float4, false, as_float4, as_uint4, __VA_ARGS__)            \
  apply(h, half4, false, halfFromBits, bitsFromHalf, __VA_ARGS__)      \
  apply(i, int4, true, as_int4, as_uint4, __VA_ARGS__)                 \
  apply(ui, uint4, true, as_uint4, as_uint4, __VA_ARGS__)
#define DEPTH(apply, ...) apply(f, float, false, depthFromBits, bitsFromDepth, __VA_ARGS__)

HELPER half4 halfFromBits(uint4 bits) { return __builtin_convertvector(as_float4(bits), half4); }
HELPER uint4 bitsFromHalf(half4 colour) { return as_uint4(__builtin_convertvector(colour, float4)); }
HELPER float depthFromBits(uint4 bits) { return as_float(bits.x); }
HELPER uint4 bitsFromDepth(float depth) { return as_uint(depth); }

#define SAMPLED_READS(suffix, Colour, integer, fromBits, toBits, Image, shape, width, ...)                   \
  OVERLOAD Colour read_image##suffix(read_only Image image, sampler_t sampler, int##width at) {              \
    return fromBits(__poclstatic_fetch_image(BITS(image), shape, integer, BITS(sampler), __VA_ARGS__));      \
  }                                                                                                          \
  OVERLOAD Colour read_image##suffix(read_only Image image, sampler_t sampler, float##width at) {            \
    return fromBits(__poclstatic_sample_image(BITS(image), shape, integer, BITS(sampler), __VA_ARGS__));     \
  }

#define READ(suffix, Colour, integer, fromBits, toBits, Image, shape, width, ...)                            \
  OVERLOAD Colour read_image##suffix(Image image, int##width at) {                                           \
    return fromBits(__poclstatic_fetch_image(BITS(image), shape, integer, CLK_ADDRESS_NONE, __VA_ARGS__));   \
  }

#define WRITE(suffix, Colour, integer, fromBits, toBits, Image, shape, width, ...)                           \
  OVERLOAD void write_image##suffix(Image image, int##width at, Colour colour) {                             \
    __poclstatic_write_image(BITS(image), shape, integer, __VA_ARGS__, toBits(colour));                      \
  }

#define FOR_EACH_ACCESS(apply, Image) apply(read_only Image) apply(write_only Image) apply(read_write Image)
#define QUERY(Result, name, Image, field) \
  OVERLOAD Result name(Image image) { return IMAGE_FIELD(BITS(image), field); }

#define COMMON_QUERIES(Image)                                              \
  OVERLOAD PRIMITIVE_QUERY size_t __poclstatic_cast_to_bits(Image image);  \
  QUERY(int, get_image_width, Image, width)                                \
  QUERY(int, get_image_channel_order, Image, channelOrder)                 \
  QUERY(int, get_image_channel_data_type, Image, channelType)

#define PLANE_QUERIES(Image)                  \
  QUERY(int, get_image_height, Image, height) \
  OVERLOAD int2 get_image_dim(Image image) { return (int2)(get_image_width(image), get_image_height(image)); }

#define VOLUME_QUERIES(Image)                                                                  \
  QUERY(int, get_image_height, Image, height)                                                  \
  QUERY(int, get_image_depth, Image, depth)                                                    \
  OVERLOAD int4 get_image_dim(Image image) {                                                   \
    return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0); \
  }

#define ARRAY_QUERIES(Image) QUERY(size_t, get_image_array_size, Image, depth)

// After the image's type come its Shape, the width of a coordinate `at`, and that coordinate's x, y and z.
#define UNSAMPLED_IMAGE(colours, Image, ...)        \
  FOR_EACH_ACCESS(COMMON_QUERIES, Image)            \
  colours(READ, read_only Image, __VA_ARGS__)       \
  colours(READ, read_write Image, __VA_ARGS__)      \
  colours(WRITE, write_only Image, __VA_ARGS__)     \
  colours(WRITE, read_write Image, __VA_ARGS__)
#define IMAGE(colours, ...) UNSAMPLED_IMAGE(colours, __VA_ARGS__) colours(SAMPLED_READS, __VA_ARGS__)

UNSAMPLED_IMAGE(COLOURS, image1d_buffer_t, 0, , at, 0, 0)
IMAGE(COLOURS, image1d_t, 0, , at, 0, 0)
IMAGE(COLOURS, image1d_array_t, HasLayers, 2, at.x, 0, at.y)
IMAGE(COLOURS, image2d_t, HasRows, 2, at.x, at.y, 0)
IMAGE(COLOURS, image2d_array_t, HasRows | HasLayers, 4, at.x, at.y, at.z)
IMAGE(COLOURS, image3d_t, HasRows | HasSlices, 4, at.x, at.y, at.z)
IMAGE(DEPTH, image2d_depth_t, HasRows, 2, at.x, at.y, 0)
IMAGE(DEPTH, image2d_array_depth_t, HasRows | HasLayers, 4, at.x, at.y, at.z)

FOR_EACH_ACCESS(PLANE_QUERIES, image2d_t)
FOR_EACH_ACCESS(PLANE_QUERIES, image2d_array_t)
FOR_EACH_ACCESS(PLANE_QUERIES, image2d_depth_t)
FOR_EACH_ACCESS(PLANE_QUERIES, image2d_array_depth_t)
FOR_EACH_ACCESS(VOLUME_QUERIES, image3d_t)
FOR_EACH_ACCESS(ARRAY_QUERIES, image1d_array_t)
FOR_EACH_ACCESS(ARRAY_QUERIES, image2d_array_t)
FOR_EACH_ACCESS(ARRAY_QUERIES, image2d_array_depth_t)
