#include <array>

#include "compiler/fixture.hpp"

using namespace test;

TEST_CASE_METHOD(CompilerFixture, "objects and libraries link into one program") {
  const std::string own = "static int own(void) { return OWN; } inline int same(void) { return 100; }";
  const Program counter = compile(own + "int count = 1; int next(void) { return count++ + own() + same(); }",
                                  "-cl-std=CL3.0 -DOWN=10");
  const Program library = link({counter}, "-create-library -enable-link-options");
  const Program user =
      compile(own + "extern int count; int next(void);" + storing("next() + own() + same(); *out += count"),
              "-cl-std=CL3.0 -DOWN=20");
  const Program whole = link({library, user}, "-cl-fast-relaxed-math -cl-std=CL3.0 -cl-kernel-arg-info");
  const auto type = [&](cl_program program) {
    return info<cl_program_binary_type>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BINARY_TYPE);
  };
  CHECK(type(counter) == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  CHECK(type(library) == CL_PROGRAM_BINARY_TYPE_LIBRARY);
  CHECK(type(whole) == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  CHECK(result(whole) == 233);
}

TEST_CASE_METHOD(CompilerFixture, "a kernel calls one of another object") {
  const std::string declaration = GENERATE("kernel void inner(global int*);", "void inner(global int*);");
  CHECK(result(link({compile(declaration + "kernel void k(global int* o) { inner(o); }"),
                     compile("kernel void inner(global int* o) { *o = 6; }")})) == 6);
}

TEST_CASE_METHOD(CompilerFixture, "a failed link says why") {
  const auto [other, message] = GENERATE(table<std::string, std::string>({
      {"", "program.cl:2:41: error: undefined function 'f'"},
      {"int f(int x) { return x; }\nkernel void k(global int* o) {}",
       "program.cl:2:13: error: 'k' is defined more than once"},
      {"float f(float x) { return x; }", "'f' has another type"},
      {"constant int f = 1;", "'f' is declared differently"},
      {"kernel void k(global int*); int f(int x) { k(0); return x; }", "recursion"},
  }));
  cl_int code = CL_SUCCESS;
  const Program linked = link({compile("int f(int);" + storing("f(1)")), compile(other + "\n")}, "", &code);
  CHECK(code == CL_LINK_PROGRAM_FAILURE);
  CHECK_THAT(buildLog(linked), ContainsSubstring(message));
}

TEST_CASE_METHOD(CompilerFixture, "embedded headers come before the disk, and the first of a name counts") {
  const TemporaryDirectory disk;
  writeFile(disk.path / "a.h", "#define A 1000");
  writeFile(disk.path / "c.h", "#define C 100");
  const std::array texts = {program("#pragma once\nconstant int A = 1;"), program("#define A 2000"),
                            program("#include \"../a.h\"\n#include \"c.h\"\n#define B 10")};
  const std::array<cl_program, 3> headers = {texts[0], texts[1], texts[2]};
  std::array names = {"a.h", "a.h", "sub/b.h"};
  const Program object = program("#include <a.h>\n#include \"sub/b.h\"" + storing("A + B + C"));
  const std::string options = "-I " + disk.path.string();
  check(clCompileProgram(object, 0, nullptr, options.c_str(), 3, headers.data(), names.data(), nullptr,
                         nullptr));
  CHECK(result(link({object})) == 111);
}
