__kernel void binary_search(__global const uint* sorted, int size, __global const uint* keys,
                            __global int* positions) {
  uint key = keys[get_global_id(0)];
  int low = 0;
  int high = size;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  positions[get_global_id(0)] = low;
}
