// Uses Khronos's C++ bindings as their users do: through defaults, functors and shared virtual memory.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <numeric>

namespace {

constexpr const char* source = R"(
kernel void sumSquares(global const int* values, local int* squares, global int* sums) {
  size_t item = get_local_id(0);
  squares[item] = values[get_global_id(0)] * values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = work_group_reduce_add(squares[get_local_size(0) - 1 - item]);
  if (item == 0) sums[get_group_id(0)] = sum;
})";

bool sumsAreRight() {
  constexpr size_t groups = 16;
  constexpr size_t groupSize = 64;
  cl::vector<int, cl::SVMAllocator<int, cl::SVMTraitFine<>>> values(groups * groupSize);
  std::iota(values.begin(), values.end(), 0);
  std::vector<int> expected(groups);
  for (const int value : values) expected[value / groupSize] += value * value;

  const cl::Program program(source);
  program.build("-cl-std=CL3.0");
  const cl::Buffer sums(CL_MEM_WRITE_ONLY, groups * sizeof(int));
  cl::KernelFunctor<int*, cl::LocalSpaceArg, cl::Buffer> sumSquares(program, "sumSquares");
  sumSquares({cl::NDRange(values.size()), cl::NDRange(groupSize)}, values.data(),
             cl::Local(groupSize * sizeof(int)), sums)
      .wait();
  std::vector<int> actual(groups);
  cl::copy(sums, actual.begin(), actual.end());
  return actual == expected;
}

bool aFailedBuildHasItsLog() {
  try {
    cl::Program("kernel void k() { missing(); }").build();
  } catch (const cl::BuildError& error) {
    return error.getBuildLog().at(0).second.find("missing") != std::string::npos;
  }
  return false;
}

}  // namespace

// The bindings release their default objects after main.
int main() { return sumsAreRight() && aFailedBuildHasItsLog() ? 0 : 1; }
