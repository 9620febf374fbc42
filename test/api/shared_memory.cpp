#include <array>

#include "api/common.hpp"

using namespace test;

namespace {

std::vector<int> contents(const void* pointer, size_t count) {
  const auto* values = static_cast<const int*>(pointer);
  return {values, values + count};
}

}  // namespace

TEST_CASE_METHOD(ApiFixture, "SVM allocations are validated and aligned") {
  CHECK(clSVMAlloc(context, 0, 0, 0) == nullptr);
  CHECK(clSVMAlloc(context, 0, SIZE_MAX, 0) == nullptr);
  CHECK(clSVMAlloc(context, 0, 4, 3) == nullptr);
  CHECK(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0) == nullptr);
  CHECK(clSVMAlloc(context, CL_MEM_USE_HOST_PTR, 4, 0) == nullptr);
  const bool hasAtomics =
      (info<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_ATOMICS) != 0;
  for (const size_t size : {size_t{4}, size_t{3} << 20}) {
    void* pointer =
        clSVMAlloc(context, hasAtomics ? CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS : 0, size, 4096);
    REQUIRE(pointer != nullptr);
    CHECK(reinterpret_cast<uintptr_t>(pointer) % 4096 == 0);
    CHECK(creationCode(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, size + 1, pointer) ==
          CL_INVALID_BUFFER_SIZE);
    CHECK(info<cl_bool>(clGetMemObjectInfo,
                        create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, size, pointer),
                        CL_MEM_USES_SVM_POINTER) == CL_TRUE);
    clSVMFree(context, pointer);
  }
}

TEST_CASE_METHOD(ApiFixture, "SVM commands fill, copy, map, migrate and free") {
  void* pointer = clSVMAlloc(context, 0, 16, 0);
  const void* constant = pointer;
  const int seven = 7;
  const std::vector<int> host = ascending(2);
  check(clEnqueueSVMMemFill(queue, pointer, &seven, sizeof seven, 16, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(queue, CL_FALSE, pointer, host.data(), 8, 0, nullptr, nullptr));
  check(clEnqueueSVMMigrateMem(queue, 1, &constant, nullptr, 0, 0, nullptr, nullptr));
  check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, pointer, 16, 0, nullptr, nullptr));
  CHECK(contents(pointer, 4) == std::vector{0, 1, 7, 7});
  check(clEnqueueSVMUnmap(queue, pointer, 0, nullptr, nullptr));
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, pointer, pointer, 4, 0, nullptr, nullptr) == CL_MEM_COPY_OVERLAP);
  CHECK(clEnqueueSVMMemFill(queue, pointer, &seven, sizeof seven, 20, 0, nullptr, nullptr) ==
        CL_INVALID_VALUE);
  CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, nullptr, 16, 0, nullptr, nullptr) == CL_INVALID_VALUE);

  void* seen = nullptr;
  const auto note = [](cl_command_queue, cl_uint, void** pointers, void* into) {
    *static_cast<void**>(into) = pointers[0];
  };
  check(clEnqueueSVMFree(queue, 1, &pointer, note, static_cast<void*>(&seen), 0, nullptr, nullptr));
  check(clEnqueueSVMFree(queue, 1, &pointer, nullptr, nullptr, 0, nullptr, nullptr));
  check(clFinish(queue));
  CHECK(seen == pointer);
  CHECK(clMemFreeINTEL(context, pointer) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(ApiFixture, "a kernel follows a pointer from one SVM allocation to another") {
  auto* values = static_cast<int*>(clSVMAlloc(context, 0, 16, 0));
  void* holder = clSVMAlloc(context, 0, sizeof values, 0);
  const Kernel add = kernel("kernel void k(global int* global* holder) { (*holder)[get_global_id(0)] += 2; }",
                            "-cl-std=CL3.0");
  check(clEnqueueSVMMemcpy(queue, CL_TRUE, holder, static_cast<void*>(&values), sizeof values, 0, nullptr,
                           nullptr));
  check(clSetKernelArgSVMPointer(add, 0, holder));
  check(clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof values, static_cast<void*>(&values)));
  for (const int first : {10, 20}) {
    check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, values, 16, 0, nullptr, nullptr));
    std::iota(values, values + 4, first);
    check(clEnqueueSVMUnmap(queue, values, 0, nullptr, nullptr));
    enqueue(add, {{4}});
    check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, 16, 0, nullptr, nullptr));
    CHECK(contents(values, 4) == ascending(4, first + 2));
    check(clEnqueueSVMUnmap(queue, values, 0, nullptr, nullptr));
  }
  check(clFinish(queue));
  clSVMFree(context, holder);
  clSVMFree(context, values);
}

TEST_CASE_METHOD(ApiFixture, "system SVM can be asked for only where a device has it") {
  const bool has = (info<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) &
                    CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0;
  const Kernel add = kernel(addSource);
  const auto ask = [&](cl_bool wanted) {
    return clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof wanted, &wanted);
  };
  CHECK(ask(CL_FALSE) == CL_SUCCESS);
  CHECK(ask(CL_TRUE) == (has ? CL_SUCCESS : CL_INVALID_OPERATION));
}

TEST_CASE_METHOD(ApiFixture, "a kernel follows pointers through the host's own memory", "[cpu]") {
  struct Node {
    Node* next;
    cl_long value;
  };
  Node last{nullptr, 2};
  Node first{&last, 40};
  const Kernel sum = kernel(R"(struct Node { global struct Node* next; long value; };
    kernel void sum(global struct Node* head) {
      for (global struct Node* node = head->next; node; node = node->next) head->value += node->value;
    })",
                            "-cl-std=CL2.0");
  check(clSetKernelArgSVMPointer(sum, 0, &first));
  run(sum, {{1}});
  CHECK(first.value == 42);
}

TEST_CASE_METHOD(ApiFixture, "unified allocations are described, used and freed", "[cpu]") {
  cl_int code = CL_SUCCESS;
  const std::array<cl_mem_properties_intel, 3> placed{CL_MEM_ALLOC_FLAGS_INTEL,
                                                      CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  CHECK(
      (clHostMemAllocINTEL(context, placed.data(), 16, 0, &code) == nullptr && code == CL_INVALID_PROPERTY));
  CHECK((clDeviceMemAllocINTEL(context, nullptr, nullptr, 16, 0, &code) == nullptr &&
         code == CL_INVALID_DEVICE));
  CHECK((clSharedMemAllocINTEL(context, device, nullptr, 0, 0, &code) == nullptr &&
         code == CL_INVALID_BUFFER_SIZE));

  auto* values = static_cast<int*>(clSharedMemAllocINTEL(context, device, placed.data(), 16, 0, &code));
  CHECK(info<cl_uint>(clGetMemAllocInfoINTEL, context, values + 3, CL_MEM_ALLOC_TYPE_INTEL) ==
        CL_MEM_TYPE_SHARED_INTEL);
  CHECK(info<void*>(clGetMemAllocInfoINTEL, context, values + 3, CL_MEM_ALLOC_BASE_PTR_INTEL) == values);
  CHECK(info<cl_device_id>(clGetMemAllocInfoINTEL, context, values, CL_MEM_ALLOC_DEVICE_INTEL) == device);
  CHECK(info<size_t>(clGetMemAllocInfoINTEL, context, values + 4, CL_MEM_ALLOC_SIZE_INTEL) == 0);

  const Kernel add = kernel(addSource);
  const int five = 5;
  std::vector<int> result(4);
  check(clSetKernelArgMemPointerINTEL(add, 0, values + 1));
  setArgument(add, 1, 1);
  check(clEnqueueMemsetINTEL(queue, values, 0, 16, 0, nullptr, nullptr));
  check(clEnqueueMemFillINTEL(queue, values, &five, sizeof five, 8, 0, nullptr, nullptr));
  check(clEnqueueMigrateMemINTEL(queue, values, 16, 0, 0, nullptr, nullptr));
  check(clEnqueueMemAdviseINTEL(queue, values, 16, 0, 0, nullptr, nullptr));
  enqueue(add, {{2}});
  check(clEnqueueMemcpyINTEL(queue, CL_FALSE, result.data(), values, 16, 0, nullptr, nullptr));
  CHECK(clMemFreeINTEL(context, values + 1) == CL_INVALID_VALUE);
  check(clMemBlockingFreeINTEL(context, values));
  CHECK(result == std::vector{5, 6, 1, 0});
}

TEST_CASE_METHOD(ApiFixture, "a buffer's device address works as an argument", "[cpu]") {
  const std::array<cl_mem_properties, 3> addressed{CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  std::vector<int> values(2);
  const Memory memory =
      create(clCreateBufferWithProperties, context, addressed.data(), CL_MEM_COPY_HOST_PTR, 8, values.data());
  const Kernel add = kernel(addSource);
  check(clSetKernelArgDevicePointerEXT(
      add, 0, info<cl_ulong>(clGetMemObjectInfo, memory, CL_MEM_DEVICE_ADDRESS_EXT) + 4));
  setArgument(add, 1, 9);
  run(add, {{1}});
  readBytes(memory, values.data(), 8);
  CHECK(values == std::vector{0, 9});
  CHECK(clSetKernelArgDevicePointerEXT(add, 1, 0) == CL_INVALID_ARG_INDEX);
  CHECK(clGetMemObjectInfo(plainBuffer(4), CL_MEM_DEVICE_ADDRESS_EXT, 0, nullptr, nullptr) ==
        CL_INVALID_OPERATION);
}
