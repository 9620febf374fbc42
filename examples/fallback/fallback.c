/* Runs a kernel on a GPU through the system's OpenCL if there is one, and else on the embedded runtime.
 *
 * Both define the same functions, so the system's library is opened at run time and every call goes through a
 * table. Do not link with -lOpenCL or -rdynamic. */
#include <dlfcn.h>
#include <stdbool.h>

#include "../check.h"

#define FUNCTIONS(EACH)                    \
  EACH(clGetPlatformIDs)                   \
  EACH(clGetDeviceIDs)                     \
  EACH(clGetDeviceInfo)                    \
  EACH(clCreateContext)                    \
  EACH(clCreateCommandQueueWithProperties) \
  EACH(clCreateProgramWithSource)          \
  EACH(clBuildProgram)                     \
  EACH(clCreateKernel)                     \
  EACH(clCreateBuffer)                     \
  EACH(clSetKernelArg)                     \
  EACH(clEnqueueNDRangeKernel)             \
  EACH(clEnqueueReadBuffer)

#define DECLARE(name) __typeof__ (&(name))(name);
typedef struct {
  FUNCTIONS(DECLARE)
} OpenCl;

#define EMBEDDED(name) name,
static const OpenCl embedded = {FUNCTIONS(EMBEDDED)};

static bool openSystemLibrary(OpenCl* cl) {
  void* library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
#define LOOK_UP(name) &&(cl->name = (__typeof__(&(name)))dlsym(library, #name))
  return library FUNCTIONS(LOOK_UP);
}

static cl_device_id findDevice(const OpenCl* cl, cl_device_type type) {
  enum { MAX_PLATFORMS = 16 };
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count = 0;
  if (cl->clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS) return NULL;
  for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
    cl_device_id device = NULL;
    if (cl->clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) return device;
  }
  return NULL;
}

static int sumOfSquares(const OpenCl* cl, cl_device_id device, size_t count) {
  const char* source =
      "kernel void add(global int* sum) { int i = get_global_id(0); atomic_add(sum, i * i); }";
  cl_int code = CL_SUCCESS;
  cl_context context = cl->clCreateContext(NULL, 1, &device, explain, NULL, &code);
  check(code, "clCreateContext");
  cl_command_queue queue = cl->clCreateCommandQueueWithProperties(context, device, NULL, &code);
  check(code, "clCreateCommandQueueWithProperties");
  cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, &code);
  check(code, "clCreateProgramWithSource");
  check(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "clBuildProgram");
  cl_kernel kernel = cl->clCreateKernel(program, "add", &code);
  check(code, "clCreateKernel");

  int sum = 0;
  cl_mem buffer = cl->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, &code);
  check(code, "clCreateBuffer");
  check(cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "clSetKernelArg");
  check(cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL),
        "clEnqueueNDRangeKernel");
  check(cl->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL),
        "clEnqueueReadBuffer");
  return sum;
}

int main(void) {
  OpenCl installed;
  cl_device_id gpu = openSystemLibrary(&installed) ? findDevice(&installed, CL_DEVICE_TYPE_GPU) : NULL;
  const OpenCl* cl = gpu ? &installed : &embedded;
  cl_device_id device = gpu ? gpu : findDevice(cl, CL_DEVICE_TYPE_CPU);

  char name[256];
  check(cl->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "clGetDeviceInfo");
  printf("%s: %s\n", gpu ? "the system's driver" : "the embedded runtime", name);
  printf("the squares below 1000 add up to %d\n", sumOfSquares(cl, device, 1000));
  return EXIT_SUCCESS;
}
