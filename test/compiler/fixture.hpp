#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>

#include "support/opencl.hpp"

namespace test {

using Catch::Matchers::ContainsSubstring;

inline constexpr std::array<cl_queue_properties, 3> defaultDeviceQueue = {
    CL_QUEUE_PROPERTIES,
    CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};

struct CompilerFixture : Fixture {
  /// What one work-item of `kernel void k(global int* out)` leaves in out[0], which starts at zero.
  int result(cl_program program) const {
    const auto out = zeros<int>(1);
    run(kernel(program, "k"), {{1}}, out);
    return read(out)[0];
  }

  int result(const std::string& source, const std::string& options = "") const {
    return result(build(source, options));
  }

  static std::string storing(const std::string& expression) {
    return "\nkernel void k(global int* out) { *out = " + expression + "; }\n";
  }

  Program load(const std::string& bytes, cl_int& code) const {
    const size_t size = bytes.size();
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    return Program(clCreateProgramWithBinary(context, 1, &device, &size, &data, nullptr, &code));
  }

  Program load(const std::string& bytes) const {
    cl_int code = CL_SUCCESS;
    Program loaded = load(bytes, code);
    check(code);
    return loaded;
  }

  Program rebuild(const std::string& bytes) const {
    Program loaded = load(bytes);
    check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
    return loaded;
  }

  Program compile(const std::string& source, const std::string& options = "") const {
    Program object = program(source);
    check(clCompileProgram(object, 0, nullptr, options.c_str(), 0, nullptr, nullptr, nullptr, nullptr));
    return object;
  }

  Program link(const std::vector<cl_program>& parts, const std::string& options = "",
               cl_int* code = nullptr) const {
    cl_int own = CL_SUCCESS;
    Program linked(clLinkProgram(context, 0, nullptr, options.c_str(), parts.size(), parts.data(), nullptr,
                                 nullptr, code != nullptr ? code : &own));
    check(own, "clLinkProgram");
    return linked;
  }
};

inline std::string readFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void writeFile(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string repeat(const std::string& text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = std::filesystem::temp_directory_path() / "poclstatic-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

/// What the action writes to a standard stream.
inline std::string captured(std::FILE* stream, const std::function<void()>& action) {
  const TemporaryDirectory directory;
  const auto path = directory.path / "output";
  std::fflush(stream);
  const int saved = dup(fileno(stream));
  const int file = creat(path.c_str(), 0600);
  dup2(file, fileno(stream));
  close(file);
  CHECK_NOTHROW(action());
  dup2(saved, fileno(stream));
  close(saved);
  return readFile(path);
}

}  // namespace test
