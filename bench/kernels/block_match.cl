#define WINDOW 5

// Stereo disparity by the least sum of absolute differences. The images are padded to the given pitch.
__kernel void block_match(__global const uchar* left, __global const uchar* right, __global uchar* disparity,
                          int pitch, int range) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  uint least = UINT_MAX;
  int best = 0;
  for (int d = 0; d < range; d++) {
    uint sad = 0;
    for (int j = 0; j < WINDOW; j++) {
      for (int i = 0; i < WINDOW; i++) {
        int at = (y + j) * pitch + x + i;
        sad += abs_diff(left[at], right[at + d]);
      }
    }
    if (sad < least) {
      least = sad;
      best = d;
    }
  }
  disparity[y * get_global_size(0) + x] = best;
}
