// debugged FILE OPTIONS [ITEMS [LAUNCHES]]: runs the file's kernel(global float* in, global float* out,
// int n) over n work-items in groups of 16, where in[i] is i, and prints the sum of `out`.

#include <fstream>
#include <iostream>
#include <numeric>

#include "support/client.hpp"

int main(int count, char** arguments) try {
  using namespace test;
  const std::vector<std::string> words(arguments, arguments + count);
  std::ifstream file(words.at(1));
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const size_t items = words.size() > 3 ? std::stoul(words[3]) : 64;
  const int launches = words.size() > 4 ? std::stoi(words[4]) : 1;

  const Fixture cpu(CL_DEVICE_TYPE_CPU);
  const Kernel kernel = cpu.kernel(source, words.at(2));
  std::vector<float> values(items);
  std::iota(values.begin(), values.end(), 0);
  const auto in = cpu.buffer(values);
  const auto out = cpu.zeros<float>(items);
  setArguments(kernel, in, out, static_cast<int>(items));

  const std::vector<cl_queue_properties> outOfOrder{CL_QUEUE_PROPERTIES,
                                                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  const Queue second = create(clCreateCommandQueueWithProperties, cpu.context, cpu.device, outOfOrder.data());
  const float zero = 0;
  check(clEnqueueFillBuffer(second, out, &zero, sizeof zero, 0, items * sizeof zero, 0, nullptr, nullptr));
  check(clFinish(second));

  for (int launch = 0; launch < launches; ++launch) cpu.enqueue(kernel, {{items}, {16}});
  values = cpu.read(out);
  std::cout << info<std::string>(clGetProgramBuildInfo,
                                 info<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), cpu.device,
                                 CL_PROGRAM_BUILD_LOG)
            << "sum: " << std::accumulate(values.begin(), values.end(), 0.0) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 1;
}
