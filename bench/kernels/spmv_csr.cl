__kernel void spmv_csr(__global const float* values, __global const int* columns,
                       __global const int* rowStart, __global const float* x, __global float* y, int rows) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int j = rowStart[row]; j < rowStart[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}
