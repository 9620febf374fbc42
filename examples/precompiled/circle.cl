#include "grid.h"

// Counts the points of a square grid that lie inside a quarter circle, a column for each work-item.
kernel void count_inside(global uint* total) {
  float x = get_global_id(0) + 0.5f;
  atomic_add(total, convert_uint_rte(sqrt((GRID_POINTS - x) * (GRID_POINTS + x))));
}
