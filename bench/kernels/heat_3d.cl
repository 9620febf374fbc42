// Each work-item marches up a column, keeping three planes' values in registers.
__kernel void heat_3d(__global const float* in, __global float* out, int nx, int ny, int nz, float centre,
                      float side) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= nx || y >= ny) return;
  int plane = nx * ny;
  int c = y * nx + x;
  int west = x == 0 ? c : c - 1;
  int east = x == nx - 1 ? c : c + 1;
  int north = y == 0 ? c : c - nx;
  int south = y == ny - 1 ? c : c + nx;
  float below = in[c];
  float here = below;
  for (int z = 0; z < nz; z++) {
    int offset = z * plane;
    float above = z == nz - 1 ? here : in[c + offset + plane];
    out[c + offset] = centre * here + side * (in[west + offset] + in[east + offset] + in[north + offset] +
                                              in[south + offset] + below + above);
    below = here;
    here = above;
  }
}
