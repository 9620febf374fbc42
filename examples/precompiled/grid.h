/* Shared by the kernel and the program. */
#define GRID_POINTS 16384
