/* Prints the CPU device's compute units, its MiB of memory, and how many MiB of buffers it then gives. */
#include "../../examples/check.h"

int main(void) {
  enum { MIB = 1 << 20, ENOUGH = 1024, EACH = 8 };
  cl_device_id device = NULL;
  cl_uint units = 0;
  cl_ulong memory = 0;
  check(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "clGetDeviceIDs");
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL), "clGetDeviceInfo");
  check(clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL), "clGetDeviceInfo");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  int given = 0;
  while (given < ENOUGH && clCreateBuffer(context, 0, EACH * MIB, NULL, NULL)) given += EACH;
  printf("%u %d %d\n", units, (int)(memory / MIB), given);
  return EXIT_SUCCESS;
}
