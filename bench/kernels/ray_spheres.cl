typedef struct {
  float x, y, z, radius;
} Sphere;

// The distance along a unit ray to the sphere, or a negative number.
float intersect(__global const Sphere* sphere, float3 origin, float3 direction) {
  float3 toCentre = (float3)(sphere->x, sphere->y, sphere->z) - origin;
  float along = dot(toCentre, direction);
  if (along < 0.0f) return -1.0f;
  float discriminant = sphere->radius * sphere->radius - dot(toCentre, toCentre) + along * along;
  if (discriminant < 0.0f) return -1.0f;
  return along - sqrt(discriminant);
}

__kernel void ray_spheres(__global const Sphere* spheres, int count, __global float* image, int side) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= side || y >= side) return;
  const float3 light = (float3)(0.6f, 0.0f, -0.8f);
  float3 direction = normalize((float3)((float)x / side - 0.5f, (float)y / side - 0.5f, 1.0f));
  float nearest = INFINITY;
  int hit = -1;
  for (int i = 0; i < count; i++) {
    float t = intersect(&spheres[i], (float3)(0.0f), direction);
    if (t > 0.0f && t < nearest) {
      nearest = t;
      hit = i;
    }
  }
  float shade = 0.0f;
  if (hit >= 0) {
    float3 point = nearest * direction;
    float3 normal = (point - (float3)(spheres[hit].x, spheres[hit].y, spheres[hit].z)) / spheres[hit].radius;
    shade = 0.1f + fmax(dot(normal, light), 0.0f);
    for (int i = 0; i < count; i++) {
      if (i != hit && intersect(&spheres[i], point, light) > 0.0f) {
        shade = 0.1f;
        break;
      }
    }
  }
  image[y * side + x] = shade;
}
