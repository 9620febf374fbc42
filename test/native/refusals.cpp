// What a library without its compiler says that it cannot do.

#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>

#include "native/common.hpp"

using namespace test;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr const char* source = "kernel void k(global int* out) { *out = 1; }";

cl_int buildCode(cl_program program) { return clBuildProgram(program, 0, nullptr, "", nullptr, nullptr); }

/// As if a library with other sources had made it.
std::string fromAnotherVersion(std::string binary, const std::string& target) {
  constexpr size_t checksumAt = 24;
  binary.at(binary.rfind(" " + target + " k") - 1) ^= 1;
  uint32_t remainder = UINT32_MAX;
  for (const char byte : binary.substr(checksumAt + 8)) {
    remainder ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit)
      remainder = remainder % 2 != 0 ? remainder / 2 ^ 0xedb88320 : remainder / 2;
  }
  remainder = ~remainder;
  std::memcpy(&binary[checksumAt], &remainder, sizeof remainder);
  return binary;
}

}  // namespace

TEST_CASE_METHOD(Fixture, "the device admits that it has no compiler") {
  CHECK(info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE);
  CHECK(info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_LINKER_AVAILABLE) == CL_FALSE);
  CHECK(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE");
  CHECK(info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_PROFILE) == "EMBEDDED_PROFILE");

  const Program text = program(source);
  CHECK(clCompileProgram(text, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr) ==
        CL_COMPILER_NOT_AVAILABLE);
  CHECK(buildCode(text) == CL_COMPILER_NOT_AVAILABLE);
  CHECK_THAT(buildLog(text), ContainsSubstring("poclstatic-cc"));

  const Program object = fromBinary(compileOffline(source, "-c"));
  CHECK(creationCode(clLinkProgram, context, 0, nullptr, "", 1, object.address(), nullptr, nullptr) ==
        CL_LINKER_NOT_AVAILABLE);
  CHECK(buildCode(object) == CL_INVALID_BINARY);
}

TEST_CASE_METHOD(LevelFixture, "a binary without usable native code says how to make one") {
  const std::string own = levelOptions().front();
  const std::string ownName = own.substr(own.find('=') + 1);
  const std::string foreign = ownName == "aarch64" ? "--target=x86-64" : "--target=aarch64";
  for (const auto& [binary, reason] : std::vector<std::pair<std::string, std::string>>{
           {compileOffline(source, "--target=none"), "no native code"},
           {compileOffline(source, foreign), "no native code"},
           {fromAnotherVersion(compileOffline(source, own), ownName), "another version"}}) {
    const Program loaded = fromBinary(binary);
    CHECK(buildCode(loaded) == CL_INVALID_BINARY);
    CHECK_THAT(buildLog(loaded),
               ContainsSubstring(reason) && ContainsSubstring("poclstatic-cc " + levelOptions().back()));
  }
}

TEST_CASE_METHOD(LevelFixture, "the best level in a binary is the one that runs") {
  std::string options = "-cl-std=CL3.0";
  cl_uint width = 4;
  for (const std::string& level : levelOptions()) {
    options += " " + level;
    const auto out = zeros<cl_uint>(1);
    run(kernel("kernel void k(global uint* out) { *out = get_max_sub_group_size(); }", options), {{1}}, out);
    CHECK(read(out).front() == std::exchange(width, 2 * width));
  }
}
