__kernel void nbody(__global const float4* bodies, __global float4* acceleration, __local float4* tile,
                    float softening) {
  int lid = get_local_id(0);
  int size = get_local_size(0);
  float4 own = bodies[get_global_id(0)];
  float4 total = (float4)(0.0f);
  for (int base = 0; base < get_global_size(0); base += size) {
    tile[lid] = bodies[base + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < size; j++) {
      float4 offset = tile[j] - own;
      offset.w = 0.0f;
      float inverse = rsqrt(offset.x * offset.x + offset.y * offset.y + offset.z * offset.z + softening);
      total += tile[j].w * inverse * inverse * inverse * offset;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acceleration[get_global_id(0)] = total;
}
