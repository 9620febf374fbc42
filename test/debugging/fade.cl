__attribute__((noinline)) float halfway(float a, float b) { return (a + b) / 2; }

kernel void fade(global const float* in, global float* out, int n) {
  int x = get_global_id(0), width = n / 64;
  float level = 0;
  for (int y = 0; y < 64 && x < width; ++y) {
    level = halfway(level, in[x * 64 + y]);
    out[x * 64 + y] = level;
  }
}
