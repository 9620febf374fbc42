// Between colours and pixels in memory. One rule, driven by the format's fields, serves every format, and
// shrinks to a load and a few operations where the format is a constant.
#include "builtins/images/image.h"

#pragma OPENCL FP_CONTRACT ON

// The application's own memory need only be aligned for a channel.
typedef ulong __attribute__((aligned(1))) Bytes8;
typedef uint __attribute__((aligned(1))) Bytes4;
typedef uint4 __attribute__((aligned(1))) Bytes16;
typedef ushort __attribute__((aligned(1))) Bytes2;

HELPER uint4 loadWords(uint size, __global uchar* slice, int index) {
  switch (size) {
    case 1: return (uint4)(slice[index], 0, 0, 0);
    case 2: return (uint4)(((__global Bytes2*)slice)[index], 0, 0, 0);
    case 4: return (uint4)(((__global Bytes4*)slice)[index], 0, 0, 0);
    case 8: {
      const ulong both = ((__global Bytes8*)slice)[index];
      return (uint4)((uint)both, (uint)(both >> 32), 0, 0);
    }
    default: return ((__global Bytes16*)slice)[index];
  }
}

HELPER void storeWords(uint size, __global uchar* slice, int index, uint4 words) {
  switch (size) {
    case 1: slice[index] = words.x; break;
    case 2: ((__global Bytes2*)slice)[index] = words.x; break;
    case 4: ((__global Bytes4*)slice)[index] = words.x; break;
    case 8: ((__global Bytes8*)slice)[index] = words.x | (ulong)words.y << 32; break;
    default: ((__global Bytes16*)slice)[index] = words;
  }
}

// With t the square root, the power 2.4 is the square times t^0.8, a Chebyshev fit of which is good to 8e-7.
HELPER float linearFromSrgb(float srgb) {
  const float base = 1 + (srgb - 1) * (1 / 1.055f);
  const float d = __builtin_sqrtf(base) - 1;
  const float tail = -0.0372645073f + d * (-0.138494611f + d * (-0.17266272f + d * -0.10660547f));
  const float slope =
      0.799999833f + d * (-0.0800292194f + d * (0.0311437622f + d * (-0.0269407388f + d * tail)));
  const float dark = srgb * (1 / 12.92f);
  const float bright = base * base * (1 + d * slope);
  return srgb <= 0.04045f ? dark : bright;
}

// For every width in use, the largest value times its reciprocal rounds to exactly 1.
HELPER float normalise(int value, uint width) { return value * (1 / (float)lowBits(width)); }

HELPER uint decodeChannel(ulong format, uint channel, uint4 words) {
  const enum Encoding encoding = encodingOf(format);
  const uint offset = offsetOf(format, channel);
  const uint width = widthOf(format, channel);
  if (width == 0)
    return channel != Alpha ? 0 : encoding == Signed || encoding == Unsigned ? 1 : as_uint(1.0f);

  const uint word = words[offset / 32];
  const uint bits = word >> offset % 32 & lowBits(width);
  const int signedBits = (int)(word << (32 - offset % 32 - width)) >> (32 - width);
  switch (encoding) {
    case Unorm: return as_uint(normalise(bits, width));
    case Snorm:
      return as_uint(normalise(__builtin_elementwise_max(signedBits, -(int)lowBits(width - 1)), width - 1));
    case Srgb: return as_uint(channel == Alpha ? normalise(bits, 8) : linearFromSrgb(normalise(bits, 8)));
    case Half: return as_uint((float)as_half((ushort)bits));
    case Signed: return signedBits;
    default: return bits;
  }
}

HELPER uint4 load(ulong format, __global uchar* slice, int index, bool inside) {
  const uint4 stored = loadWords(pixelSizeOf(format), slice, index);
  const uint4 words = inside ? stored : (uint4)0;  // The border is a pixel of zeros.
  return (uint4)(decodeChannel(format, Red, words), decodeChannel(format, Green, words),
                 decodeChannel(format, Blue, words), decodeChannel(format, Alpha, words));
}

HELPER void store(ulong format, __global uchar* slice, int index, uint4 colour) {
  uint4 words = 0;
#pragma unroll
  for (uint channel = Red; channel <= Alpha; ++channel) {
    words[offsetOf(format, channel) / 32] |= packChannel(format, channel, colour[channel]);
  }
  storeWords(pixelSizeOf(format), slice, index, words);
}

static __attribute__((noinline, pure)) uint4 loadAny(ulong format, __global uchar* slice, int index,
                                                     bool inside) {
  return load(format, slice, index, inside);
}

static __attribute__((noinline)) void storeAny(ulong format, __global uchar* slice, int index, uint4 colour) {
  store(format, slice, index, colour);
}

HELPER ulong red(enum Encoding encoding, uint width) {
  return makeFormat(encoding, width / 8) | makeField(Red, 0, width);
}

HELPER ulong rgba(enum Encoding encoding, uint width) {
  return makeFormat(encoding, width / 2) | makeField(Red, 0, width) | makeField(Green, width, width) |
         makeField(Blue, 2 * width, width) | makeField(Alpha, 3 * width, width);
}

// The whole rule is too much code for each access, so it stays a call unless the target knows the format.
// The commonest formats are quick even where it does not.
#define BY_FORMAT(inlined, called, ...)                                                       \
  const ulong format = __poclstatic_image_format(image);                                      \
  if (integer && format == rgba(Unsigned, 8)) return inlined(rgba(Unsigned, 8), __VA_ARGS__); \
  if (!integer && format == rgba(Unorm, 8)) return inlined(rgba(Unorm, 8), __VA_ARGS__);      \
  if (!integer && format == rgba(Float, 32)) return inlined(rgba(Float, 32), __VA_ARGS__);    \
  if (!integer && format == red(Float, 32)) return inlined(red(Float, 32), __VA_ARGS__);      \
  return called(format, __VA_ARGS__)

uint4 __poclstatic_load_pixel(size_t image, bool integer, __global uchar* slice, int index, bool inside) {
  BY_FORMAT(load, loadAny, slice, index, inside);
}

void __poclstatic_store_pixel(size_t image, bool integer, __global uchar* slice, int index, uint4 colour) {
  BY_FORMAT(store, storeAny, slice, index, colour);
}
