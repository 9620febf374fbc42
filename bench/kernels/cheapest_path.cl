// Dynamic programming down a grid. Groups overlap by one column for each row, so that they need not
// communicate.
__kernel void cheapest_path(__global const int* cost, __global int* result, __local int* previous, int cols,
                            int rows) {
  int lid = get_local_id(0);
  int size = get_local_size(0);
  int halo = rows - 1;
  int x = get_group_id(0) * (size - 2 * halo) - halo + lid;
  bool inside = x >= 0 && x < cols;
  int best = inside ? cost[x] : INT_MAX;
  for (int row = 1; row < rows; row++) {
    previous[lid] = best;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (inside && lid >= row && lid < size - row) {
      best = min(min(previous[lid - 1], previous[lid + 1]), best) + cost[row * cols + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (inside && lid >= halo && lid < size - halo) result[x] = best;
}
