__kernel void collatz(__global uint* steps) {
  ulong value = get_global_id(0) + 1;
  uint count = 0;
  while (value != 1) {
    if (value & 1)
      value = 3 * value + 1;
    else
      value /= 2;
    count++;
  }
  steps[get_global_id(0)] = count;
}
