#include <array>

#include "api/common.hpp"

using namespace test;

namespace {

cl_int launchCode(cl_command_queue queue, cl_kernel kernel, const Range& range) {
  const auto orNull = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
  return clEnqueueNDRangeKernel(queue, kernel, range.global.size(), orNull(range.offset),
                                orNull(range.global), orNull(range.local), 0, nullptr, nullptr);
}

}  // namespace

TEST_CASE_METHOD(ApiFixture, "arguments are validated") {
  const Kernel made = kernel("kernel void k(global int* g, local int* l, int v, sampler_t s) {}");
  const Memory memory = plainBuffer(4);
  const ApiFixture other;
  const int value = 1;
  CHECK(clSetKernelArg(made, 4, 4, &value) == CL_INVALID_ARG_INDEX);
  CHECK(clSetKernelArg(made, 0, 4, memory.address()) == CL_INVALID_ARG_SIZE);
  CHECK(clSetKernelArg(made, 0, sizeof(cl_mem), queue.address()) == CL_INVALID_MEM_OBJECT);
  CHECK(clSetKernelArg(made, 0, sizeof(cl_mem), other.plainBuffer(4).address()) == CL_INVALID_CONTEXT);
  CHECK(clSetKernelArg(made, 0, sizeof(cl_mem), memory.get()) == CL_INVALID_MEM_OBJECT);
  CHECK(clSetKernelArg(made, 0, sizeof(cl_mem), nullptr) == CL_SUCCESS);
  CHECK(clSetKernelArg(made, 1, 4, &value) == CL_INVALID_ARG_VALUE);
  CHECK(clSetKernelArg(made, 1, 0, nullptr) == CL_SUCCESS);
  CHECK(clSetKernelArg(made, 2, 4, nullptr) == CL_INVALID_ARG_VALUE);
  CHECK(clSetKernelArg(made, 2, 2, &value) == CL_INVALID_ARG_SIZE);
  CHECK(clSetKernelArg(made, 3, sizeof(cl_sampler), memory.address()) == CL_INVALID_SAMPLER);
  CHECK(clSetKernelArgSVMPointer(made, 2, &value) == CL_INVALID_ARG_VALUE);
  CHECK(clSetKernelExecInfo(made, CL_KERNEL_EXEC_INFO_SVM_PTRS, 4, &value) == CL_INVALID_VALUE);
  CHECK(launchCode(queue, made, {{1}}) == CL_INVALID_KERNEL_ARGS);
}

TEST_CASE_METHOD(ApiFixture, "ranges are validated") {
  const Program made =
      build("kernel void any() {} kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed() {}");
  const Kernel any = kernel(made, "any");
  const Kernel fixed = kernel(made, "fixed");
  constexpr size_t huge = size_t{1} << 32;
  CHECK(launchCode(queue, any, {{}}) == CL_INVALID_WORK_DIMENSION);
  CHECK(launchCode(queue, any, {{1, 1, 1, 1}}) == CL_INVALID_WORK_DIMENSION);
  CHECK(launchCode(queue, any, {{2}, {}, {SIZE_MAX}}) == CL_INVALID_GLOBAL_OFFSET);
  CHECK(launchCode(queue, any, {{huge, huge}}) == CL_INVALID_GLOBAL_WORK_SIZE);
  CHECK(launchCode(queue, any, {{4}, {0}}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launchCode(queue, any, {{5}, {2}}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launchCode(queue, any, {{4096, 2}, {4096, 2}}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launchCode(queue, any, {{0}}) == CL_SUCCESS);
  CHECK(launchCode(queue, fixed, {{8, 8}, {2, 4}}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launchCode(queue, fixed, {{8}}) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launchCode(queue, fixed, {{8, 8}}) == CL_SUCCESS);
  CHECK(launchCode(ApiFixture().queue, any, {{1}}) == CL_INVALID_CONTEXT);
}

TEST_CASE_METHOD(ApiFixture, "every work-item of a non-uniform range with an offset runs once") {
  const Kernel count = kernel(
      "kernel void count(global int* v) { v[get_global_linear_id()] += get_global_id(2); }", "-cl-std=CL3.0");
  constexpr size_t slice = size_t{301} * 67;
  const auto values = zeros<int>(slice * 5);
  run(count, {{301, 67, 5}, {16, 4, 2}, {3, 0, 7}}, values);
  std::vector<int> expected;
  for (int z = 7; z < 12; ++z) expected.insert(expected.end(), slice, z);
  CHECK((read(values) == expected));
}

TEST_CASE_METHOD(ApiFixture, "a launch keeps its arguments, and a clone its own") {
  const Kernel add = kernel(addSource);
  const auto first = zeros<int>(1);
  const auto second = zeros<int>(1);
  const Event held = gate();
  setArguments(add, first, 1);
  check(clEnqueueTask(queue, add, 0, nullptr, nullptr));
  const Kernel clone = create(clCloneKernel, add);
  setArguments(add, second, 10);
  enqueue(add, {{1}});
  enqueue(clone, {{1}});
  check(clSetUserEventStatus(held, CL_COMPLETE));
  CHECK(read(first) == std::vector{2});
  CHECK(read(second) == std::vector{10});
}

TEST_CASE_METHOD(ApiFixture, "arguments that share memory are not taken for distinct") {
  const Kernel twice = kernel(
      "kernel void k(global int* a, global int* b) { size_t i = get_global_id(0); a[i] = 1; b[i] += 2; a[i] "
      "*= 5; }");
  const auto values = zeros<int>(1 << 16);
  const auto others = zeros<int>(values.count);
  for (int round = 0; round < 200; ++round) run(twice, {{values.count}}, values, others);
  run(twice, {{values.count}}, values, part(values, 0, values.count * sizeof(int)));
  CHECK((read(values) == std::vector(values.count, 15)));
}

TEST_CASE_METHOD(ApiFixture, "too much local or private memory is an error, and the queue lives on") {
  const Kernel local = kernel("kernel void k(local int* a, local int* b) {}");
  const auto limit = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
  setArguments(local, Local{limit}, Local{4});
  CHECK(info<cl_ulong>(clGetKernelWorkGroupInfo, local, device, CL_KERNEL_LOCAL_MEM_SIZE) == limit + 4);
  CHECK(launchCode(queue, local, {{1}}) == CL_OUT_OF_RESOURCES);
  setArguments(local, Local{SIZE_MAX}, Local{4});
  CHECK(launchCode(queue, local, {{1}}) == CL_OUT_OF_RESOURCES);

  const Program greedy = program(R"(kernel void k(global int* v) {
    volatile int big[1L << 36]; big[v[0]] = 1; v[1] = big[v[2]];
  })");
  const auto values = zeros<int>(3);
  if (clBuildProgram(greedy, 0, nullptr, "", nullptr, nullptr) != CL_BUILD_PROGRAM_FAILURE) {
    const Kernel made = kernel(greedy, "k");
    setArguments(made, values);
    CHECK(launchCode(queue, made, {{1}}) == CL_OUT_OF_RESOURCES);
  }
  run(local, {{1}}, Local{limit}, Local{0});
}

TEST_CASE_METHOD(ApiFixture, "a kernel describes itself, its arguments and its groups") {
  const Kernel made = kernel("kernel void named(constant float4* table, uint n) {}");
  CHECK(info<std::string>(clGetKernelInfo, made, CL_KERNEL_FUNCTION_NAME) == "named");
  CHECK(info<cl_uint>(clGetKernelInfo, made, CL_KERNEL_NUM_ARGS) == 2);
  CHECK(clGetKernelWorkGroupInfo(made, device, CL_KERNEL_GLOBAL_WORK_SIZE, 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
  CHECK(clGetKernelArgInfo(made, 2, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr) == CL_INVALID_ARG_INDEX);
  const Kernel documented = kernel("kernel void named(constant float4* table) {}", "-cl-kernel-arg-info");
  CHECK(info<std::string>(clGetKernelArgInfo, documented, 0, CL_KERNEL_ARG_TYPE_NAME) == "float4*");
  CHECK(info<cl_uint>(clGetKernelArgInfo, documented, 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER) ==
        CL_KERNEL_ARG_ADDRESS_CONSTANT);
}

TEST_CASE_METHOD(ApiFixture, "argument information comes with its option, or with no options at all") {
  const auto queryAfterBuild = [&](const char* options) {
    const Program built = program("kernel void k(int n) {}");
    check(clBuildProgram(built, 0, nullptr, options, nullptr, nullptr));
    CHECK(info<std::string>(clGetProgramBuildInfo, built, device, CL_PROGRAM_BUILD_OPTIONS) ==
          (options ? options : ""));
    return clGetKernelArgInfo(kernel(built, "k"), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr);
  };
  CHECK(queryAfterBuild("-cl-kernel-arg-info") == CL_SUCCESS);
  CHECK(queryAfterBuild(nullptr) == CL_SUCCESS);
  CHECK(queryAfterBuild("") == CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST_CASE_METHOD(ApiFixture, "the sizes that the host is told are those that the kernel sees") {
  const Kernel sizes = kernel(R"(kernel void sizes(global ulong* out) {
    out[0] = get_local_size(0); out[1] = get_max_sub_group_size(); out[2] = get_num_sub_groups();
  })",
                              "-cl-std=CL3.0 -cl-uniform-work-group-size");
  const auto out = zeros<size_t>(3);
  const size_t global = 6000;
  size_t local = 0;
  CHECK(clGetKernelSuggestedLocalWorkSize(queue, sizes, 1, nullptr, &global, &local) ==
        CL_INVALID_KERNEL_ARGS);
  run(sizes, {{global}}, out);
  check(clGetKernelSuggestedLocalWorkSize(queue, sizes, 1, nullptr, &global, &local));
  const auto ask = [&](cl_kernel_sub_group_info name, size_t input) {
    return info<size_t>(clGetKernelSubGroupInfo, sizes, device, name, sizeof input, &input);
  };
  const size_t width = ask(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, local);
  CHECK(read(out) == std::vector{local, width, ask(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, local)});
  CHECK(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3) == 3 * width);
  CHECK(ask(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 5000) == 0);
}

TEST_CASE_METHOD(ApiFixture, "a native kernel gets a copy of its arguments, with addresses for buffers",
                 "[cpu]") {
  struct Block {
    int addend;
    void* memory;
  };
  const auto value = buffer<int>({40});
  Block block{2, value.get()};
  const void* location = static_cast<const void*>(&block.memory);
  const auto add = [](void* data) {
    *static_cast<int*>(static_cast<Block*>(data)->memory) += static_cast<Block*>(data)->addend;
  };
  const Event held = gate();
  check(clEnqueueNativeKernel(queue, add, &block, sizeof block, 1, value.address(), &location, 0, nullptr,
                              nullptr));
  block.addend = 0;
  check(clSetUserEventStatus(held, CL_COMPLETE));
  CHECK(read(value) == std::vector{42});
  CHECK(clEnqueueNativeKernel(queue, add, &block, 12, 1, value.address(), &location, 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
  CHECK(clEnqueueNativeKernel(queue, nullptr, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
}
