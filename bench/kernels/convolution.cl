__kernel void convolution(__global const float* in, __global float* out, __constant float* weights, int width,
                          int height, int radius) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0.0f;
  int tap = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      int sx = clamp(x + dx, 0, width - 1);
      int sy = clamp(y + dy, 0, height - 1);
      sum += weights[tap++] * in[sy * width + sx];
    }
  }
  out[y * width + x] = sum;
}
