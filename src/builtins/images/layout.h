// How kernels see an image, and how a colour becomes a pixel. Both C++ and OpenCL C, because the host
// writes descriptors and packs the colours of fills.
#pragma once

#ifdef __cplusplus
#include <CL/cl_half.h>

#include <bit>

namespace poclstatic::pixels {
static inline float floatOfBits(unsigned bits) { return std::bit_cast<float>(bits); }
static inline unsigned halfBitsOf(float value) { return cl_half_from_float(value, CL_HALF_RTE); }
#else
static inline float floatOfBits(unsigned bits) { return as_float(bits); }
static inline unsigned halfBitsOf(float value) { return as_ushort((half)value); }
#endif

/// What an image argument points to. Sizes that the image lacks are 1, and an array's layers are its
/// depth. The pixels of one slice, padding included, can be counted in an `int`.
struct ImageDescriptor {
  unsigned long format;  // first, so that a target can specialise on it
  unsigned long pixels;  // an address
  unsigned long width;
  unsigned long height;
  unsigned long depth;
  unsigned long pixelsPerRow;
  unsigned long bytesPerSlice;
  unsigned long channelOrder;
  unsigned long channelType;
};

enum Encoding { Unorm, Snorm, Srgb, Half, Float, Signed, Unsigned };
enum Channel { Red, Green, Blue, Alpha };

// A format is 3 bits of Encoding, 5 of the pixel's size in bytes, and for each Channel 7 bits of offset and
// 6 of width. A channel that is absent has width 0, and none straddles two 32-bit words.
static inline unsigned long makeFormat(enum Encoding encoding, unsigned long pixelSize) {
  return (unsigned)encoding | pixelSize << 3;
}
static inline unsigned long makeField(unsigned channel, unsigned long offset, unsigned long width) {
  return (offset | width << 7) << (8 + 13 * channel);
}
static inline enum Encoding encodingOf(unsigned long format) { return (enum Encoding)(format & 7); }
static inline unsigned pixelSizeOf(unsigned long format) { return format >> 3 & 31; }
static inline unsigned offsetOf(unsigned long format, unsigned channel) {
  return format >> (8 + 13 * channel) & 127;
}
static inline unsigned widthOf(unsigned long format, unsigned channel) {
  return format >> (15 + 13 * channel) & 63;
}

static inline unsigned lowBits(unsigned width) { return (unsigned)((1UL << width) - 1); }

/// NaN gives `low`. Each comparison is one instruction on x86, which fmin and fmax are not.
static inline float clampFloat(float value, float low, float high) {
  const float raised = value > low ? value : low;
  return raised < high ? raised : high;
}

static inline int clampInt(int value, int low, int high) {
  const int raised = value > low ? value : low;
  return raised < high ? raised : high;
}

/// With t the fourth root, the power 1 / 2.4 is t^(5/3), a Chebyshev fit of which is good to 4e-6.
static inline float srgbFromLinear(float linear) {
  const float d = __builtin_sqrtf(__builtin_sqrtf(linear)) - 1;
  const float tail = 0.0203230176F + d * (0.0789471418F + d * (0.0885790437F + d * 0.0501099266F));
  const float slope =
      1.66666687F + d * (0.555579066F + d * (-0.0610974431F + d * (0.0268742628F + d * tail)));
  const float dark = 12.92F * linear;
  const float bright = 1 + 1.055F * d * slope;
  return linear < 0.0031308F ? dark : bright;
}

/// `bits` are those of a float, an int or a uint, as the format's encoding implies.
static inline __attribute__((always_inline)) unsigned encodeChannel(unsigned long format, unsigned channel,
                                                                    unsigned bits) {
  const unsigned largest = lowBits(widthOf(format, channel));
  const int largestSigned = (int)(largest >> 1);
  float value = floatOfBits(bits);
  switch (encodingOf(format)) {
    case Unorm:
    case Srgb:
      value = clampFloat(value, 0, 1);
      if (encodingOf(format) == Srgb && channel != Alpha) value = srgbFromLinear(value);
      return (unsigned)(int)__builtin_rintf(value * (float)largest);
    case Snorm:
      value = clampFloat(__builtin_isnan(value) ? 0 : value, -1, 1);
      return (unsigned)(int)__builtin_rintf(value * (float)largestSigned) & largest;
    case Half: return halfBitsOf(value);
    case Signed: return (unsigned)clampInt((int)bits, -largestSigned - 1, largestSigned) & largest;
    case Unsigned: return bits < largest ? bits : largest;
    default: return bits;
  }
}

/// What one channel of a colour adds to the 32-bit word `offsetOf(format, channel) / 32` of a pixel.
static inline __attribute__((always_inline)) unsigned packChannel(unsigned long format, unsigned channel,
                                                                  unsigned bits) {
  const unsigned offset = offsetOf(format, channel);
  // Luminance and intensity are read into several channels, but written from red.
  const bool repeatsRed = channel != Red && widthOf(format, Red) != 0 && offset == offsetOf(format, Red);
  if (widthOf(format, channel) == 0 || repeatsRed) return 0;
  return encodeChannel(format, channel, bits) << offset % 32;
}

#ifdef __cplusplus
}  // namespace poclstatic::pixels
#endif
