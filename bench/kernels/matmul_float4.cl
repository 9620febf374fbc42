// Each work-item computes a 4 x 4 block. The side is counted in float4s.
__kernel void matmul_float4(__global const float4* a, __global const float4* b, __global float4* c,
                            int side) {
  int col = get_global_id(0);
  int row = get_global_id(1) * 4;
  float4 sum[4] = {(float4)(0.0f), (float4)(0.0f), (float4)(0.0f), (float4)(0.0f)};
  for (int k = 0; k < side; k++) {
    float4 b0 = b[(4 * k) * side + col];
    float4 b1 = b[(4 * k + 1) * side + col];
    float4 b2 = b[(4 * k + 2) * side + col];
    float4 b3 = b[(4 * k + 3) * side + col];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      float4 factors = a[(row + i) * side + k];
      sum[i] += factors.x * b0 + factors.y * b1 + factors.z * b2 + factors.w * b3;
    }
  }
  for (int i = 0; i < 4; i++) c[(row + i) * side + col] = sum[i];
}
