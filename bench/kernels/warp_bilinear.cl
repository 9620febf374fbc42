// Rotates an image about its centre.
__kernel void warp_bilinear(__global const float* in, __global float* out, int side, float cosine,
                            float sine) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= side || y >= side) return;
  float centre = 0.5f * side;
  float u = cosine * (x - centre) - sine * (y - centre) + centre;
  float v = sine * (x - centre) + cosine * (y - centre) + centre;
  int left = (int)floor(u);
  int top = (int)floor(v);
  float value = 0.0f;
  if (left >= 0 && top >= 0 && left < side - 1 && top < side - 1) {
    __global const float* corner = in + top * side + left;
    float upper = mix(corner[0], corner[1], u - left);
    float lower = mix(corner[side], corner[side + 1], u - left);
    value = mix(upper, lower, v - top);
  }
  out[y * side + x] = value;
}
