__kernel void sobel(__global const uchar* in, __global uchar* out) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int width = get_global_size(0);
  int height = get_global_size(1);
  int c = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    out[c] = 0;
    return;
  }
  int gx = in[c - width + 1] + 2 * in[c + 1] + in[c + width + 1] - in[c - width - 1] - 2 * in[c - 1] -
           in[c + width - 1];
  int gy = in[c + width - 1] + 2 * in[c + width] + in[c + width + 1] - in[c - width - 1] - 2 * in[c - width] -
           in[c - width + 1];
  out[c] = min(abs(gx) + abs(gy), 255u);
}
