__kernel void transform_vertices(__global const float* in, __global float* out, __constant float4* matrix,
                                 int count) {
  int i = get_global_id(0);
  if (i >= count) return;
  float4 vertex = (float4)(vload3(i, in), 1.0f);
  float4 projected = (float4)(dot(matrix[0], vertex), dot(matrix[1], vertex), dot(matrix[2], vertex),
                              dot(matrix[3], vertex));
  vstore3(projected.xyz / projected.w, i, out);
}
