#include "compiler/fixture.hpp"

using namespace test;

TEST_CASE_METHOD(CompilerFixture, "macros reach the preprocessor untouched") {
  const auto [options, expected] = GENERATE(table<std::string, int>({
      {"-D VALUE", 1},
      {"-DVALUE=7", 7},
      {"  -D\tVALUE=7\n", 7},
      {"-D VALUE=\"6 * 7\"", 42},
      {"\"-DVALUE=1 + 2\"", 3},
      {"-DVALUE='a'", 'a'},
      {R"(-DVALUE=sizeof(\"a\n\"))", 3},
      {"-D VALUE=1 -D VALUE=2 -Werror", 2},
      {"-D OTHER -U OTHER -D VALUE=sizeof(OTHER) -DOTHER=short", 2},
      {"-D SUM(a,b)=a+b -D VALUE=SUM(3,4)", 7},
      {"-D VALUE=2==2", 1},
      {"-D VALUE=\"5\n+1\"", 5},
      {"-D M_PI=3 -D st=4 -D VALUE=M_PI*st -Werror", 12},
  }));
  CAPTURE(options);
  CHECK(result(storing("VALUE"), options) == expected);
}

TEST_CASE_METHOD(CompilerFixture, "options set the specified macros") {
  const auto [options, expression, expected] = GENERATE(table<std::string, std::string, int>({
      {"", "__OPENCL_C_VERSION__", 120},
      {"-cl-std=CL1.0", "__OPENCL_C_VERSION__", 100},
      {"-cl-std=CL1.1", "__OPENCL_C_VERSION__", 110},
      {"-cl-std=CL2.0", "__OPENCL_C_VERSION__", 200},
      {"-cl-std=CL3.0", "__OPENCL_C_VERSION__", 300},
      {"-cl-std=CL3.1", "__OPENCL_C_VERSION__", 310},
      {"-cl-std=CLC++", "__OPENCL_CPP_VERSION__", 100},
      {"-cl-std=CLC++2021", "__OPENCL_CPP_VERSION__", 202100},
      {"", "__OPENCL_VERSION__ + CL_VERSION_3_1", 620},
      {"", "__IMAGE_SUPPORT__ + __ENDIAN_LITTLE__ + cl_khr_fp64", 3},
      {"-cl-std=CL3.0", "__opencl_c_images + __opencl_c_subgroups", 2},
      {"-cl-fast-relaxed-math", "__FAST_RELAXED_MATH__", 1},
      {"", "sizeof(1.0)", 8},
      {"-cl-single-precision-constant", "sizeof(1.0)", 4},
  }));
  CAPTURE(options, expression);
  CHECK(result(storing(expression), options) == expected);
}

TEST_CASE_METHOD(CompilerFixture, "every standard option is accepted") {
  CHECK(
      result(
          storing("3"),
          "-cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable -cl-strict-aliasing "
          "-cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-mad-enable -cl-no-signed-zeros -w -Werror -g "
          "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-kernel-arg-info "
          "-poclstatic-unheard-of=1") == 3);
}

TEST_CASE_METHOD(CompilerFixture, "a bad option gets the code of its call") {
  const std::string option = GENERATE("-nonsense", "stray", "-cl-std=CL9.9", "-cl-std=", "-D", "-I",
                                      "-create-library", "-load", "-Wl,x", "-poclstatic-");
  CAPTURE(option);
  const Program source = program(storing("1"));
  CHECK(clBuildProgram(source, 0, nullptr, option.c_str(), nullptr, nullptr) == CL_INVALID_BUILD_OPTIONS);
  CHECK_THAT(buildLog(source), ContainsSubstring(option));
  CHECK(clCompileProgram(source, 0, nullptr, option.c_str(), 0, nullptr, nullptr, nullptr, nullptr) ==
        CL_INVALID_COMPILER_OPTIONS);
}

TEST_CASE_METHOD(CompilerFixture, "a link takes the options of every version of the specification") {
  CHECK(result(link({compile(storing("3"))},
                    "-cl-denorms-are-zero -cl-no-signed-zeros -cl-no-signed-zeroes -cl-finite-math-only "
                    "-cl-unsafe-math-optimizations -cl-fast-relaxed-math -cl-no-subgroup-ifp")) == 3);
}

TEST_CASE_METHOD(CompilerFixture, "a link refuses options that it cannot follow") {
  const std::string option = GENERATE("-DX", "-nonsense", "-enable-link-options");
  cl_int code = CL_SUCCESS;
  link({compile(storing("1"))}, option, &code);
  CHECK(code == CL_INVALID_LINKER_OPTIONS);
}

TEST_CASE_METHOD(CompilerFixture, "warnings can be silenced or made errors") {
  const std::string source = "#warning careful" + storing("1");
  CHECK_THAT(buildLog(build(source)), ContainsSubstring("careful"));
  CHECK(buildLog(build(source, "-w")).empty());
  CHECK_THAT(buildError(source, "-Werror"), ContainsSubstring("careful"));
}

TEST_CASE_METHOD(CompilerFixture, "what older compilers let pass is only a warning") {
  const std::string source =
      "static twice(global float* p) { long address = p; return 2 * (address != 0); }" +
      storing("twice(out)");
  CHECK(result(source) == 2);
  CHECK_THAT(buildError(source, "-Werror"), ContainsSubstring("incompatible pointer"));
}

TEST_CASE_METHOD(CompilerFixture, "include directories may have any name") {
  const auto [name, spelling] = GENERATE(table<std::string, std::string>({
      {"two words", "\"two words\""},
      {"it's", "it's"},
      {"a \"quote\"", R"("a \"quote\"")"},
      {"-w", "-w"},
      {"=root", "=root"},
      {"größe", "größe"},
  }));
  const TemporaryDirectory root;
  writeFile(root.path / name / "value.h", "#define VALUE 9");
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(root.path);
  CHECK(result("#include <value.h>" + storing("VALUE"), "-I " + spelling) == 9);
  std::filesystem::current_path(before);
}
