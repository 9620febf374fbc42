#define BLOCK 16

// The group stages its tile and a one-cell halo in local memory. The grid is a whole number of tiles.
__kernel void thermal_tiled(__global const float* temperature, __global const float* power,
                            __global float* next, int n, float rate) {
  __local float tile[BLOCK + 2][BLOCK + 2];
  int x = get_global_id(0);
  int y = get_global_id(1);
  int tx = get_local_id(0) + 1;
  int ty = get_local_id(1) + 1;
  tile[ty][tx] = temperature[y * n + x];
  if (tx == 1) tile[ty][0] = temperature[y * n + max(x - 1, 0)];
  if (tx == BLOCK) tile[ty][BLOCK + 1] = temperature[y * n + min(x + 1, n - 1)];
  if (ty == 1) tile[0][tx] = temperature[max(y - 1, 0) * n + x];
  if (ty == BLOCK) tile[BLOCK + 1][tx] = temperature[min(y + 1, n - 1) * n + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  float flow =
      tile[ty][tx - 1] + tile[ty][tx + 1] + tile[ty - 1][tx] + tile[ty + 1][tx] - 4.0f * tile[ty][tx];
  next[y * n + x] = tile[ty][tx] + rate * (flow + power[y * n + x]);
}
