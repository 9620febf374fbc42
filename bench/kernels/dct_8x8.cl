// One work-item transforms one block.
__kernel void dct_8x8(__global const float* in, __global float* out, __constant float* basis, int width) {
  int origin = get_global_id(1) * 8 * width + get_global_id(0) * 8;
  float rows[8][8];
  for (int y = 0; y < 8; y++) {
    for (int u = 0; u < 8; u++) {
      float sum = 0.0f;
      for (int x = 0; x < 8; x++) sum += basis[u * 8 + x] * in[origin + y * width + x];
      rows[y][u] = sum;
    }
  }
  for (int v = 0; v < 8; v++) {
    for (int u = 0; u < 8; u++) {
      float sum = 0.0f;
      for (int y = 0; y < 8; y++) sum += basis[v * 8 + y] * rows[y][u];
      out[origin + v * width + u] = sum;
    }
  }
}
