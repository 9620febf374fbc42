kernel void fade(global const float* in, global float* out, int n) {
  int x = get_global_id(0), width = n / 64;
  float level = 0;
  for (int y = 0; y < 64 && x < width; ++y) {
    level = (level + in[x * 64 + y]) / 2;
    out[x * 64 + y] = level;
  }
}
