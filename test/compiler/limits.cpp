#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>

#include "compiler/fixture.hpp"

using namespace test;

namespace {

/// The pattern for each number from 1 up, with that number for # and the one before for @.
std::string series(int count, const std::string& pattern) {
  std::string all;
  for (int number = 1; number <= count; ++number) {
    for (const char c : pattern)
      all += c == '#' || c == '@' ? std::to_string(number - (c == '@')) : std::string(1, c);
  }
  return all;
}

std::string doubling(const std::string& first) {
  std::string macros = "#define M0 " + first + "\n";
  for (int i = 1; i <= 40; ++i)
    macros += "#define M" + std::to_string(i) + repeat(" M" + std::to_string(i - 1), 2) + "\n";
  return macros;
}

std::string withBody(const std::string& body) {
  return "kernel void k(global int* out) { local int s[8]; int a = *out;" + body + " *out = a; }";
}

/// While it lives, the process may use only so much more of something.
class Cap {
 public:
  Cap(decltype(RLIMIT_AS) resource, rlim_t most) : resource_(resource) {
    getrlimit(resource, &usual_);
    const rlimit capped{std::min(most, usual_.rlim_cur), usual_.rlim_max};
    setrlimit(resource, &capped);
  }
  Cap(const Cap&) = delete;
  Cap& operator=(const Cap&) = delete;
  ~Cap() { setrlimit(resource_, &usual_); }

 private:
  decltype(RLIMIT_AS) resource_;
  rlimit usual_{};
};

struct CappedFixture : CompilerFixture {
  static rlim_t addressSpace() { return std::stoul(readFile("/proc/self/statm")) * getpagesize(); }

  Cap memory{RLIMIT_AS, addressSpace() + (rlim_t{1500} << 20)};
  Cap time{RLIMIT_CPU, static_cast<rlim_t>(std::clock() / CLOCKS_PER_SEC + 40)};
};

}  // namespace

TEST_CASE_METHOD(CappedFixture, "source past a limit is refused, and the next build works", "[cpu]") {
  const auto [source, message] = GENERATE(table<std::string, std::string>({
      {std::string(65 << 20, ' '), "larger than"},
      {storing(repeat("*out + ", 100'000) + "1"), "operators"},
      {storing(repeat("*out && ", 10'000) + "1"), "operators"},
      {storing(repeat("!", 40'000) + "1"), "nested too deeply"},
      {storing(repeat("(", 5000) + "1" + repeat(")", 5000)), "nesting level"},
      {"#if " + repeat("(", 100'000) + "\n#endif", "nested too deeply"},
      {doubling("") + "M40", "tokens"},
      {doubling(";") + withBody("M40"), "statements"},
      {"#define P(a) a##a\n#define D(a) P(a)\n" + repeat("D(", 40) + "x" + repeat(")", 40), "longer than"},
      {withBody(repeat("while (a--)", 1000) + ";"), "loops"},
      {"#include \"/dev/zero\"", "not found"},
      {"constant int a" + repeat("[1]", 1000) + ";", "dimensions"},
      {"typedef int S0;" + series(20'000, "typedef struct { S@ a; } S#;"), "levels deep"},
      {"typedef int S0;" + series(40, "typedef struct { S@ a, b; } S#;"), "nested members"},
      {"typedef int V __attribute__((vector_size(65536)));", "elements"},
      {"constant char a[1 << 30] = {0};" + storing("a[*out]"), "larger than"},
      {withBody("char t[1L << 36] = \"text\";"), "larger than"},
      {withBody("char t[][30000] = {[0 ... 29999] = {[0 ... 29999] = 1}};"), "range designators"},
      {withBody("char t[][30000] = {[0 ... 300 * 100 - 1][0 ... (1 << 14)] = 1};"), "range designators"},
      {withBody("char t[][30000] = {[0 ... 29999] = {[29999] = 1}};"), "range designators"},
      {withBody("char t[][30000] = {[0 ... 29999] = {" + repeat("1, ", 30'000) + "}};"), "range designators"},
      {withBody("char t[] = {[1 ... 0x7fffffffL] = 1};"), "range designators"},
      // This one comes through LLVM's hook for fatal errors.
      {withBody("int t[] = {[1000000000] = 1};"), "256 MiB"},
      {"struct S { char c[1 << 21]; }; kernel void k(struct S s) {}", "arguments of 'k'"},
  }));
  CAPTURE(message);
  CHECK(buildError(source).find(message) != std::string::npos);
  CHECK(result("constant char when[] = __TIME__;" + storing("1")) == 1);
}

TEST_CASE_METHOD(CappedFixture, "a header that includes itself is stopped") {
  const auto [guard, message] = GENERATE(
      table<std::string, std::string>({{"1", "nested too deeply"}, {"__INCLUDE_LEVEL__ < 60", "tokens"}}));
  const TemporaryDirectory directory;
  writeFile(directory.path / "self.h", "#if " + guard + repeat("\n#include <self.h>", 2) + "\n#endif");
  CHECK(buildError("#include <self.h>", "-I " + directory.path.string()).find(message) != std::string::npos);
}

TEST_CASE_METHOD(CappedFixture, "a header that is too large is not read") {
  const TemporaryDirectory directory;
  writeFile(directory.path / "large.h", "");
  std::filesystem::resize_file(directory.path / "large.h", uintmax_t{1} << 36);
  CHECK_THAT(buildError("#include <large.h>", "-I " + directory.path.string()),
             ContainsSubstring("too large"));
}

TEST_CASE_METHOD(CompilerFixture, "a log stops listing warnings, and still gives the errors after them") {
  const std::string log = buildError(
      "constant char table[] = {" + repeat("300,\n", 5000) + "}; int unused(void) { int late; return 0; }",
      "-Werror=unused-variable");
  CHECK_THAT(log, ContainsSubstring("error: unused variable 'late'") &&
                      ContainsSubstring("1000 warnings and 1 error generated"));
  CHECK_THAT(buildError(repeat("constant int v = absent;\n", 50)),
             ContainsSubstring("program.cl:20:") && !ContainsSubstring("program.cl:21:"));
}

TEST_CASE_METHOD(CompilerFixture, "range designators within the limit fill their elements") {
  CHECK(
      result("constant int grid[][300] = {[0 ... (1 << 30) / (1 << 22) + 4 * 11 - 1] = {[0 ... 298] = 1, 2}};"
             "constant int steps[] = {" +
             series(500, "[@ * 100 ... # * 100 - 1] = #,") + "};" +
             storing("grid[*out + 299][298] + grid[*out][299] + steps[*out + 49999]")) == 503);
}

TEST_CASE_METHOD(CappedFixture, "a kernel that cannot fit is refused at its launch", "[cpu]") {
  const Kernel huge = kernel(GENERATE(
      withBody("int t[1L << 40]; t[a] = 1; a = t[out[1]];"),
      withBody("local int t[1 << 28]; t[a] = 1; a = t[out[1]];"),
      "void f0(void) { barrier(0); }" + series(40, "void f#(void) { f@(); f@(); }") + withBody("f40();")));
  const auto out = zeros<int>(2);
  setArguments(huge, out);
  CHECK(clEnqueueTask(queue, huge, 0, nullptr, nullptr) == CL_OUT_OF_RESOURCES);
  CHECK(result(storing("1")) == 1);
}

// Work that grew with the square of the size would meet the caps.
TEST_CASE_METHOD(CappedFixture, "kernels of great size build and run", "[cpu]") {
  const auto [source, expected] = GENERATE(table<std::string, int>({
      {withBody(series(5000, "if (a < #) a += out[a >> 30] + 1; else *out = a;")), 5000},
      {withBody(series(1000, "for (int i = 0; i <= *out; ++i) { s[i] = a; barrier(1); a = s[0] + 1; }")),
       1000},
      {withBody(series(1000, "int v# = s[0] = out[a] + #; barrier(1);") + series(1000, "a += v#;")), 500'500},
      {"int f0(int a) { return a; }" + series(10'000, "int f#(int a) { return f@(a) + (a != #); }") +
           withBody("a = f10000(a);"),
       10'000},
  }));
  CHECK(result(source, "-w") == expected);
}

TEST_CASE_METHOD(CompilerFixture, "a long table is no long expression") {
  CHECK(result("constant int table[] = {" + repeat("-1, ", 60'000) + "5};" +
               storing("table[*out + 60000]")) == 5);
}

TEST_CASE_METHOD(CompilerFixture, "a deep expression builds on a thread with a small stack") {
  // The time keeps the build out of the cache.
  const Program deep = program("constant char when[] = __TIME__;" +
                               storing(repeat("(1 + ", 1000) + "*out" + repeat(")", 1000)));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{64} << 10);
  pthread_t thread{};
  const auto body = [](void* program) -> void* {
    clBuildProgram(static_cast<cl_program>(program), 0, nullptr, "", nullptr, nullptr);
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, body, deep.get()) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  CHECK(result(deep) == 1000);
}
