#include <cfenv>
#include <set>
#include <sstream>

#include "compiler/fixture.hpp"

using namespace test;

namespace {

struct PrintfFixture : CompilerFixture {
  std::string output(const std::string& body, size_t workItems = 1) const {
    const Kernel printer = kernel(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global int* out) {" + body + ";}",
        "-cl-std=CL3.1");
    return captured(stdout, [&] { run(printer, {{workItems}}, out); });
  }

  Buffer<int> out = zeros<int>(1);
};

}  // namespace

TEST_CASE_METHOD(PrintfFixture, "printf formats as specified") {
  const auto [arguments, expected] = GENERATE(table<std::string, std::string>({
      {R"("plain 100%%")", "plain 100%"},
      {R"("%d %+i %05d %-4d| %.3d", -1, 2, -3, 4, 5)", "-1 +2 -0003 4   | 005"},
      {R"("%u %#o %#x %X", -1, 8, 255, 255)", "4294967295 010 0xff FF"},
      {R"("%hhd %hu %ld %lx %zu %td", 255, 65537, LONG_MIN, -1L, sizeof(int4), -2L)",
       "-1 1 -9223372036854775808 ffffffffffffffff 16 -2"},
      {R"("%f %.2e %G %a %8.3f", 1.5f, 12345.0, 1e-10, 1.0, (half)0.25f)",
       "1.500000 1.23e+04 1E-10 0x1p+0    0.250"},
      {R"("%lld %llx %d", -5LL, 1ULL << 40, 3)", "-5 10000000000 3"},
      {R"("%f %F", INFINITY, -INFINITY)", "inf -INF"},
      {R"("%c%3c %s %.2s %-4s|%4s", 'a', 'b', "text", "cut", "l", "r")", "a  b text cu l   |   r"},
      {R"("%s %s", *out ? "yes" : "no", (char[]){'o', 'w', 'n', 0})", "no own"},
      {R"(*out ? "%d" : "%s=%d", "chosen", 3)", "chosen=3"},
      {R"("%p", (global void*)0x1234)", "0x1234"},
      {R"("%2.2v4hlf", (float4)(1, 2, 3, 4))", "1.00,2.00,3.00,4.00"},
      {R"("%#v2hhx %v3hd %d", (uchar2)(0xfa, 0xfb), (short3)(-1, 2, -3), 9)", "0xfa,0xfb -1,2,-3 9"},
      {R"("%v2ld %v2lg %v2hg", (long2)(1L << 40, -1), (double2)(0.5, 1e300), (half2)((half)1.5f, (half)-2.0f))",
       "1099511627776,-1 0.5,1e+300 1.5,-2"},
      {R"("%v16hhu", (uchar16)(7))", "7,7,7,7,7,7,7,7,7,7,7,7,7,7,7,7"},
      {R"("%d %d %n %", 1)", "1  %n %"},
      {R"("%s|%v4hld|%d", 1, 2, "text" == 0)", "|2|0"},
  }));
  CAPTURE(arguments);
  CHECK(output("printf(" + arguments + ")") == expected);
}

TEST_CASE_METHOD(PrintfFixture, "each call's output stays whole") {
  constexpr size_t count = 5000;
  std::istringstream text(
      output(R"(int id = get_global_id(0); if (id % 2) printf("%d is %s %d\n", id, "odd", id))", count));
  std::multiset<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.insert(line);
  std::multiset<std::string> expected;
  for (size_t id = 1; id < count; id += 2)
    expected.insert(std::to_string(id) + " is odd " + std::to_string(id));
  CHECK((lines == expected));
}

TEST_CASE_METHOD(PrintfFixture, "a call that finds the buffer full says so and prints nothing") {
  const size_t calls =
      info<size_t>(clGetDeviceInfo, device, CL_DEVICE_PRINTF_BUFFER_SIZE) / sizeof(cl_long16);
  const std::string text = output(R"(if (printf("x", (long16)(1)) == -1) atomic_inc(out))", calls);
  const size_t refused = read(out)[0];
  CHECK(refused > 0);
  CHECK(text.size() == calls - refused);
}

TEST_CASE_METHOD(PrintfFixture, "the host's rounding mode does not reach the text") {
  std::fesetround(FE_UPWARD);
  const std::string text = output(R"(printf("%.1f", 0.125))");
  std::fesetround(FE_TONEAREST);
  CHECK(text == "0.1");
}

TEST_CASE_METHOD(PrintfFixture, "an enqueued block prints", "[cpu]") {
  const Queue deviceQueue =
      create(clCreateCommandQueueWithProperties, context, device, defaultDeviceQueue.data());
  CHECK(output(R"(enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ printf("child"); }))") == "child");
}
