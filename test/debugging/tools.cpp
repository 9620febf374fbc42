// What other programs see: gdb, perf, a reader of the trace, and standard error.

#include "debugging/fixture.hpp"

using namespace test;

namespace {

constexpr auto stepped = R"(float scale(float x, int by) {
  float scaled = x * by;
  return scaled;
}
constant int factors[2] = {3, 5};
kernel void k(global const float* in, global float* out, int n) {
  local float tile[16];
  int l = get_local_id(0);
  float2 pair = (float2)(in[get_global_id(0)], n);
  for (int round = 0; round < 2; ++round) {
    tile[l] = pair.x;
    barrier(CLK_LOCAL_MEM_FENCE);
    pair.x = scale(tile[15 - l], factors[round]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = pair.x;
})";

struct ToolFixture : ShellFixture {
  ToolFixture() { writeFile(path / "k.cl", stepped); }

  std::string debugged(const std::string& environment, const std::string& arguments) const {
    return output("POCLSTATIC_CACHE_DIR=cache " + environment + " '" DEBUGGED "' " + arguments);
  }

  std::string trace(const std::string& name) const {
    return output("python3 '" SOURCES "/read_trace.py' " + name);
  }
};

}  // namespace

TEST_CASE_METHOD(ToolFixture, "gdb stops at a line, and reads and writes variables", "[cpu]") {
  writeFile(path / "script", R"(set breakpoint pending on
break k.cl:11 if work_item.global_id[0] == 21
run
printf "first: %d %d %g %g %g %d %d\n", l, round, pair.x, pair.y, in[3], work_item.local_id[0], work_item.group_id[0]
continue
printf "second: %d %g %d\n", round, pair.x, factors[1]
delete
break k.cl:3 if work_item.global_id[0] == 22
continue
printf "inside: %g %d %g\n", x, by, scaled
set var scaled = scaled + 1000
backtrace 2
up
printf "outside: %d %g\n", l, tile[9]
delete
continue
)");
  const std::string checks = GENERATE("", "POCLSTATIC_CHECK=all ");
  const std::string text =
      debugged(checks + "POCLSTATIC_THREADS=1 gdb -nx -batch -x script --args", "k.cl '-g -s k.cl'");
  CHECK_THAT(text, ContainsSubstring("11\t    tile[l] = pair.x;"));
  CHECK_THAT(text, ContainsSubstring("first: 5 0 21 64 3 5 1"));
  CHECK_THAT(text, ContainsSubstring("second: 1 78 5"));
  CHECK_THAT(text, ContainsSubstring("inside: 66 5 330"));
  CHECK_THAT(text, ContainsSubstring("n=64) at k.cl:13"));
  CHECK_THAT(text, ContainsSubstring("outside: 6 66"));
  CHECK_THAT(text, ContainsSubstring("sum: 31240"));
}

TEST_CASE_METHOD(ToolFixture, "perf's map names the kernel's code, if it is asked for", "[cpu]") {
  const auto map = [&](const std::string& environment) {
    return output(environment +
                  " '" DEBUGGED "' '" SOURCES
                  "/fade.cl' '' >/dev/null & wait $! &&"
                  " { ! test -e /tmp/perf-$!.map || { cat /tmp/perf-$!.map && rm /tmp/perf-$!.map; }; }");
  };
  CHECK(map("").empty());
  CHECK_THAT(map("POCLSTATIC_PERF_MAP=1"), Catch::Matchers::Matches("[0-9a-f]{8,} [0-9a-f]+ fade\n"));
}

TEST_CASE_METHOD(ToolFixture, "the trace holds builds, cache hits, and each queue's commands", "[cpu]") {
  const std::string arguments = "k.cl '-DA=\\\"\\\\\xff\xc3\xa9\\\"\t' 64 3";
  const std::string device =
      info<std::string>(clGetDeviceInfo, Fixture(CL_DEVICE_TYPE_CPU).device, CL_DEVICE_NAME);
  debugged("POCLSTATIC_TRACE=trace.json", arguments);
  const std::string cold = trace("trace.json");
  CHECK_THAT(cold, ContainsSubstring("Builds||X|build|device='" + device +
                                     R"(',options='-DA=\\"\\\\\ufffd\xe9\\"\t')"));
  CHECK_THAT(cold, ContainsSubstring("Builds||X|compile k|") && !ContainsSubstring("cache hit"));
  CHECK_THAT(cold, ContainsSubstring(
                       device +
                       "|Queue 1|X|k|command='CL_COMMAND_NDRANGE_KERNEL',global size='64',local size='16'"));
  CHECK_THAT(cold, ContainsSubstring("|Queue 1|X|CL_COMMAND_READ_BUFFER|") && ContainsSubstring("bytes=256"));
  CHECK_THAT(cold,
             ContainsSubstring("|Queue 2|b|CL_COMMAND_FILL_BUFFER|") && ContainsSubstring("|Queue 2|e|"));
  CHECK(output("grep -c NDRANGE trace.json") == "3\n");

  debugged("POCLSTATIC_TRACE=trace.json", arguments);
  CHECK_THAT(trace("trace.json"), ContainsSubstring("cache hit|of='the program'") &&
                                      ContainsSubstring("cache hit|of='k'") &&
                                      !ContainsSubstring("compile k"));
}

TEST_CASE_METHOD(ToolFixture, "a trace that is in use or cannot be written is left alone", "[cpu]") {
  writeFile(path / "trace.json", "in use");
  debugged("POCLSTATIC_TRACE=trace.json flock trace.json", "k.cl ''");
  CHECK(readFile(path / "trace.json") == "in use");
  CHECK_THAT(trace("trace.json.*"), ContainsSubstring("|X|k|"));
  CHECK(debugged("POCLSTATIC_TRACE=absent/trace.json", "k.cl ''") == "sum: 30240\n");
}

TEST_CASE_METHOD(ToolFixture, "faults and failing calls take one line each on standard error", "[cpu]") {
  writeFile(
      path / "wrong.cl",
      "#line 7 \"a\\033\\nb.cl\"\nkernel void k(global float* in, global float* out, int n) { out[n] = 1; }");
  CHECK(debugged("POCLSTATIC_CHECK=bounds POCLSTATIC_THREADS=1", "wrong.cl ''") ==
        "poclstatic: a\\u001b\\u000ab.cl:7: kernel 'k', work-item (0, 0, 0): write of 4 bytes at offset 256 "
        "is outside "
        "argument 'out' (256 bytes)\nsum: 0\n");
  CHECK_THAT(debugged("POCLSTATIC_CHECK=bonds", "k.cl ''"), ContainsSubstring("POCLSTATIC_CHECK is ignored"));
  CHECK_THAT(
      debugged("POCLSTATIC_LOG=1", "k.cl '' 17 2>&1 >/dev/null || true"),
      Catch::Matchers::Matches("poclstatic: clEnqueueNDRangeKernel: global_work_size is not a multiple .*"
                               "\\(CL_INVALID_WORK_GROUP_SIZE\\)\n"));
  CHECK(debugged("", "k.cl '' 17 2>&1 >/dev/null || true").empty());
}
