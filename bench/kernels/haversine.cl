#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void haversine(__global const double* lat, __global const double* lng, __global double* km,
                        double lat0, double lng0, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  double north = sin(0.5 * (lat[i] - lat0));
  double east = sin(0.5 * (lng[i] - lng0));
  double a = north * north + cos(lat[i]) * cos(lat0) * east * east;
  km[i] = 2.0 * 6371.0 * atan2(sqrt(a), sqrt(1.0 - a));
}
