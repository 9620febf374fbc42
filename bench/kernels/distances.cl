typedef struct {
  float lat;
  float lng;
} Place;

__kernel void distances(__global const Place* places, __global float* result, int count, float lat,
                        float lng) {
  int id = get_global_id(0);
  if (id < count) {
    __global const Place* place = places + id;
    float north = lat - place->lat;
    float east = lng - place->lng;
    result[id] = sqrt(north * north + east * east);
  }
}
