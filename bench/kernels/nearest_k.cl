#define K 8

// The squared distance from each query to its K-th nearest point, by insertion into a sorted list.
__kernel void nearest_k(__global const float2* queries, __global const float2* points, __global float* result,
                        int count) {
  float2 query = queries[get_global_id(0)];
  float best[K];
  for (int i = 0; i < K; i++) best[i] = MAXFLOAT;
  for (int p = 0; p < count; p++) {
    float2 offset = points[p] - query;
    float squared = offset.x * offset.x + offset.y * offset.y;
    if (squared < best[K - 1]) {
      int slot = K - 1;
      while (slot > 0 && best[slot - 1] > squared) {
        best[slot] = best[slot - 1];
        slot--;
      }
      best[slot] = squared;
    }
  }
  result[get_global_id(0)] = best[K - 1];
}
