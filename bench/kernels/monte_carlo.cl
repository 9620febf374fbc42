uint next_random(ulong* state) {
  ulong old = *state;
  *state = old * 6364136223846793005UL + 1442695040888963407UL;
  return rotate((uint)(((old >> 18) ^ old) >> 27), (uint)(old >> 59));
}

// Counts random points inside a quarter circle, in fixed point.
__kernel void monte_carlo(__global uint* hits, int trials) {
  ulong state = get_global_id(0) * 0x9e3779b97f4a7c15UL;
  uint inside = 0;
  for (int i = 0; i < trials; i++) {
    uint x = next_random(&state);
    uint y = next_random(&state);
    if (mul_hi(x, x) < UINT_MAX - mul_hi(y, y)) inside++;
  }
  hits[get_global_id(0)] = inside;
}
