void add_float(volatile __global float* target, float amount) {
  union {
    uint bits;
    float value;
  } seen, sum;
  do {
    seen.value = *target;
    sum.value = seen.value + amount;
  } while (atomic_cmpxchg((volatile __global uint*)target, seen.bits, sum.bits) != seen.bits);
}

__kernel void scatter_add(__global const int* cell, __global const float* charge, __global float* density,
                          int n) {
  int i = get_global_id(0);
  if (i < n) add_float(&density[cell[i]], charge[i]);
}
