#include "debugging/fixture.hpp"

using namespace test;

namespace {

std::string around(const std::string& body) {
  return "__attribute__((noinline)) int helper(int x) { return x * x; }"
         "kernel void k(global int* in, global int* out, int n) { int i = get_global_id(0);\n" +
         body + "\n}";
}

}  // namespace

TEST_CASE_METHOD(ListeningFixture, "the report gives the line and the cause of what is slow", "[cpu]") {
  const auto [body, remark] = GENERATE(table<std::string, std::string>({
      {"int j = in[i];\nout[i] = in[j];",
       "program.cl:3: gather: the address depends on the value loaded at program.cl:2"},
      {"out[i * 100] = in[i];", "program.cl:2: scatter: neighbours along x are 400 bytes apart"},
      {"out[i] = in[i * n];", "program.cl:2: gather: the address has a stride that is not known"},
      {"out[i] = in[i / 3];", "gather: the address comes from the division at program.cl:2"},
      {"out[i] = in[(int)(i * 0.3f)];", "gather: the address is computed in floating point"},
      {"int a[99];\nfor (int j = 0; j < n; ++j) a[j] = in[j];\nout[i] = a[in[i]];",
       "program.cl:4: gather: the work-items have different indices into a private array"},
      {"out[i] = helper(i);", "program.cl:2: scalarised call of 'helper': it is marked noinline"},
      {"atomic_inc(out + in[i]);", "program.cl:2: scalarised atomic"},
      {"out[i] = 1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nin[i] = out[i + 1];",
       "after the barrier at program.cl:3: width 4 along x"},
  }));
  CAPTURE(body);
  CHECK_THAT(
      buildLog(build(around(body),
                     "-poclstatic-report -poclstatic-width=4 -poclstatic-noinline -poclstatic-verify")),
      ContainsSubstring(remark));
}

TEST_CASE_METHOD(ListeningFixture, "the report says why a region has width 1", "[cpu]") {
  const auto [body, remark] = GENERATE(table<std::string, std::string>({
      {"\nwhile (atomic_xchg(in, 1)) {}\n++*out; atomic_xchg(in, 0);",
       "from the start: width 1, because a loop ends on the atomic or volatile access at program.cl:3"},
      {"out[in[in[i * 99]]] = in[i * 77];",
       "because vectors are estimated to be slower\n    program.cl:2: vectors would need a gather"},
      {"((global int16*)out)[i] = ((global int16*)in)[i];", "because the kernel's own vector types"},
  }));
  CHECK_THAT(buildLog(build(around(body), "-poclstatic-report")), ContainsSubstring(remark));
}

TEST_CASE_METHOD(ListeningFixture, "the report is made on request, and follows the launches", "[cpu]") {
  const std::string source = around("out[i] = in[i * n];");
  CHECK(buildLog(build(source)).empty());
  // The second time, all of it comes from the cache.
  for (int time = 0; time < 2; ++time) {
    const Program built = build(source, "-poclstatic-report -poclstatic-tier=tuned -poclstatic-width=4");
    const std::string before = buildLog(built);
    run(kernel(built, "k"), {{256}}, zeros<int>(256), zeros<int>(256), 1);
    const std::string added = buildLog(built).substr(before.size());
    CHECK_THAT(before, ContainsSubstring("gather"));
    CHECK_THAT(added, ContainsSubstring("As launched:\nkernel 'k', tuned") && !ContainsSubstring("gather"));
  }
}

TEST_CASE_METHOD(ShellFixture, "poclstatic-cc prints the report", "[cpu]") {
  CHECK_THAT(output("'" OFFLINE_COMPILER "' -poclstatic-report '" SOURCES "/fade.cl' -o fade.bin"),
             ContainsSubstring("kernel 'fade'") && ContainsSubstring("fade.cl:5: gather"));
}
