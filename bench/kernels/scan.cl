// An inclusive prefix sum within each group.
__kernel void scan(__global const int* in, __global int* out, __local int* sums) {
  int lid = get_local_id(0);
  sums[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < get_local_size(0); offset *= 2) {
    int earlier = 0;
    if (lid >= offset) earlier = sums[lid - offset];
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[lid] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sums[lid];
}
