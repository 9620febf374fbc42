__kernel void rgb_to_grey(__global const uchar* rgb, __global uchar* grey, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  int pixel = y * width + x;
  uchar r = rgb[3 * pixel];
  uchar g = rgb[3 * pixel + 1];
  uchar b = rgb[3 * pixel + 2];
  grey[pixel] = (77 * r + 150 * g + 29 * b + 128) >> 8;
}
