#include "compiler/fixture.hpp"

using namespace test;

namespace {

struct BinaryFixture : CompilerFixture {
  const std::string source = readFile(SAMPLES "/lasting.cl");
  static constexpr int expected = 1234;
};

}  // namespace

TEST_CASE_METHOD(BinaryFixture, "a binary runs, and is saved again unchanged") {
  const std::string bytes = binaryOf(build(source, "-cl-std=CL3.0"));
  const Program loaded = rebuild(bytes);
  CHECK(result(loaded) == expected);
  CHECK((binaryOf(loaded) == bytes));
}

TEST_CASE_METHOD(BinaryFixture, "a kernel from a binary keeps its required size, but shows no attributes") {
  const Kernel loaded = kernel(
      rebuild(binaryOf(build("kernel __attribute__((reqd_work_group_size(2, 3, 4))) void k() {}"))), "k");
  CHECK(infoList<size_t>(clGetKernelWorkGroupInfo, loaded, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE) ==
        std::vector<size_t>{2, 3, 4});
  CHECK(info<std::string>(clGetKernelInfo, loaded, CL_KERNEL_ATTRIBUTES).empty());
}

TEST_CASE_METHOD(BinaryFixture, "the binary of an object can be linked") {
  CHECK(result(link({load(binaryOf(compile(source, "-cl-std=CL3.0")))})) == expected);
}

TEST_CASE_METHOD(BinaryFixture, "the binaries of every released format run") {
  CHECK(result(rebuild(readFile(SAMPLES "/lasting-1.bin"))) == expected);
}

TEST_CASE_METHOD(BinaryFixture, "no truncated, extended or altered binary loads") {
  const std::string bytes = binaryOf(build(storing("1")));
  const auto isRefused = [&](const std::string& damaged) {
    cl_int code = CL_SUCCESS;
    load(damaged, code);
    return code == CL_INVALID_BINARY;
  };
  CHECK(isRefused(bytes + '\0'));
  for (size_t at = 0; at < bytes.size(); ++at) {
    CAPTURE(at);
    std::string altered = bytes;
    altered[at] = static_cast<char>(altered[at] ^ (1 << at % 8));
    REQUIRE(isRefused(altered));
    if (at > 0) REQUIRE(isRefused(bytes.substr(0, at)));
  }
}
