__kernel void transpose(__global const float* in, __global float* out, int width, int height) {
  unsigned int x = get_global_id(0);
  unsigned int y = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x];
}
