// Opens the library, leaves it running a kernel and closes it, over and over.
#include <CL/cl.h>
#include <dlfcn.h>

#include <filesystem>

#define CALL(function, ...) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))(__VA_ARGS__)

int main(int count, char** arguments) {
  const char* source = "kernel void k(global int* v) { atomic_inc(v); }";
  const size_t items = 1 << 20;
  cl_uint units = 0;
  for (int round = 0; round < 30 && count == 2; ++round) {
    void* library = dlopen(arguments[1], RTLD_NOW);
    if (library == nullptr) return 1;
    cl_context context =
        CALL(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr, nullptr);
    cl_device_id device = nullptr;
    CALL(clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), static_cast<void*>(&device),
         nullptr);
    CALL(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
    cl_command_queue queue = CALL(clCreateCommandQueue, context, device, 0, nullptr);
    cl_mem buffer = CALL(clCreateBuffer, context, 0, sizeof(int), nullptr, nullptr);
    cl_program program = CALL(clCreateProgramWithSource, context, 1, &source, nullptr, nullptr);
    CALL(clBuildProgram, program, 0, nullptr, "", nullptr, nullptr);
    cl_kernel kernel = CALL(clCreateKernel, program, "k", nullptr);
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), static_cast<void*>(&buffer));
    if (CALL(clEnqueueNDRangeKernel, queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr) ||
        CALL(clReleaseKernel, kernel) || CALL(clReleaseProgram, program) ||
        CALL(clReleaseMemObject, buffer) || CALL(clReleaseCommandQueue, queue) ||
        CALL(clReleaseContext, context))
      return 1;
    dlclose(library);
  }
  const auto threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  return units != 0 && threads <= units + 1 ? 0 : 1;
}
