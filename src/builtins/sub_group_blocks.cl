// The block reads and writes of cl_intel_subgroups.
#include "builtins/images/image.h"

// In a buffer, a work-item's values lie a sub-group apart.
HELPER size_t place(uint index) {
  return (size_t)index * __poclstatic_sub_group_max_size() + __poclstatic_sub_group_local_id();
}

// In an image they lie a row apart, and x counts bytes.
HELPER int column(int2 origin) { return origin.x + 4 * __poclstatic_sub_group_local_id(); }
HELPER int pixelSize(size_t image) { return pixelSizeOf(__poclstatic_image_format(image)); }

HELPER __global uchar* rowAt(size_t image, int y) {
  return (__global uchar*)IMAGE_FIELD(image, pixels) +
         y * IMAGE_FIELD(image, pixelsPerRow) * pixelSize(image);
}

// Bytes outside the row come from the pixel at its edge.
static __attribute__((noinline)) uint readAtEdge(const __global uchar* row, int x, int rowSize,
                                                 int pixelSize) {
  uint word = 0;
  for (int i = 0; i < 4; ++i) {
    const int within = (x + i) & (pixelSize - 1);
    word |= (uint)row[clampInt(x + i - within, 0, rowSize - pixelSize) + within] << 8 * i;
  }
  return word;
}

static __attribute__((noinline)) void writeAtEdge(__global uchar* row, int x, int rowSize, uint word) {
  for (int i = 0; i < 4; ++i) {
    if ((uint)(x + i) < (uint)rowSize) row[x + i] = word >> 8 * i;
  }
}

typedef uint __attribute__((aligned(1))) UnalignedWord;

HELPER uint readWord(size_t image, int x, int y) {
  const __global uchar* row = rowAt(image, clampInt(y, 0, heightOfImage(image) - 1));
  const int rowSize = widthOfImage(image) * pixelSize(image);
  if (x < 0 || x > rowSize - 4) return readAtEdge(row, x, rowSize, pixelSize(image));
  return *(const __global UnalignedWord*)(row + x);
}

HELPER void writeWord(size_t image, int x, int y, uint word) {
  if ((uint)y >= (uint)heightOfImage(image)) return;
  const int rowSize = widthOfImage(image) * pixelSize(image);
  if (x < 0 || x > rowSize - 4) return writeAtEdge(rowAt(image, y), x, rowSize, word);
  *(__global UnalignedWord*)(rowAt(image, y) + x) = word;
}

OVERLOAD PRIMITIVE_QUERY size_t __poclstatic_cast_to_bits(read_only image2d_t image);
OVERLOAD PRIMITIVE_QUERY size_t __poclstatic_cast_to_bits(write_only image2d_t image);
OVERLOAD PRIMITIVE_QUERY size_t __poclstatic_cast_to_bits(read_write image2d_t image);

// VALUE is element i of `values`, which may be a scalar.
#define FOR_EACH_VALUE _Pragma("unroll") for (uint i = 0; i < vec_step(values); ++i)
#define VALUE ((__private uint*)&values)[i]

#define IMAGE_BLOCKS(n, reads, writes)                                                                   \
  OVERLOAD uint##n intel_sub_group_block_read##n(reads image2d_t image, int2 origin) {                   \
    uint##n values;                                                                                      \
    FOR_EACH_VALUE { VALUE = readWord(__poclstatic_cast_to_bits(image), column(origin), origin.y + i); } \
    return values;                                                                                       \
  }                                                                                                      \
  OVERLOAD void intel_sub_group_block_write##n(writes image2d_t image, int2 origin, uint##n values) {    \
    FOR_EACH_VALUE { writeWord(__poclstatic_cast_to_bits(image), column(origin), origin.y + i, VALUE); } \
  }

#define BLOCKS(n)                                                                      \
  OVERLOAD uint##n intel_sub_group_block_read##n(const __global uint* block) {         \
    uint##n values;                                                                    \
    FOR_EACH_VALUE { VALUE = block[place(i)]; }                                        \
    return values;                                                                     \
  }                                                                                    \
  OVERLOAD void intel_sub_group_block_write##n(__global uint* block, uint##n values) { \
    FOR_EACH_VALUE { block[place(i)] = VALUE; }                                        \
  }                                                                                    \
  IMAGE_BLOCKS(n, read_only, write_only)                                               \
  IMAGE_BLOCKS(n, read_write, read_write)
BLOCKS()
BLOCKS(2)
BLOCKS(4)
BLOCKS(8)
