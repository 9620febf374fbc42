// The source of lasting-N.bin, each built with -cl-std=CL3.0 by a release that writes format N.
int digits[] = {1, 2, 3};
global int* last = &digits[2];
constant float square = 16;

kernel void k(global int* out) {
  local int shared;
  shared = 1000 * digits[0] + 100 * digits[1];
  barrier(CLK_LOCAL_MEM_FENCE);
  *out = shared + 10 * *last + sqrt(square) + printf("%.0s", "silent");
}
