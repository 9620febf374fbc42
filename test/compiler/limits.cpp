#include <pthread.h>

#include "compiler/fixture.hpp"

using namespace test;

TEST_CASE_METHOD(CompilerFixture, "source past a limit is refused, and the next build works") {
  const auto [source, message] = GENERATE(table<std::string, std::string>({
      {storing(repeat("*out + ", 100'000) + "1"), "operators"},
      {storing(repeat("*out && ", 10'000) + "1"), "operators"},
      {storing(repeat("!", 40'000) + "1"), "nested too deeply"},
      {storing(repeat("(", 5000) + "1" + repeat(")", 5000)), "nesting level"},
      {"#if " + repeat("(", 100'000) + "\n#endif", "nested too deeply"},
      {"constant int a" + repeat("[1]", 1000) + ";", "dimensions"},
      {"constant char a[1 << 30] = {0};" + storing("a[*out]"), "larger than"},
      {"struct S { char c[1 << 21]; }; kernel void k(struct S s) {}", "arguments of 'k'"},
      {"#include \"/dev/zero\"", "not found"},
  }));
  CAPTURE(message);
  CHECK(buildError(source).find(message) != std::string::npos);
  CHECK(result(storing("1")) == 1);
}

TEST_CASE_METHOD(CompilerFixture, "a macro that doubles without end is stopped") {
  std::string source = "#define M0\n";
  for (int i = 1; i <= 40; ++i)
    source += "#define M" + std::to_string(i) + repeat(" M" + std::to_string(i - 1), 2) + "\n";
  CHECK_THAT(buildError(source + "M40"), ContainsSubstring("tokens"));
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
