// y = A' (A x), in two launches that accumulate in global memory.

__kernel void by_rows(__global float* a, __global float* x, __global float* tmp, int rows, int cols) {
  int i = get_global_id(0);
  if (i < rows) {
    tmp[i] = 0.0f;
    for (int j = 0; j < cols; j++) tmp[i] += a[i * cols + j] * x[j];
  }
}

__kernel void by_columns(__global float* a, __global float* tmp, __global float* y, int rows, int cols) {
  int j = get_global_id(0);
  if (j < cols) {
    y[j] = 0.0f;
    for (int i = 0; i < rows; i++) y[j] += a[i * cols + j] * tmp[i];
  }
}
