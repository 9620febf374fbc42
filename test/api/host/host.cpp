#include "host.hpp"

#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

namespace test {
namespace {

constexpr const char* source = R"(
  kernel void sum(global float* v) { v[1] += v[0]; v[2] = v[0] / v[2]; v[3] = v[3] * 1.5f + 1e-40f; }
  kernel void say(global float* v) { printf("%.2f %d %s", v[0] + 0.125f, 1234567, "i"); })";

/// An empty kernel.
constexpr auto spirv = std::to_array<cl_uint>({
    0x07230203, 0x10000, 0,       5,       0,  // the header
    0x20011,    4,       0x20011, 6,           // OpCapability Addresses, Kernel
    0x3000e,    2,       2,                    // OpMemoryModel
    0x4000f,    6,       3,       'k',         // OpEntryPoint
    0x20013,    1,       0x30021, 2,       1,  // OpTypeVoid, OpTypeFunction
    0x50036,    1,       3,       0,       2,  // OpFunction
    0x200f8,    4,       0x100fd, 0x10038,     // OpLabel, OpReturn, OpFunctionEnd
});

Program built(Program program) {
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  return program;
}

/// Takes the place of the standard output.
struct Output {
  Output() = default;
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() { std::fclose(std::exchange(stdout, usual)); }

  std::array<char, 64> text{};
  FILE* usual = std::exchange(stdout, fmemopen(text.data(), text.size(), "w"));
};

void useImage(const Fixture& cl) {
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const Memory image = create(clCreateImage2D, cl.context, 0, &format, 1, 1, 0, nullptr);
  const std::array<float, 4> colour{0.3F, 0.9F, 2, -1};
  const std::array<size_t, 3> origin{};
  const std::array<size_t, 3> region{1, 1, 1};
  check(
      clEnqueueFillImage(cl.queue, image, colour.data(), origin.data(), region.data(), 0, nullptr, nullptr));
  std::array<cl_uchar, 4> pixel{};
  check(clEnqueueReadImage(cl.queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, pixel.data(), 0,
                           nullptr, nullptr));
  expect(pixel[0] / 2 == 38 && pixel[2] == 255 && pixel[3] == 0);
}

}  // namespace

void expect(bool condition, std::source_location where) {
  if (condition) return;
  std::fprintf(stderr, "%s:%u: not as expected\n", where.file_name(), where.line());
  std::_Exit(1);
}

void rest(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

size_t entriesIn(const char* directory) {
  return static_cast<size_t>(std::distance(std::filesystem::directory_iterator(directory), {}));
}

void compute(const Fixture& cl, int salt) {
  constexpr size_t count = 1 << 12;
  const auto values = cl.zeros<int>(count);
  const std::string source = R"(kernel void k(global int* v) {
    int table[256];
    for (int i = 0; i < 256; ++i) table[i] = i + SALT;
    v[get_global_id(0)] = table[v[get_global_id(0)] + 1];
  })";
  cl.run(cl.kernel(source, "-DSALT=" + std::to_string(salt)), {{count}}, values);
  expect(cl.read(values) == std::vector(count, salt + 1));
}

Program useCompiler(const Fixture& cl) {
  cl.buildError("kernel void k() { undeclared; }");
  built(create(clCreateProgramWithIL, cl.context, spirv.data(), sizeof spirv));
  return built(cl.fromBinary(binaryOf(cl.build(source))));
}

void useRuntime(const Fixture& cl, cl_program program) {
  std::array<cl_kernel, 2> raw{};
  check(clCreateKernelsInProgram(program, raw.size(), raw.data(), nullptr));
  const Kernel sum(raw[0]);
  const Kernel say(raw[1]);
  // Rounding, a division by zero and a denormal.
  const auto values = cl.buffer<cl_uint>({0x3f800000, 0x30000000, 0, 2});
  const Event held = create(clCreateUserEvent, cl.context);
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, held.address(), nullptr));
  setArguments(sum, values);
  const Event added = cl.enqueue(sum, {{1}});
  check(clSetEventCallback(added, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr));
  check(clSetUserEventStatus(held, CL_COMPLETE));
  check(clWaitForEvents(1, added.address()));
  expect(cl.read(values) == std::vector<cl_uint>{0x3f800000, 0x3f800000, 0x7f800000, 71365});
  {
    const Output output;
    cl.run(say, {{1}}, values);
    expect(std::string_view(output.text.data()) == "1.12 1234567 i");
  }
  useImage(cl);
  expect(cl.read(cl.buffer(std::vector(1 << 19, 7))).back() == 7);
}

void useEverything() {
  const Fixture cl;
  useRuntime(cl, useCompiler(cl));
  compute(cl, 6);
}

}  // namespace test

int main(int count, char** arguments) {
  using namespace test;
  alarm(240);  // A hang becomes a failure.
  Scenarios scenarios = lifeScenarios();
  scenarios.merge(stateScenarios());
  scenarios.merge(memoryScenarios());
  scenarios.merge(deviceScenarios());
  expect(count == 2 && scenarios.contains(arguments[1]));
  scenarios.at(arguments[1])();
}
