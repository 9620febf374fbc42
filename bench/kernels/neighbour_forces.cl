// Lennard-Jones forces over a neighbour list.
__kernel void neighbour_forces(__global const float4* position, __global const int* neighbours,
                               __global float4* force, int neighbourCount, float cutoffSquared, int atoms) {
  int i = get_global_id(0);
  if (i >= atoms) return;
  float4 own = position[i];
  float4 total = (float4)(0.0f);
  for (int j = 0; j < neighbourCount; j++) {
    float4 other = position[neighbours[j * atoms + i]];
    float dx = own.x - other.x;
    float dy = own.y - other.y;
    float dz = own.z - other.z;
    float r2 = dx * dx + dy * dy + dz * dz;
    if (r2 < cutoffSquared) {
      float inverse2 = 1.0f / (r2 + 1.0f);
      float inverse6 = inverse2 * inverse2 * inverse2;
      float strength = inverse2 * inverse6 * (2.0f * inverse6 - 1.0f);
      total.x += dx * strength;
      total.y += dy * strength;
      total.z += dz * strength;
    }
  }
  force[i] = total;
}
