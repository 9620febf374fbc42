__kernel void histogram_global(__global const float* samples, __global int* histogram, int bins) {
  int bin = (int)(samples[get_global_id(0)] * bins);
  atomic_inc(&histogram[min(bin, bins - 1)]);
}
