#define SIZE 256

// Sorts each group's keys.
__kernel __attribute__((reqd_work_group_size(SIZE, 1, 1))) void bitonic_sort(__global const uint* in,
                                                                             __global uint* out) {
  __local uint keys[SIZE];
  uint lid = get_local_id(0);
  keys[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint run = 2; run <= SIZE; run <<= 1) {
    for (uint stride = run >> 1; stride > 0; stride >>= 1) {
      uint partner = lid ^ stride;
      if (partner > lid) {
        uint mine = keys[lid];
        uint theirs = keys[partner];
        bool ascending = (lid & run) == 0;
        if ((mine > theirs) == ascending) {
          keys[lid] = theirs;
          keys[partner] = mine;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  out[get_global_id(0)] = keys[lid];
}
