// From coordinates to pixels: addressing modes and filters. No coordinate reaches outside the image. Where
// the specification leaves that undefined, a read takes the nearest edge and a write is dropped.
#include "builtins/images/image.h"

#pragma OPENCL FP_CONTRACT ON

HELPER int addressingOf(int sampler) { return sampler & 0xE; }

HELPER __global uchar* sliceAt(size_t image, int shape, int z) {
  __global uchar* pixels = (__global uchar*)IMAGE_FIELD(image, pixels);
  return shape & (HasSlices | HasLayers) ? pixels + z * (long)IMAGE_FIELD(image, bytesPerSlice) : pixels;
}

HELPER int indexAt(size_t image, int shape, int x, int y) {
  return shape & HasRows ? y * (int)IMAGE_FIELD(image, pixelsPerRow) + x : x;
}

// Conditions are combined as integers, because && would branch for each work-item.
HELPER int isWithin(int coordinate, int size) { return (uint)coordinate < (uint)size; }

HELPER int isInside(size_t image, int shape, int x, int y, int z) {
  return isWithin(x, widthOfImage(image)) & (!(shape & HasRows) | isWithin(y, heightOfImage(image))) &
         (!(shape & HasSlices) | isWithin(z, depthOfImage(image)));
}

HELPER int toEdge(int coordinate, int size) { return clampInt(coordinate, 0, size - 1); }

HELPER uint4 fetch(size_t image, int shape, bool integer, int sampler, int x, int y, int z) {
  const bool inside = addressingOf(sampler) != CLK_ADDRESS_CLAMP || isInside(image, shape, x, y, z);
  const int index = indexAt(image, shape, toEdge(x, widthOfImage(image)), toEdge(y, heightOfImage(image)));
  __global uchar* slice = sliceAt(image, shape, toEdge(z, depthOfImage(image)));
  return __poclstatic_load_pixel(image, integer, slice, index, inside);
}

uint4 __poclstatic_fetch_image(size_t image, int shape, bool integer, int sampler, int x, int y, int z) {
  return fetch(image, shape, integer, sampler, x, y, z);
}

void __poclstatic_write_image(size_t image, int shape, bool integer, int x, int y, int z, uint4 colour) {
  if (isInside(image, shape, x, y, z) & (!(shape & HasLayers) | isWithin(z, depthOfImage(image)))) {
    __poclstatic_store_pixel(image, integer, sliceAt(image, shape, z), indexAt(image, shape, x, y), colour);
  }
}

HELPER float unnormalise(int sampler, float coordinate, int size) {
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return coordinate;
  if (addressingOf(sampler) == CLK_ADDRESS_REPEAT) {
    coordinate -= __builtin_floorf(coordinate);
  } else if (addressingOf(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) {
    coordinate = __builtin_fabsf(coordinate - 2 * __builtin_rintf(0.5f * coordinate));
  }
  return coordinate * size;
}

// Converting a float that no int can hold is undefined.
HELPER int toInt(float whole) { return (int)clampFloat(whole, -0x1p30f, 0x1p30f); }

HELPER int wrap(int sampler, int coordinate, int size) {
  if (addressingOf(sampler) != CLK_ADDRESS_REPEAT) return coordinate;
  return coordinate < 0 ? coordinate + size : coordinate >= size ? coordinate - size : coordinate;
}

HELPER int nearest(int sampler, float coordinate, int size) {
  return wrap(sampler, toInt(__builtin_floorf(unnormalise(sampler, coordinate, size))), size);
}

// The two pixels that a linear filter mixes along one axis.
typedef struct {
  int first;
  int second;
  float weight;  // of the second
} Span;

HELPER Span spanAt(int sampler, float coordinate, int size) {
  const float position = unnormalise(sampler, coordinate, size) - 0.5f;
  const float whole = __builtin_floorf(position);
  const int first = toInt(whole);
  return (Span){wrap(sampler, first, size), wrap(sampler, first + 1, size), position - whole};
}

// Unlike a + w * (b - a), this cannot overflow.
HELPER float4 blend(float4 first, float4 second, float weight) {
  const float4 kept = first - weight * first;
  return weight * second + kept;
}

HELPER float4 filterRow(size_t image, int shape, int sampler, Span x, int y, int z) {
  return blend(as_float4(fetch(image, shape, false, sampler, x.first, y, z)),
               as_float4(fetch(image, shape, false, sampler, x.second, y, z)), x.weight);
}

HELPER float4 filterSlice(size_t image, int shape, int sampler, Span x, Span y, int z) {
  const float4 first = filterRow(image, shape, sampler, x, y.first, z);
  return shape & HasRows ? blend(first, filterRow(image, shape, sampler, x, y.second, z), y.weight) : first;
}

uint4 __poclstatic_sample_image(size_t image, int shape, bool integer, int sampler, float x, float y,
                                float z) {
  const int width = widthOfImage(image);
  const int height = heightOfImage(image);
  const int depth = depthOfImage(image);
  const int layer = toInt(__builtin_rintf(z));
  if (integer || !(sampler & CLK_FILTER_LINEAR)) {
    return fetch(image, shape, integer, sampler, nearest(sampler, x, width), nearest(sampler, y, height),
                 shape & HasSlices ? nearest(sampler, z, depth) : layer);
  }
  const Span across = spanAt(sampler, x, width);
  const Span down = spanAt(sampler, y, height);
  const Span through = spanAt(sampler, z, depth);
  const float4 first =
      filterSlice(image, shape, sampler, across, down, shape & HasSlices ? through.first : layer);
  if (!(shape & HasSlices)) return as_uint4(first);
  return as_uint4(
      blend(first, filterSlice(image, shape, sampler, across, down, through.second), through.weight));
}
