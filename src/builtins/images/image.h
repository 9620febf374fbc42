// The layers of the software sampler. Each is a file of its own, so the library holds one copy of it.
// An image is the address of its descriptor, and a colour is the bits of a float4, an int4 or a uint4.
#pragma once

#include "builtins/library.h"
// The layout needs the library's extensions.
#include "builtins/images/layout.h"

#define IMAGE_FIELD(image, field) \
  __poclstatic_invariant_load((image) + __builtin_offsetof(struct ImageDescriptor, field))

HELPER int widthOfImage(size_t image) { return IMAGE_FIELD(image, width); }
HELPER int heightOfImage(size_t image) { return IMAGE_FIELD(image, height); }
HELPER int depthOfImage(size_t image) { return IMAGE_FIELD(image, depth); }

// image_pixels.cl: pixel `index` of the slice at an address. A read that is not `inside` gives the border.
uint4 __poclstatic_load_pixel(size_t image, bool integer, __global uchar* slice, int index, bool inside);
void __poclstatic_store_pixel(size_t image, bool integer, __global uchar* slice, int index, uint4 colour);

// image_addressing.cl: coordinates are x, y and z or the layer. `shape` says which of them count.
enum Shape { HasRows = 1, HasSlices = 2, HasLayers = 4 };
uint4 __poclstatic_fetch_image(size_t image, int shape, bool integer, int sampler, int x, int y, int z);
uint4 __poclstatic_sample_image(size_t image, int shape, bool integer, int sampler, float x, float y,
                                float z);
void __poclstatic_write_image(size_t image, int shape, bool integer, int x, int y, int z, uint4 colour);
