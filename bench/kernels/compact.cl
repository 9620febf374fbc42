// Appends the indices of the values over a threshold, in any order.
__kernel void compact(__global const float* values, __global int* selected, __global int* count,
                      float threshold, int n) {
  int i = get_global_id(0);
  if (i < n && values[i] > threshold) selected[atomic_inc(count)] = i;
}
