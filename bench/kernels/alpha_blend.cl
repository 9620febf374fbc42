__kernel void alpha_blend(__global const uchar4* front, __global const uchar4* back, __global uchar4* out) {
  size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  float4 over = convert_float4(front[i]);
  float4 under = convert_float4(back[i]);
  float alpha = over.w * (1.0f / 256.0f);
  out[i] = convert_uchar4_sat_rte(over * alpha + under * (1.0f - alpha));
}
