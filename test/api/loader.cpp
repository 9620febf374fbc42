// Opens the library, leaves its workers spinning and closes it, over and over.
#include <CL/cl.h>
#include <dlfcn.h>

#include <vector>

#define FIND(function) reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

int main(int count, char** arguments) {
  std::vector<char> data(size_t{4} << 20);
  for (int round = 0; round < 50 && count == 2; ++round) {
    void* library = dlopen(arguments[1], RTLD_NOW);
    if (library == nullptr) return 1;
    cl_context context =
        FIND(clCreateContextFromType)(nullptr, CL_DEVICE_TYPE_CPU, nullptr, nullptr, nullptr);
    cl_mem buffer = FIND(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, data.size(), data.data(), nullptr);
    if (FIND(clReleaseMemObject)(buffer) != CL_SUCCESS || FIND(clReleaseContext)(context) != CL_SUCCESS)
      return 1;
    dlclose(library);
  }
  return count == 2 ? 0 : 1;
}
