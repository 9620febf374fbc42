#include <algorithm>
#include <random>

#include "compiler/fixture.hpp"
#include "spirv/assembly.hpp"
#include "spirv/mutation.hpp"

namespace test {
namespace {

struct Refusals : SpirvFixture {
  /// The log of the build, "refused" if no program is created, or "built".
  std::string outcome(const Words& words, size_t bytes) const {
    cl_int code = CL_SUCCESS;
    const Program program(clCreateProgramWithIL(context, words.data(), bytes, &code));
    if (!program) {
      REQUIRE(code == CL_INVALID_VALUE);
      return "refused";
    }
    code = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    if (code == CL_SUCCESS) return "built";
    REQUIRE(code == CL_BUILD_PROGRAM_FAILURE);
    return buildLog(program);
  }

  std::string outcome(const Words& words) const { return outcome(words, words.size() * 4); }
};

/// `count` declarations %t1, %t2 and so on, in which @ stands for the one before.
std::string chain(const std::string& declaration, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) {
    text += "; %t" + std::to_string(i) + " = ";
    for (const char character : declaration) {
      text += character == '@' ? "%t" + std::to_string(i - 1) : std::string(1, character);
    }
  }
  return text;
}

}  // namespace

TEST_CASE_METHOD(Refusals, "the log names what is wrong or unsupported") {
  const std::string empty = "%t0 = OpTypeStruct";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"OpCapability Shader", "OpCapability Shader: not supported"},
      {R"(OpExtension "SPV_KHR_ray_query")", "SPV_KHR_ray_query"},
      {"OpExtension \"a\tb\033c\"", "a?b?c"},
      {R"(%glsl = OpExtInstImport "GLSL.std.450")", "GLSL.std.450"},
      {"OpExecutionMode %k Finalizer", "Finalizer"},
      {"OpKill", "OpKill"},
      {"%r = OpIAdd %uint #uint:1 #float:1", "OpIAdd"},
      {"%r = OpIAdd %uint %later %later", "OpIAdd"},
      {"%r = OpCompositeExtract %uint #uint2:1,2 2", "OpCompositeExtract: an index is out of range"},
      {"OpBranch %nowhere; %next = OpLabel", "OpFunctionEnd: a branch leads to no block"},
      {"%r = OpLoad %uint %out Aligned 3", "OpLoad: an alignment must be a power of two"},
      {"OpStore %out #ulong:1", "OpStore"},
      {"%p = OpFunctionParameter %bool", "OpFunctionParameter"},
      {"%odd = OpTypeInt 24 0", "OpTypeInt"},
      {"%huge = OpTypeInt 4000000000 0", "OpTypeInt"},
      {"%r = OpReadPipe %uint %out %out #uint:4 #uint:4", "OpReadPipe: the operand must be a pipe"},
      {"OpDecorate %v BuiltIn FragCoord; %v = OpVariable %Input.uint Input; %r = OpLoad %uint %v",
       "FragCoord"},
      {"%t0 = OpTypeArray %uint #uint:-1" + chain("OpTypeArray @ #uint:-1", 3), "more than 2^36 scalars"},
      {empty + chain("OpTypeStruct @ @", 60), "nested members"},
      {empty + chain("OpTypeStruct @", 300), "more than 255 deep"},
      {"%a = OpTypeArray %uint #uint:1000000; %v = OpVariable %Function.a Function; %r = OpLoad %a %v",
       "more than 16384 scalars"},
      {"%a = OpTypeArray %uint #uint:0x4000000; %b = OpTypeArray %a #uint:2; %z = OpConstantNull %a"
       "; %c = OpConstantComposite %b %z %z",
       "more than 2^26 scalars"},
      {"%wide = OpTypeFunction %void" + repeat(" %uint", 1024), "1024 parameters"},
      {"OpDecorate %v Alignment 131072; %v = OpVariable %Function.uint Function", "up to 65536"},
      {"%v = OpVariable %CrossWorkgroup.uint CrossWorkgroup; %t0 = OpSpecConstantOp %ulong ConvertPtrToU %v" +
           chain("OpSpecConstantOp %ulong IAdd @ @", 60),
       "more than 256 terms"},
      {R"(OpDecorate %f LinkageAttributes "absent" Import; %plain = OpTypeFunction %void
          %f = OpFunction %void None %plain; OpFunctionEnd; %r = OpFunctionCall %void %f)",
       "absent"},
      {R"(%plain = OpTypeFunction %void; %f = OpFunction %void None %plain; %start = OpLabel
          %again = OpFunctionCall %void %f; OpReturn; OpFunctionEnd; %r = OpFunctionCall %void %f)",
       "recurs"},
  };
  for (const auto& [statements, message] : cases) {
    CAPTURE(statements);
    CHECK_THAT(outcome(assemble(statements + "; OpStore %out #uint:0")),
               ContainsSubstring(message, Catch::CaseSensitive::No));
  }
  CHECK_THAT(
      outcome(assembleText("OpCapability Addresses OpCapability Kernel OpMemoryModel Physical32 OpenCL")),
      ContainsSubstring("Physical32"));
}

TEST_CASE_METHOD(Refusals, "a damaged header is refused") {
  const Words whole = assemble("OpStore %out #uint:0");
  REQUIRE(outcome(whole) == "built");
  const auto with = [&](size_t index, uint32_t word) {
    Words words = whole;
    words[index] = word;
    return outcome(words);
  };
  CHECK(with(0, 0x03022307) == "refused");
  CHECK(with(1, 0x10700) == "refused");
  CHECK(with(5, 0) == "refused");
  CHECK_THAT(with(3, UINT32_MAX), ContainsSubstring("bound"));
  CHECK_THAT(with(3, 1), ContainsSubstring("bound"));
}

TEST_CASE_METHOD(Refusals, "a module of more than 64 MiB is refused") {
  constexpr uint32_t noLine = 1U << 16 | 317;
  Words words = assemble("OpStore %out #uint:0");
  words.push_back(noLine);
  REQUIRE(outcome(words) == "built");
  words.resize((size_t{64} << 20) / sizeof noLine + 1, noLine);
  CHECK(outcome(words) == "refused");
}

TEST_CASE_METHOD(Refusals, "no truncation yields the kernel") {
  const Words words = assemble("%r = OpIAdd %uint #uint:1 #uint:2; OpStore %out %r");
  const auto entryPoint = std::ranges::find_if(words, [](uint32_t word) { return word == (5U << 16 | 15); });
  REQUIRE(entryPoint != words.end());
  for (size_t bytes = 1; bytes < words.size() * 4; ++bytes) {
    // What precedes OpEntryPoint is a valid module, with nothing in it.
    if (bytes == static_cast<size_t>(entryPoint - words.begin()) * 4) continue;
    CAPTURE(bytes);
    CHECK(outcome(words, bytes) != "built");
  }
}

TEST_CASE_METHOD(Refusals, "mutated modules build or are refused with a reason") {
  std::mt19937 random(5);
  size_t built = 0;
  size_t explained = 0;
  for (const Expression& expression : expressions()) {
    const Words original = assemble(expression);
    for (int trial = 0; trial < 40; ++trial) {
      Words words = original;
      for (int edit = 0; edit <= trial % 3; ++edit) mutate(words, random);
      const std::string result = outcome(words);
      REQUIRE_FALSE(result.empty());
      built += result == "built";
      explained += result.find("SPIR-V: ") != std::string::npos;
    }
  }
  // Otherwise the mutations would not be getting past the parser.
  CHECK(built > 50);
  CHECK(explained > 1000);
}

}  // namespace test
