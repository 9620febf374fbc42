__kernel void median_sort(__global const float* in, __global float* out, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  float window[9];
  int count = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      window[count++] = in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    }
  }
  for (int i = 0; i < 5; i++) {
    int smallest = i;
    for (int j = i + 1; j < 9; j++) {
      if (window[j] < window[smallest]) smallest = j;
    }
    float swapped = window[i];
    window[i] = window[smallest];
    window[smallest] = swapped;
  }
  out[y * width + x] = window[4];
}
