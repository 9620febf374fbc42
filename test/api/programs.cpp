#include <array>

#include "api/common.hpp"

using namespace test;

namespace {

struct ProgramFixture : ApiFixture {
  Program compiled(const std::string& source) const {
    Program result = program(source);
    check(clCompileProgram(result, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    return result;
  }
  Program linked(const std::vector<cl_program>& parts, const char* options = "") const {
    return create(clLinkProgram, context, 0, nullptr, options, parts.size(), parts.data(), nullptr, nullptr);
  }
  template <typename T>
  T buildInfo(cl_program of, cl_program_build_info name) const {
    return info<T>(clGetProgramBuildInfo, of, device, name);
  }
};

}  // namespace

TEST_CASE_METHOD(ProgramFixture, "a program joins its strings, and reports each stage") {
  std::array<const char*, 2> strings{"kernel void a() {} ignored", "kernel void b() {}"};
  const std::array<size_t, 2> lengths{19, 0};
  const Program made = create(clCreateProgramWithSource, context, 2, strings.data(), lengths.data());
  CHECK(info<std::string>(clGetProgramInfo, made, CL_PROGRAM_SOURCE) ==
        "kernel void a() {} kernel void b() {}");
  CHECK(buildInfo<cl_build_status>(made, CL_PROGRAM_BUILD_STATUS) == CL_BUILD_NONE);
  CHECK(clGetProgramInfo(made, CL_PROGRAM_NUM_KERNELS, 0, nullptr, nullptr) == CL_INVALID_PROGRAM_EXECUTABLE);
  CHECK(creationCode(clCreateKernel, made, "a") == CL_INVALID_PROGRAM_EXECUTABLE);

  int calls = 0;
  check(clBuildProgram(
      made, 1, &device, "-DX", [](cl_program, void* count) { ++*static_cast<int*>(count); }, &calls));
  CHECK(calls == 1);
  CHECK(buildInfo<std::string>(made, CL_PROGRAM_BUILD_OPTIONS) == "-DX");
  CHECK(buildInfo<cl_program_binary_type>(made, CL_PROGRAM_BINARY_TYPE) == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  CHECK(info<std::string>(clGetProgramInfo, made, CL_PROGRAM_KERNEL_NAMES) == "a;b");
  CHECK(creationCode(clCreateKernel, made, "c") == CL_INVALID_KERNEL_NAME);
  std::array<cl_kernel, 1> tooFew{};
  CHECK(clCreateKernelsInProgram(made, 1, tooFew.data(), nullptr) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(ProgramFixture, "builds are validated") {
  const Program made = program(addSource);
  CHECK(creationCode(clCreateProgramWithSource, context, 0, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(creationCode(clCreateProgramWithIL, context, "not SPIR-V at all...", 20) == CL_INVALID_VALUE);
  CHECK(creationCode(clCreateProgramWithBuiltInKernels, context, 1, &device, "k") == CL_INVALID_VALUE);
  CHECK(clSetProgramSpecializationConstant(made, 1, 4, "abc") == CL_INVALID_PROGRAM);
  CHECK(clSetProgramReleaseCallback(made, [](cl_program, void*) {}, nullptr) == CL_INVALID_OPERATION);
  CHECK(clBuildProgram(made, 1, nullptr, "", nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(clBuildProgram(made, 0, nullptr, "", nullptr, static_cast<void*>(&device)) == CL_INVALID_VALUE);
  CHECK(clBuildProgram(made, 0, nullptr, "--nonsense", nullptr, nullptr) == CL_INVALID_BUILD_OPTIONS);
  CHECK(buildInfo<cl_build_status>(made, CL_PROGRAM_BUILD_STATUS) == CL_BUILD_ERROR);
  CHECK(buildLog(made).find("--nonsense") != std::string::npos);
  CHECK(clCompileProgram(made, 0, nullptr, "", 1, nullptr, nullptr, nullptr, nullptr) == CL_INVALID_VALUE);
  CHECK(creationCode(clLinkProgram, context, 0, nullptr, "", 1, made.address(), nullptr, nullptr) ==
        CL_INVALID_OPERATION);
}

TEST_CASE_METHOD(ProgramFixture,
                 "a program is rebuilt only without kernels, and pending launches keep their code") {
  const Program made = build("kernel void k(global int* v) { *v = *v * 10 + N; }", "-DN=1");
  const auto value = zeros<int>(1);
  Kernel old = kernel(made, "k");
  const Event held = gate();
  setArguments(old, value);
  enqueue(old, {{1}});
  CHECK(clBuildProgram(made, 0, nullptr, "-DN=2", nullptr, nullptr) == CL_INVALID_OPERATION);
  old.reset();
  check(clBuildProgram(made, 0, nullptr, "-DN=2", nullptr, nullptr));
  check(clSetUserEventStatus(held, CL_COMPLETE));
  run(kernel(made, "k"), {{1}}, value);
  CHECK(read(value) == std::vector{12});
}

TEST_CASE_METHOD(ProgramFixture, "headers, objects and libraries link into an executable") {
  const Program header = program("int twice(int x);");
  const Program user = program("#include \"lib/twice.h\"\nkernel void k(global int* v) { *v = twice(*v); }");
  const char* name = "lib/twice.h";
  check(clCompileProgram(user, 0, nullptr, "", 1, header.address(), &name, nullptr, nullptr));
  const Program library = linked({compiled("int twice(int x) { return 2 * x; }")}, "-create-library");
  CHECK(buildInfo<cl_program_binary_type>(library, CL_PROGRAM_BINARY_TYPE) == CL_PROGRAM_BINARY_TYPE_LIBRARY);
  const auto value = buffer<int>({21});
  const Program whole = linked({user, library});
  run(kernel(whole, "k"), {{1}}, value);
  CHECK(read(value) == std::vector{42});
  CHECK(clBuildProgram(whole, 0, nullptr, "", nullptr, nullptr) == CL_INVALID_OPERATION);

  cl_int code = CL_SUCCESS;
  const Program broken(clLinkProgram(context, 0, nullptr, "", 1, user.address(), nullptr, nullptr, &code));
  CHECK(code == CL_LINK_PROGRAM_FAILURE);
  CHECK(buildLog(broken).find("twice") != std::string::npos);
}

TEST_CASE_METHOD(ProgramFixture,
                 "executables and objects come back from their binaries, but not from damaged ones") {
  for (const Program& original : {build(addSource), compiled(addSource)}) {
    const std::string binary = binaryOf(original);
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    size_t size = binary.size();
    cl_int status = 1;
    const Program loaded = create(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, &status);
    CHECK(status == CL_SUCCESS);
    check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
    const auto value = buffer<int>({1});
    run(kernel(loaded, "add"), {{1}}, value, 2);
    CHECK(read(value) == std::vector{3});
    --size;
    CHECK(creationCode(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, &status) ==
          CL_INVALID_BINARY);
    CHECK(status == CL_INVALID_BINARY);
  }
}

TEST_CASE_METHOD(ProgramFixture, "each program has one copy of its variables") {
  const char* source = R"(global int count = 5; global int* global where = &count;
    kernel void bump() { ++*where; }
    kernel void show(global int* out) { *out = count; })";
  const Program first = build(source, "-cl-std=CL3.0");
  const Program second = build(source, "-cl-std=CL3.0");
  const auto out = zeros<int>(1);
  run(kernel(first, "bump"), {{1}});
  run(kernel(first, "show"), {{1}}, out);
  CHECK(read(out) == std::vector{6});
  run(kernel(second, "show"), {{1}}, out);
  CHECK(read(out) == std::vector{5});
}
