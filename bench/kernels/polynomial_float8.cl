__kernel void polynomial_float8(__global const float8* in, __global float8* out,
                                __constant float* coefficients, int terms) {
  float8 x = in[get_global_id(0)];
  float8 value = 0.0f;
  for (int i = 0; i < terms; i++) value = mad(value, x, (float8)(coefficients[i]));
  out[get_global_id(0)] = value;
}
