// The features are stored one after another, each for all points.
__kernel void kmeans_assign(__global const float* features, __global const float* centres,
                            __global int* membership, int points, int clusters, int dimensions) {
  int point = get_global_id(0);
  if (point >= points) return;
  int nearest = 0;
  float least = FLT_MAX;
  for (int c = 0; c < clusters; c++) {
    float squares = 0.0f;
    for (int d = 0; d < dimensions; d++) {
      float difference = features[d * points + point] - centres[c * dimensions + d];
      squares += difference * difference;
    }
    if (squares < least) {
      least = squares;
      nearest = c;
    }
  }
  membership[point] = nearest;
}
