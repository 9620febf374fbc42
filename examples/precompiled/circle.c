/* Estimates pi with a kernel that was compiled when this program was. It needs no compiler to run. */
#include "../check.h"
#include "grid.h"

/* From poclstatic-cc --emit=c --name=circle. */
extern const unsigned char circle[];
extern const size_t circle_size;

int main(void) {
  cl_device_id device = NULL;
  check(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "clGetDeviceIDs");
  cl_int code = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, explain, NULL, &code);
  check(code, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
  check(code, "clCreateCommandQueueWithProperties");

  const unsigned char* binary = circle;
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &circle_size, &binary, NULL, &code);
  check(code, "clCreateProgramWithBinary");
  check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "count_inside", &code);
  check(code, "clCreateKernel");

  cl_uint inside = 0;
  cl_mem total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof inside, &inside, &code);
  check(code, "clCreateBuffer");
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &total), "clSetKernelArg");
  const size_t columns = GRID_POINTS;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &columns, NULL, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");
  check(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof inside, &inside, 0, NULL, NULL),
        "clEnqueueReadBuffer");
  printf("pi is about %.4f\n", 4.0 * inside / GRID_POINTS / GRID_POINTS);

  clReleaseMemObject(total);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return EXIT_SUCCESS;
}
