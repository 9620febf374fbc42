// Whole programs: versions, queries, control flow, variables, specialisation and linking.
#include <algorithm>
#include <array>
#include <catch2/generators/catch_generators.hpp>

#include "spirv/assembly.hpp"

namespace test {
namespace {

const std::string smallest = R"(OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %k = OpFunction %void None %type
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)";
const std::string basics = "OpCapability Addresses OpCapability Kernel ";

struct Linker : SpirvFixture {
  Program link(const std::vector<cl_program>& parts) const {
    for (cl_program part : parts) {
      if (clCompileProgram(part, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr, nullptr))
        FAIL(buildLog(part));
    }
    return create(clLinkProgram, context, 0, nullptr, "", parts.size(), parts.data(), nullptr, nullptr);
  }
};

}  // namespace

TEST_CASE_METHOD(SpirvFixture, "every version that the device lists builds") {
  const auto versions = infoList<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_ILS_WITH_VERSION);
  CHECK(versions.size() == 7);
  for (const cl_name_version& version : versions) {
    const Words words = assembleText(basics + smallest, CL_VERSION_MINOR(version.version));
    const Program program = built(load(words));
    CHECK(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES) == "k");
    CHECK(infoList<uint32_t>(clGetProgramInfo, program, CL_PROGRAM_IL) == words);
  }
}

TEST_CASE_METHOD(SpirvFixture, "the queries list exactly the capabilities that build") {
  std::string text = basics;
  for (const char* name : infoList<const char*>(clGetDeviceInfo, device, CL_DEVICE_SPIRV_EXTENSIONS)) {
    text += "OpExtension \"" + std::string(name) + "\" ";
  }
  for (const char* name :
       infoList<const char*>(clGetDeviceInfo, device, CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS)) {
    text += "%set" + std::to_string(text.size()) + " = OpExtInstImport \"" + name + "\" ";
  }
  Words words = assembleText("OpCapability Kernel " + text + smallest, 6);
  const auto listed = infoList<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_SPIRV_CAPABILITIES);
  constexpr size_t firstCapability = 6;
  std::vector<cl_uint> accepted;
  for (cl_uint capability = 0; capability < 6500; ++capability) {
    words[firstCapability] = capability;
    const Program program(clCreateProgramWithIL(context, words.data(), words.size() * 4, nullptr));
    if (program && clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS)
      accepted.push_back(capability);
  }
  // A device without pipes and device queues refuses their use, not their declaration.
  constexpr cl_uint pipes = 17;
  constexpr cl_uint deviceEnqueue = 19;
  if (info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_PIPE_SUPPORT) == CL_FALSE) std::erase(accepted, pipes);
  if (info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_ON_DEVICE_QUEUES) == 0)
    std::erase(accepted, deviceEnqueue);
  CHECK(accepted.size() == listed.size());
  CHECK(std::ranges::is_permutation(accepted, listed));
}

TEST_CASE_METHOD(SpirvFixture, "loops, switches and phis") {
  // Two cases share a block, so the phi has more edges than parents. As from llvm-spirv, it may name
  // that parent twice, and OpLoopMerge is early.
  CHECK(results(R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %ulong #ulong:0 %entry %next %loop; %sum = OpPhi %uint #uint:0 %entry %more %loop
      %next = OpIAdd %ulong %i #ulong:1; %more = OpIAdd %uint %sum #uint:10
      OpLoopMerge %done %loop Unroll; %again = OpULessThan %bool %i %id
      OpBranchConditional %again %loop %done
      %done = OpLabel; %wide = OpShiftLeftLogical %ulong %id #uint:32
      OpSwitch %wide %other 0x100000000 %join 0x300000000 %join
      %other = OpLabel; OpBranch %join
      %join = OpLabel; %r = OpPhi %uint %more %done #uint:1 %other)" +
                    GENERATE(as<std::string>{}, "", " %more %done") + storeResult,
                5, {{5}}) == Words{1, 20, 1, 40, 1});
}

TEST_CASE_METHOD(SpirvFixture,
                 "one condition chooses between vectors in an early version, as from llvm-spirv") {
  Words words =
      assemble(R"(%first = OpIEqual %bool %id #ulong:0; %pair = OpSelect %uint2 %first #uint2:1,2 #uint2:3,4
                            %r = OpCompositeExtract %uint %pair 1)" +
               storeResult);
  words[1] = 0x10200;
  const auto out = zeros<uint32_t>(2);
  run(kernel(built(load(words)), "k"), {{2}}, out);
  CHECK(read(out) == Words{2, 4});
}

TEST_CASE_METHOD(SpirvFixture, "values that OpenCL C cannot have differ between work-items") {
  const std::string common = R"(
      OpCapability ArbitraryPrecisionIntegersINTEL; OpExtension "SPV_INTEL_arbitrary_precision_integers"
      %x = OpUConvert %uint %id;)";
  const std::vector<std::pair<std::string, uint32_t (*)(uint32_t)>> cases{
      {R"(%i3 = OpTypeInt 3 0; %low = OpUConvert %i3 %x; OpSwitch %low %join 5 %five
          %five = OpLabel; OpBranch %join; %join = OpLabel; %r = OpPhi %uint %x %entry #uint:0 %five)",
       [](uint32_t x) { return x % 8 == 5 ? 0 : x; }},
      {R"(%i24 = OpTypeInt 24 0; %cells = OpBitcast %CrossWorkgroup.i24 %out; %big = OpIMul %uint %x #uint:0x123456
          %cell = OpPtrAccessChain %CrossWorkgroup.i24 %cells %id; %cut = OpUConvert %i24 %big
          OpStore %cell %cut Volatile; %back = OpLoad %i24 %cell; %r = OpUConvert %uint %back)",
       [](uint32_t x) { return x * 0x123456 & 0xffffff; }},
      {R"(%i128 = OpTypeInt 128 0; %a = OpUConvert %i128 %x; %b = OpSConvert %i128 #uint:-3
          %product = OpIMul %i128 %a %b; %high = OpShiftRightLogical %i128 %product #uint:96
          %r = OpUConvert %uint %high)",
       [](uint32_t x) { return x == 0 ? 0 : UINT32_MAX; }},
      {R"(%i65 = OpTypeInt 65 0; %a = OpUConvert %i65 %x; %b = OpShiftLeftLogical %i65 %a #uint:59
          %three = OpUConvert %i65 #uint:3; %c = OpIAdd %i65 %a %three; %rest = OpUMod %i65 %b %c
          %r = OpUConvert %uint %rest)",
       [](uint32_t x) -> uint32_t { return x * ((uint64_t{1} << 59) % (x + 3)) % (x + 3); }},
      {R"(%i65 = OpTypeInt 65 0; %a = OpUConvert %i65 %x; %b = OpShiftLeftLogical %i65 %a #uint:59
          %real = OpConvertUToF %double %b; %less = OpFMul %double %real #double:0.5
          %c = OpConvertFToU %i65 %less; %high = OpShiftRightLogical %i65 %c #uint:58
          %r = OpUConvert %uint %high)",
       [](uint32_t x) { return x; }},
      {R"(%flags = OpVariable %Function.bool2 Function; %both = OpCompositeConstruct %uint2 %x %x
          %less = OpULessThan %bool2 %both #uint2:9,30; OpStore %flags %less
          OpControlBarrier #uint:2 #uint:2 #uint:0x110; %kept = OpLoad %bool2 %flags; %lane = OpUMod %uint %x #uint:2
          %chosen = OpVectorExtractDynamic %bool %kept %lane; %r = OpSelect %uint %chosen #uint:1 #uint:2)",
       [](uint32_t x) { return x < (x % 2 ? 30U : 9U) ? 1U : 2U; }},
      {R"(%pair = OpTypeStruct %uint %uint; %p = OpUMulExtended %pair %x #uint:0x80000000; %none = OpConstantNull %pair
          %few = OpULessThan %bool %x #uint:20; %q = OpSelect %pair %few %p %none
          OpControlBarrier #uint:2 #uint:2 #uint:0x110; %r = OpCompositeExtract %uint %q 1)",
       [](uint32_t x) { return x < 20 ? x / 2 : 0; }},
  };
  for (const auto& [statements, function] : cases) {
    if (!takes(statements)) continue;
    DYNAMIC_SECTION(statements) {
      Words expected;
      while (expected.size() < 64) expected.push_back(function(expected.size()));
      CHECK(results(common + statements + storeResult, 64, {{64}, {64}}) == expected);
    }
  }
}

TEST_CASE_METHOD(SpirvFixture, "a block may precede its dominator") {
  CHECK(results(R"(
      OpBranch %first
      %second = OpLabel; %r = OpIAdd %uint %x %x; OpBranch %last
      %first = OpLabel; %x = OpUConvert %uint %id; OpBranch %second
      %last = OpLabel)" +
                    storeResult,
                2, {{2}}) == Words{0, 2});
}

TEST_CASE_METHOD(SpirvFixture, "OpUnreachable after a failed bounds check ends the work-item") {
  CHECK(results(R"(
      %reportType = OpTypeFunction %ulong %CrossWorkgroup.uint
      %report = OpFunction %ulong None %reportType; %flag = OpFunctionParameter %CrossWorkgroup.uint
      %start = OpLabel; %at = OpPtrAccessChain %CrossWorkgroup.uint %flag #uint:7; OpStore %at #uint:99
      OpUnreachable; OpFunctionEnd
      %inside = OpULessThan %bool %id #ulong:3; OpBranchConditional %inside %fine %failed
      %failed = OpLabel; %none = OpFunctionCall %ulong %report %out; OpUnreachable
      %fine = OpLabel; %r = OpCopyObject %uint #uint:5)" +
                    storeResult,
                8, {{6}}) == Words{5, 5, 5, 0, 0, 0, 0, 99});
}

TEST_CASE_METHOD(SpirvFixture, "program-scope variables that point at each other, under a divergent branch") {
  CHECK(results(R"(
      OpTypeForwardPointer %link CrossWorkgroup; %node = OpTypeStruct %link %uint
      %link = OpTypePointer CrossWorkgroup %node
      %toB = OpConstantComposite %node %b #uint:10; %a = OpVariable %link CrossWorkgroup %toB
      %toA = OpConstantComposite %node %a #uint:20; %b = OpVariable %link CrossWorkgroup %toA
      %field = OpSpecConstantOp %CrossWorkgroup.uint InBoundsPtrAccessChain %a #uint:0 #uint:1
      %handle = OpVariable %CrossWorkgroup.CrossWorkgroup.uint CrossWorkgroup %field
      %chosen = OpIEqual %bool %id #ulong:2; OpBranchConditional %chosen %follow %join
      %follow = OpLabel
      %first = OpAccessChain %CrossWorkgroup.link %a #uint:0; %second = OpLoad %link %first
      %place = OpAccessChain %CrossWorkgroup.uint %second #uint:1; %x = OpLoad %uint %place
      %indirect = OpLoad %CrossWorkgroup.uint %handle; %y = OpLoad %uint %indirect
      %sum = OpIAdd %uint %x %y; OpBranch %join
      %join = OpLabel; %r = OpPhi %uint %sum %follow #uint:1 %entry)" +
                    storeResult,
                4, {{4}}) == Words{1, 1, 30, 1});
}

TEST_CASE_METHOD(SpirvFixture, "an Initializer runs before any kernel") {
  CHECK(results(R"(
      OpEntryPoint Kernel %setUp "setUp" %cell; OpExecutionMode %setUp Initializer
      %cell = OpVariable %CrossWorkgroup.uint CrossWorkgroup; %plain = OpTypeFunction %void
      %setUp = OpFunction %void None %plain; %start = OpLabel; OpStore %cell #uint:8; OpReturn; OpFunctionEnd
      %r = OpLoad %uint %cell)" +
                    storeResult,
                1, {{1}}) == Words{8});
}

TEST_CASE_METHOD(SpirvFixture, "structs arrive by value, directly or through ByVal") {
  struct Record {
    cl_uchar small;
    cl_ulong large;
  };
  CHECK(results(R"(
      %record = OpTypeStruct %uchar %ulong; OpDecorate %second FuncParamAttr ByVal
      %first = OpFunctionParameter %record; %second = OpFunctionParameter %Function.record
      %narrow = OpFunctionParameter %ushort; OpDecorate %narrow FuncParamAttr Zext
      %x = OpCompositeExtract %ulong %first 1; %at = OpAccessChain %Function.ulong %second #uint:1
      %y = OpLoad %ulong %at; %sum = OpIAdd %ulong %x %y; OpStore %at #ulong:0
      %low = OpUConvert %uint %sum; %wide = OpUConvert %uint %narrow; %r = OpIAdd %uint %low %wide)" +
                    storeResult,
                2, {{2}}, Record{1, 20}, Record{3, 400}, cl_ushort{5000}) == Words{5420, 5420});
}

TEST_CASE_METHOD(SpirvFixture, "specialisation constants reach values, types and execution modes") {
  Program program = load(assemble(R"(
      OpDecorate %count SpecId 4; OpDecorate %wanted SpecId 9; OpDecorate %scale SpecId 2
      %count = OpSpecConstant %uint 1; %wanted = OpSpecConstantFalse %bool; %scale = OpSpecConstant %double 2
      OpExecutionModeId %k LocalSizeId %count #uint:1 #uint:1
      %array = OpTypeArray %ushort %count; %v = OpVariable %Function.array Function; %size = OpSizeOf %uint %v
      %factor = OpConvertFToU %uint %scale; %product = OpIMul %uint %size %factor
      %r = OpSelect %uint %wanted %product #uint:0)" +
                                  storeResult));
  const cl_uint count = 3;
  const cl_uchar wanted = 2;
  CHECK(clSetProgramSpecializationConstant(program, 5, sizeof count, &count) == CL_INVALID_SPEC_ID);
  CHECK(clSetProgramSpecializationConstant(program, 2, sizeof count, &count) == CL_INVALID_VALUE);
  check(clSetProgramSpecializationConstant(program, 4, sizeof count, &count));
  check(clSetProgramSpecializationConstant(program, 9, sizeof wanted, &wanted));
  const Kernel specialised = kernel(built(std::move(program)), "k");
  CHECK(info<std::array<size_t, 3>>(clGetKernelWorkGroupInfo, specialised, device,
                                    CL_KERNEL_COMPILE_WORK_GROUP_SIZE) == std::array<size_t, 3>{3, 1, 1});
  const auto out = zeros<uint32_t>(3);
  run(specialised, {{3}, {3}}, out);
  CHECK(read(out) == Words{12, 12, 12});
}

TEST_CASE_METHOD(Linker, "SPIR-V links with source, both ways") {
  const std::string twice = R"(
      OpExtension "SPV_KHR_linkonce_odr"; OpDecorate %twice LinkageAttributes "twice" LinkOnceODR
      %twice = OpFunction %uint None %unary; %x = OpFunctionParameter %uint; %start = OpLabel
      %sum = OpIAdd %uint %x %x; OpReturnValue %sum; OpFunctionEnd;)";
  const std::string unary = "%unary = OpTypeFunction %uint %uint;";
  const Program library = load(assemble(unary + twice));
  const Program user = load(assemble(unary + R"(
      OpDecorate %bump LinkageAttributes "bump" Import; OpDecorate %base LinkageAttributes "base" Import
      %base = OpVariable %CrossWorkgroup.uint CrossWorkgroup
      %bump = OpFunction %uint None %unary; %given = OpFunctionParameter %uint; OpFunctionEnd)" +
                                     twice + R"(
      %first = OpLoad %uint %base; %r = OpFunctionCall %uint %bump %first)" +
                                     storeResult));
  const Program source = program(R"(
      global uint base = 20;
      uint twice(uint);
      uint bump(uint x) { return twice(x) + 1; }
      kernel void k(global uint* out);
      kernel void outer(global uint* out) { k(out + 1); })");
  const Program linked = link({library, user, source});
  const auto out = zeros<uint32_t>(2);
  run(kernel(linked, "k"), {{1}}, out);
  run(kernel(linked, "outer"), {{1}}, out);
  CHECK(read(out) == Words{41, 41});
}

TEST_CASE_METHOD(SpirvFixture, "a function may have the name of the built-in that it uses") {
  CHECK(results(R"(
      OpDecorate %root LinkageAttributes "_Z4sqrtf" Export; %unary = OpTypeFunction %float %float
      %root = OpFunction %float None %unary; %x = OpFunctionParameter %float; %start = OpLabel
      %y = OpExtInst %float %std sqrt %x; %z = OpFAdd %float %y #float:1; OpReturnValue %z; OpFunctionEnd
      %four = OpFunctionCall %float %root #float:9; %r = OpConvertFToU %uint %four)" +
                    storeResult,
                1, {{1}}) == Words{4});
}

TEST_CASE_METHOD(SpirvFixture, "the hints that SYCL compilers add are accepted") {
  CHECK(results(R"(
      OpCapability OptNoneINTEL; OpExtension "SPV_INTEL_optnone"
      OpCapability FPFastMathModeINTEL; OpExtension "SPV_INTEL_fp_fast_math_mode"
      OpCapability UnstructuredLoopControlsINTEL; OpExtension "SPV_INTEL_unstructured_loop_controls"
      OpDecorate %y FPFastMathMode AllowContractFastINTEL|AllowReassocINTEL; %unary = OpTypeFunction %float %float
      %twice = OpFunction %float DontInline|OptNoneINTEL %unary; %x = OpFunctionParameter %float
      %start = OpLabel; %y = OpFAdd %float %x %x; OpReturnValue %y; OpFunctionEnd
      OpBranch %loop
      %loop = OpLabel; %value = OpPhi %float #float:1 %entry %next %loop
      %next = OpFunctionCall %float %twice %value; %again = OpFOrdLessThan %bool %next #float:20
      OpLoopControlINTEL 1; OpBranchConditional %again %loop %done
      %done = OpLabel; %r = OpConvertFToU %uint %next)" +
                    storeResult,
                1, {{1}}) == Words{32});
}

TEST_CASE_METHOD(SpirvFixture, "debug instructions are skipped") {
  CHECK(results(R"(
      OpExtension "SPV_KHR_non_semantic_info"; %notes = OpExtInstImport "NonSemantic.Anything"
      %debug = OpExtInstImport "OpenCL.DebugInfo.100"; %file = OpString "file.cl"
      OpLine %file 3 1; %a = OpExtInst %void %debug DebugNoScope; %b = OpExtInst %void %notes 77 %file
      %r = OpCopyObject %uint #uint:6; OpNoLine)" +
                    storeResult,
                1, {{1}}) == Words{6});
}

}  // namespace test
