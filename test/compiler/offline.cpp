#include <poclstatic.h>
#include <sys/wait.h>

#include <regex>
#include <sstream>

#include "compiler/fixture.hpp"

using namespace test;
namespace fs = std::filesystem;

namespace {

struct OfflineFixture : CompilerFixture {
  /// The exit status of poclstatic-cc, run in the directory with these arguments of a shell's.
  int cc(const std::string& arguments) const {
    const std::string command =
        "cd '" + root.path.string() + "' && '" OFFLINE_COMPILER "' " + arguments + " 2>errors";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    REQUIRE(WIFEXITED(status));
    return WEXITSTATUS(status);
  }

  void put(const std::string& name, const std::string& text) const { writeFile(root.path / name, text); }
  std::string get(const std::string& name) const { return readFile(root.path / name); }

  TemporaryDirectory root;
};

}  // namespace

TEST_CASE_METHOD(OfflineFixture, "poclstatic-cc builds a binary from sources and objects") {
  put("my kernels/k.cl", "#include \"beside.h\"" + storing("f() + sizeof(TEXT)"));
  put("my kernels/beside.h", "int f(void);");
  put("f.cl", "int f(void) { return 10; }");
  REQUIRE(cc("-c f.cl -o f.bin") == 0);
  REQUIRE(cc(R"('my kernels/k.cl' f.bin -D 'TEXT="a \"b\\"' -o k.bin -MF k.d)") == 0);
  CHECK(result(rebuild(get("k.bin"))) == 16);
  CHECK_THAT(get("k.d"), ContainsSubstring("k.bin:") && ContainsSubstring("my\\ kernels/beside.h") &&
                             ContainsSubstring("f.bin"));
}

TEST_CASE_METHOD(OfflineFixture, "poclstatic-cc looks beside a source only for headers in quotes") {
  put("kernels/k.cl", "#include <one.h>\n#include \"two.h\"" + storing("ONE + TWO"));
  put("kernels/one.h", "#define ONE 100");
  put("kernels/two.h", "#define TWO 2");
  put("include/one.h", "#define ONE 1");
  put("include/two.h", "#define TWO 200");
  REQUIRE(cc("kernels/k.cl -I include --target=none -o k.bin") == 0);
  CHECK(result(rebuild(get("k.bin"))) == 3);
}

TEST_CASE_METHOD(OfflineFixture, "poclstatic-cc writes C and IR") {
  put("k.cl", storing("1234"));
  REQUIRE(cc("k.cl -o k.bin") == 0);
  REQUIRE(cc("k.bin --emit=ir -o - >k.ll") == 0);
  CHECK_THAT(get("k.ll"), ContainsSubstring("spir_kernel void @k(") && ContainsSubstring("1234"));

  REQUIRE(cc("k.cl --emit=c --name=blob -o k.c") == 0);
  const std::string text = get("k.c");
  std::istringstream numbers(text.substr(text.find("blob[] = {") + 10));
  std::string bytes;
  char comma = 0;
  for (int number = 0; numbers >> number >> comma;) bytes += static_cast<char>(number);
  CHECK((bytes == get("k.bin")));
}

TEST_CASE_METHOD(OfflineFixture, "poclstatic-cc writes vector code for each target") {
  const auto [target, instruction] = GENERATE(table<std::string, std::string>({
      {"x86-64", "\\smulps.*xmm"},
      {"x86-64-v3", "vmulps.*ymm"},
      {"x86-64-v4", "vmulps.*zmm"},
      {"aarch64", "fmul\\s+v\\d+\\.4s"},
  }));
  put("k.cl", "kernel void k(global float* v) { v[get_global_id(0)] *= 3; }");
  REQUIRE(cc("k.cl --emit=assembly --target=" + target + " -o k.s") == 0);
  CHECK(std::regex_search(get("k.s"), std::regex(instruction)));
}

TEST_CASE_METHOD(OfflineFixture, "a kernel is compiled only if its binary has no code for this processor",
                 "[cpu]") {
  const bool isNative = GENERATE(false, true);
  put("k.cl", storing("77"));
  REQUIRE(cc(isNative ? "k.cl -o k.bin" : "k.cl --target=aarch64 -o k.bin") == 0);
  const fs::path cache = root.path / "cache";
  check(poclstatic_set("POCLSTATIC_CACHE_DIR", cache.c_str()));
  CHECK(result(rebuild(get("k.bin"))) == 77);
  check(poclstatic_set("POCLSTATIC_CACHE_DIR", nullptr));
  CHECK(fs::exists(cache) != isNative);
}

TEST_CASE_METHOD(OfflineFixture, "poclstatic-cc keeps odd names from acting as more than text") {
  put("a\n\x1b.cl", "#include \"b\x1b.h\"\n" + storing("?"));
  put("b\x1b.h", "#warning here");
  CHECK(cc("a*.cl -o out") == 1);
  CHECK_THAT(get("errors"), ContainsSubstring("a\\u000a\\u001b.cl:") && ContainsSubstring("b\\u001b.h:") &&
                                !ContainsSubstring("\x1b"));
}

TEST_CASE_METHOD(OfflineFixture, "poclstatic-cc fails with a message and no output") {
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"bad.cl -o out", "bad.cl:2:"},
      {"undefined.cl -o out", "undefined.cl:2:41: error: undefined function 'f'"},
      {"bad.cl -s named.cl -o out", "named.cl:2:"},
      {"absent.cl -o out", "absent.cl"},
      {"good.cl -o ./good.cl", "replace its source"},
      {"good.cl", "-o"},
      {"good.cl -nonsense -o out", "-nonsense"},
      {"good.cl --emit=c --name='a;b' -o out", "a;b"},
      {"good.cl --target=vax -o out", "x86-64-v3"},
      {"good.cl -c --target=aarch64 -o out", "whole program"},
      {"good.cl -o out/deeper -MF out.d", "out/deeper"},
      {"good.cl -o out -MF absent/out.d", "absent/out.d"},
      {"good.cl -o /dev/full", "No space"},
  }));
  put("good.cl", storing("1"));
  put("bad.cl", storing("?"));
  put("undefined.cl", "int f(void);" + storing("f()"));
  CHECK(cc(arguments) == 1);
  CHECK_THAT(get("errors"), ContainsSubstring(message));
  CHECK(std::distance(fs::directory_iterator(root.path), {}) == 4);
}
