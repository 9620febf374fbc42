kernel void fade(global const float* in, global float* out, int n) {
  int x = get_global_id(0);
  int width = n / 64;
  if (x >= width) return;
  float level = 0;
  for (int y = 0; y < 64; ++y) {
    level = 0.5f * level + in[x * 64 + y];
    out[x * 64 + y] = level;
  }
}
