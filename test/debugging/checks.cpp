// What surrounds a report: events, callbacks, the cache, and the language's other kinds of memory.

#include "debugging/fixture.hpp"

using namespace test;

namespace {

constexpr auto overrun = "kernel void k(global int* out, int n) { out[get_global_id(0) + n] = 1; }";

struct CheckFixture : ListeningFixture {
  /// The one message that there must be.
  std::string message() {
    const std::vector<std::string> messages = takeMessages();
    CAPTURE(messages);
    REQUIRE(messages.size() == 1);
    return messages.front();
  }

  /// That of 32 work-items in one group, given a buffer of as many, or nothing if all is well.
  std::string complaint(const std::string& source) {
    const Kernel built = kernel(build(source, "-cl-std=CL3.0 -poclstatic-check=all -poclstatic-verify"), "k");
    return outcome(built, {{32}, {32}}, zeros<int>(32)) == CL_COMPLETE ? "" : message();
  }
};

}  // namespace

TEST_CASE_METHOD(CheckFixture, "every faulty launch fails, but a line is reported once", "[cpu]") {
  const Kernel built = kernel(overrun, "-poclstatic-check=bounds");
  const auto out = zeros<int>(4);
  CHECK(outcome(built, {{4}}, out, 1) == CL_OUT_OF_RESOURCES);
  CHECK(outcome(built, {{4}}, out, 9) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(message(), ContainsSubstring("offset 16"));
  CHECK(read(out) == std::vector{0, 1, 1, 1});
  CHECK(outcome(built, {{4}}, out, 0) == CL_COMPLETE);
}

TEST_CASE_METHOD(CheckFixture, "a fault fails what waits for its event, and not the rest of the queue",
                 "[cpu]") {
  const Kernel built = kernel(overrun, "-poclstatic-check=bounds");
  const auto out = zeros<int>(4);
  setArguments(built, out, 1);
  const Event gate = create(clCreateUserEvent, context);
  check(clEnqueueBarrierWithWaitList(queue, 1, gate.address(), nullptr));
  const Event faulty = enqueue(built, {{4}});
  Event follower;
  Event waiter;
  check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, follower.out()));
  check(clEnqueueMarkerWithWaitList(queue, 1, faulty.address(), waiter.out()));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clWaitForEvents(1, follower.address()) == CL_SUCCESS);
  CHECK(clWaitForEvents(1, faulty.address()) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(clWaitForEvents(1, waiter.address()) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

TEST_CASE_METHOD(CheckFixture, "checks follow the setting, and not the cache or a binary", "[cpu]") {
  const auto whole = zeros<int>(1024);
  const cl_buffer_region region{0, 16};
  const Memory out = create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  const auto statusOf = [&](cl_program program) { return outcome(kernel(program, "k"), {{4}}, out, 1); };
  const Program plain = build(overrun);
  CHECK(statusOf(plain) == CL_COMPLETE);
  std::string madeWithChecks;
  {
    const Setting checks("POCLSTATIC_CHECK", "bounds");
    const Program checked = build(overrun);
    madeWithChecks = binaryOf(checked);
    CHECK(statusOf(checked) == CL_OUT_OF_RESOURCES);
    CHECK_THAT(message(), ContainsSubstring("program.cl:1: "));
    CHECK(statusOf(rebuild(binaryOf(plain))) == CL_OUT_OF_RESOURCES);
    CHECK_THAT(message(), ContainsSubstring("unknown line: kernel 'k', work-item (3, 0, 0)"));
  }
  CHECK(statusOf(build(overrun)) == CL_COMPLETE);
  CHECK(statusOf(rebuild(madeWithChecks)) == CL_COMPLETE);
}

TEST_CASE_METHOD(CheckFixture, "each check is chosen by name", "[cpu]") {
  constexpr auto racy =
      "kernel void k(local int* p, global int* out) {\n*p = get_local_id(0);\n*out = p[1];}";
  const auto statusUnder = [&](const std::string& list, size_t bytes) {
    return outcome(kernel(racy, "-poclstatic-check=" + list), {{2}, {2}}, Local{bytes}, zeros<int>(1));
  };
  CHECK(statusUnder("bounds", 8) == CL_COMPLETE);
  CHECK(statusUnder("races", 4) == CL_OUT_OF_RESOURCES);
  CHECK(message() ==
        "program.cl:2: kernel 'k', work-item (1, 0, 0): write at offset 0 of argument 'p' races with the "
        "write by "
        "work-item (0, 0, 0) at program.cl:2");
  CHECK(statusUnder("races,bounds", 4) == CL_OUT_OF_RESOURCES);
  CHECK(takeMessages().size() == 2);
  CHECK(poclstatic_set("POCLSTATIC_CHECK", "bound") == CL_INVALID_VALUE);
  CHECK(clBuildProgram(program(racy), 0, nullptr, "-poclstatic-check=bound", nullptr, nullptr) ==
        CL_INVALID_BUILD_OPTIONS);
}

TEST_CASE_METHOD(CheckFixture, "a pointer is bounded by its shared allocation, and a null buffer by nothing",
                 "[cpu]") {
  const Kernel built = kernel(overrun, "-poclstatic-check=bounds");
  auto* block = static_cast<int*>(clSVMAlloc(context, 0, 8 * sizeof(int), 0));
  const auto statusAt = [&](int shift) {
    check(clSetKernelArgSVMPointer(built, 0, block + 4));
    setArgument(built, 1, shift);
    return outcome(built, {{4}});
  };
  CHECK(statusAt(-4) == CL_COMPLETE);
  CHECK(statusAt(1) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(message(), ContainsSubstring("offset 32 is outside argument 'out' (32 bytes)"));
  clSVMFree(context, block);
  CHECK(outcome(kernel(overrun, "-poclstatic-check=bounds"), {{1}}, Memory(), 0) == CL_OUT_OF_RESOURCES);
  CHECK_THAT(message(), ContainsSubstring("argument 'out' (0 bytes)"));
}

TEST_CASE_METHOD(CheckFixture, "generic pointers, program-scope variables and enqueued blocks are checked",
                 "[cpu]") {
  CHECK_THAT(
      complaint("global int a[4], b[64]; kernel void k(global int* out) { a[get_global_id(0)] = b[*out]; }"),
      ContainsSubstring("outside global 'a' (16 bytes)"));
  CHECK_THAT(complaint("kernel void k(global int* out) { local int t[8]; int i = get_global_id(0);"
                       "int* p = i % 2 ? (int*)t : (int*)out; p[i] = 1; }"),
             ContainsSubstring("(9, 0, 0): write of 4 bytes at offset 36 is outside local 't'"));
  const Queue children =
      create(clCreateCommandQueueWithProperties, context, device, defaultDeviceQueue.data());
  CHECK_THAT(
      complaint("kernel void k(global int* out) { if (get_global_id(0) == 0)"
                "enqueue_kernel(get_default_queue(), 0, ndrange_1D(33), ^{ out[get_global_id(0)] = 1; }); }"),
      ContainsSubstring("offset 128 is outside argument 'out'"));
}

TEST_CASE_METHOD(CheckFixture, "memory whose size is known only at run time is not taken to be empty",
                 "[cpu]") {
  CHECK(complaint("kernel void k(global int* out) { int i = get_global_id(0);"
                  "int* p = __builtin_alloca(4 * (out[i] + 2)); p[out[i]] = 1; out[i] = *p; }")
            .empty());
}

TEST_CASE_METHOD(CheckFixture, "a sub-group's barrier orders that sub-group alone", "[cpu]") {
  const auto exchange = [&](const std::string& between, int distance) {
    return complaint(
        "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int* out) {"
        "local int t[32]; int l = get_local_id(0); t[l] = l;" +
        between + "sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[l] = t[l ^ " + std::to_string(distance) +
        "]; }");
  };
  CHECK(exchange("", 7).empty());
  CHECK_THAT(exchange("", 8), ContainsSubstring("races with"));
  CHECK_THAT(exchange("if (l != 9)", 0), ContainsSubstring("only 7 of the 8 work-items of its sub-group"));
}

TEST_CASE_METHOD(CheckFixture, "work-items at different barriers are reported", "[cpu]") {
  CHECK_THAT(
      complaint(
          "kernel void k(global int* out) { int l = get_local_id(0);"
          "if (l % 2) { out[l] = 1; barrier(CLK_LOCAL_MEM_FENCE); } else barrier(CLK_LOCAL_MEM_FENCE); }"),
      ContainsSubstring("only 16 of the 32"));
}

TEST_CASE_METHOD(CheckFixture, "a search that runs off the end is stopped", "[cpu]") {
  const Kernel built = kernel("kernel void k(global int* p) { int i = 0; while (p[i] != 7) ++i; *p = i; }",
                              "-poclstatic-check=bounds");
  CHECK(outcome(built, {{1}}, zeros<int>(4)) == CL_OUT_OF_RESOURCES);
  const std::vector<std::string> messages = takeMessages();
  REQUIRE(messages.size() == 2);
  CHECK_THAT(messages[1], ContainsSubstring("was stopped"));
  CHECK(outcome(built, {{1}}, buffer<int>({1, 7})) == CL_COMPLETE);
}

TEST_CASE_METHOD(CheckFixture, "a kernel whose calls multiply is too large to check", "[cpu]") {
  std::string source = "void f0(global int* p) { p[p[0]] = 1; }";
  for (int depth = 1; depth <= 12; ++depth) {
    source += "void f" + std::to_string(depth) + "(global int* p) {";
    source += repeat("f" + std::to_string(depth - 1) + "(p);", 64) + "}";
  }
  const Kernel built =
      kernel(source + "kernel void k(global int* p) { f12(p); }", "-poclstatic-check=bounds");
  const auto out = zeros<int>(1);
  setArguments(built, out);
  const size_t one = 1;
  CHECK(clEnqueueNDRangeKernel(queue, built, 1, nullptr, &one, nullptr, 0, nullptr, nullptr) ==
        CL_OUT_OF_RESOURCES);
  CHECK_THAT(message(), ContainsSubstring("too large to check"));
}
