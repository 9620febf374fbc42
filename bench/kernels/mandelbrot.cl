__kernel void mandelbrot(__global int* counts, int width, int height, float step, int limit) {
  int px = get_global_id(0);
  int py = get_global_id(1);
  if (px >= width || py >= height) return;
  float cx = -2.1f + px * step;
  float cy = -1.2f + py * step;
  float x = 0.0f;
  float y = 0.0f;
  int count = 0;
  while (x * x + y * y <= 4.0f && count < limit) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    count++;
  }
  counts[py * width + px] = count;
}
