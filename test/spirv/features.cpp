// Groups, images, pipes, enqueue and printf.

#include <array>

#include "compiler/fixture.hpp"
#include "spirv/assembly.hpp"

namespace test {
namespace {

const std::string subGroups = R"(OpCapability GroupNonUniformVote; OpCapability GroupNonUniformBallot
    OpCapability GroupNonUniformArithmetic; OpCapability GroupNonUniformClustered
    OpCapability GroupNonUniformShuffle; OpCapability GroupNonUniformShuffleRelative
    OpCapability GroupNonUniformRotateKHR; OpExtension "SPV_KHR_subgroup_rotate"
    OpCapability GroupUniformArithmeticKHR; OpExtension "SPV_KHR_uniform_group_instructions"
    OpCapability SubgroupShuffleINTEL; OpCapability SubgroupBufferBlockIOINTEL; OpExtension "SPV_INTEL_subgroups"
    OpCapability SubgroupDispatch; OpExecutionMode %k SubgroupSize 8
    %x = OpUConvert %uint %id; %y = OpIAdd %uint %x #uint:10; %small = OpULessThan %bool %x #uint:3
    %signed = OpISub %uint %x #uint:2; %votes = OpGroupNonUniformBallot %uint4 #uint:3 %small;)";
const std::string asNumber = "; %r = OpSelect %uint %b #uint:1 #uint:0";
const std::string images =
    "OpCapability ImageBasic; OpCapability LiteralSampler; OpCapability ImageReadWrite;";

Words all(uint32_t value) { return Words(8, value); }

struct Features : SpirvFixture {
  Memory image(cl_mem_object_type type, cl_channel_type channels, const void* pixels) const {
    const cl_image_format format{CL_RGBA, channels};
    cl_image_desc description{};
    description.image_type = type;
    description.image_width = 2;
    description.image_height = 1;
    description.image_array_size = 3;
    return create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &description,
                  const_cast<void*>(pixels));
  }
};

}  // namespace

TEST_CASE_METHOD(Features, "group instructions") {
  const std::vector<std::pair<std::string, Words>> cases{
      {"%r = OpGroupIAdd %uint #uint:2 InclusiveScan %x", {0, 1, 3, 6, 10, 15, 21, 28}},
      {"%r = OpGroupIAdd %uint #uint:3 ExclusiveScan %x", {0, 0, 1, 3, 6, 10, 15, 21}},
      {"%r = OpGroupSMax %uint #uint:2 Reduce %signed", all(5)},
      {"%r = OpGroupUMax %uint #uint:3 Reduce %signed", all(UINT32_MAX)},
      {"%r = OpGroupBitwiseOrKHR %uint #uint:2 Reduce %y", all(31)},
      {"%b = OpGroupLogicalXorKHR %bool #uint:2 InclusiveScan %small" + asNumber, {1, 0, 1, 1, 1, 1, 1, 1}},
      {"%r = OpGroupBroadcast %uint #uint:2 %y #ulong2:5,0", all(15)},
      {"%v = OpCompositeConstruct %uint2 %x %y; %w = OpGroupBroadcast %uint2 #uint:3 %v #uint:2"
       "; %r = OpCompositeExtract %uint %w 1",
       all(12)},
      {"%b = OpGroupAll %bool #uint:2 %small" + asNumber, all(0)},
      {"%b = OpGroupAny %bool #uint:3 %small" + asNumber, all(1)},
      {"%b = OpGroupNonUniformElect %bool #uint:3" + asNumber, {1, 0, 0, 0, 0, 0, 0, 0}},
      {"%b = OpGroupNonUniformAllEqual %bool #uint:3 %votes" + asNumber, all(1)},
      {"%r = OpCompositeExtract %uint %votes 0", all(7)},
      {"%b = OpGroupNonUniformInverseBallot %bool #uint:3 #uint4:6,0,0,0" + asNumber,
       {0, 1, 1, 0, 0, 0, 0, 0}},
      {"%r = OpGroupNonUniformBallotBitCount %uint #uint:3 ExclusiveScan %votes", {0, 1, 2, 3, 3, 3, 3, 3}},
      {"%r = OpGroupNonUniformBallotFindMSB %uint #uint:3 %votes", all(2)},
      {"%r = OpGroupNonUniformBroadcastFirst %uint #uint:3 %y", all(10)},
      {"%r = OpGroupNonUniformBroadcast %uint #uint:3 %y #uint:6", all(16)},
      {"%b = OpGroupNonUniformAny %bool #uint:3 %small" + asNumber, all(1)},
      {"%b = OpGroupNonUniformAll %bool #uint:3 %small" + asNumber, all(0)},
      {"%b = OpGroupNonUniformBallotBitExtract %bool #uint:3 %votes %x" + asNumber, {1, 1, 1, 0, 0, 0, 0, 0}},
      {"%r = OpGroupNonUniformBallotFindLSB %uint #uint:3 #uint4:12,0,0,0", all(2)},
      {"%r = OpGroupNonUniformSMin %uint #uint:3 Reduce %signed", all(-2)},
      {"%r = OpGroupIMulKHR %uint #uint:2 ExclusiveScan #uint:2", {1, 2, 4, 8, 16, 32, 64, 128}},
      {"%z = OpGroupNonUniformShuffleUp %uint #uint:3 %y #uint:3; %r = OpSelect %uint %small #uint:0 %z",
       {0, 0, 0, 10, 11, 12, 13, 14}},
      {"%z = OpGroupNonUniformShuffleDown %uint #uint:3 %y #uint:3; %r = OpSelect %uint %small %z #uint:0",
       {13, 14, 15, 0, 0, 0, 0, 0}},
      {"%r = OpSubgroupShuffleUpINTEL %uint %x %y #uint:2", {6, 7, 10, 11, 12, 13, 14, 15}},
      {"%r = OpGroupNonUniformShuffleXor %uint #uint:3 %x #uint:1", {1, 0, 3, 2, 5, 4, 7, 6}},
      {"%r = OpGroupNonUniformRotateKHR %uint #uint:3 %x #uint:3", {3, 4, 5, 6, 7, 0, 1, 2}},
      {"%r = OpGroupNonUniformRotateKHR %uint #uint:3 %x #uint:1 #uint:4", {1, 2, 3, 0, 5, 6, 7, 4}},
      {"%r = OpGroupNonUniformIMul %uint #uint:3 ClusteredReduce %x #uint:2", {0, 0, 6, 6, 20, 20, 42, 42}},
      {"%b = OpGroupNonUniformLogicalAnd %bool #uint:3 ExclusiveScan %small" + asNumber,
       {1, 1, 1, 1, 0, 0, 0, 0}},
      {"%r = OpSubgroupShuffleDownINTEL %uint %x %y #uint:2", {2, 3, 4, 5, 6, 7, 10, 11}},
      {"OpSubgroupBlockWriteINTEL %out %y; %z = OpSubgroupBlockReadINTEL %uint %out; %r = OpIAdd %uint %z %z",
       {20, 22, 24, 26, 28, 30, 32, 34}},
      {"OpDecorate %mask BuiltIn SubgroupLtMask; %mask = OpVariable %Input.uint4 Input; %m = OpLoad %uint4 "
       "%mask"
       "; %r = OpCompositeExtract %uint %m 0",
       {0, 1, 3, 7, 15, 31, 63, 127}},
      {R"(%array = OpTypeArray %uint #uint:8; %tile = OpVariable %Workgroup.array Workgroup
          %mine = OpAccessChain %Workgroup.uint %tile %x; OpStore %mine %y
          OpControlBarrier #uint:2 #uint:2 #uint:0x110; %mirror = OpISub %uint #uint:7 %x
          %theirs = OpAccessChain %Workgroup.uint %tile %mirror; %r = OpLoad %uint %theirs)",
       {17, 16, 15, 14, 13, 12, 11, 10}},
  };
  for (const auto& [statements, expected] : cases) {
    DYNAMIC_SECTION(statements) {
      CHECK(results(subGroups + statements + storeResult, 8, {{8}, {8}}) == expected);
    }
  }
}

TEST_CASE_METHOD(Features, "asynchronous copies") {
  CHECK(results(R"(
      %source = OpFunctionParameter %CrossWorkgroup.uint; %tile = OpFunctionParameter %Workgroup.uint
      %event = OpTypeEvent; %none = OpConstantNull %event; %list = OpVariable %Function.event Function
      %copy = OpGroupAsyncCopy %event #uint:2 %tile %source #ulong:3 #ulong:2 %none
      OpStore %list %copy; OpGroupWaitEvents #uint:2 #uint:1 %list
      %mine = OpPtrAccessChain %Workgroup.uint %tile %id; %r = OpLoad %uint %mine)" +
                    storeResult,
                3, {{3}, {3}}, buffer<uint32_t>({1, 2, 3, 4, 5}), Local{12}) == Words{1, 3, 5});
}

TEST_CASE_METHOD(Features, "sampling an image") {
  const std::array<float, 8> pixels{10, 0, 0, 0, 30, 0, 0, 0};
  CHECK(results(images + R"(
      %image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly; %sampler = OpTypeSampler
      %both = OpTypeSampledImage %image; %linear = OpConstantSampler %sampler ClampToEdge 1 Linear
      %source = OpFunctionParameter %image; %sampled = OpSampledImage %both %source %linear
      %colour = OpImageSampleExplicitLod %float4 %sampled #float2:0.5,0.5 Lod #float:0
      %red = OpCompositeExtract %float %colour 0; %r = OpConvertFToU %uint %red)" +
                    storeResult,
                1, {{1}}, image(CL_MEM_OBJECT_IMAGE2D, CL_FLOAT, pixels.data())) == Words{20});
}

TEST_CASE_METHOD(Features, "integer texels take their sign from the image") {
  const std::string copyToOut = images + R"(
      %image = OpTypeImage %void 2D 0 1 0 0 Unknown ReadWrite; %layers = OpFunctionParameter %image
      %texel = OpImageRead %uint4 %layers #uint3:1,0,2; OpImageWrite %layers #uint4:0,0,1,0 %texel
      OpControlBarrier #uint:2 #uint:2 #uint:0x810; %again = OpImageRead %uint4 %layers #uint3:0,0,1
      %size = OpImageQuerySizeLod %uint3 %layers #uint:0
      %format = OpImageQueryFormat %uint %layers; %order = OpImageQueryOrder %uint %layers
      %red = OpCompositeExtract %uint %again 0; %all = OpCompositeConstruct %uint8 %red %size %format %order #uint2:0,0
      %done = OpExtInst %void %std vstoren %all #ulong:0 %out)";
  std::array<uint8_t, 24> pixels{};
  pixels[20] = 200;
  CHECK(results(copyToOut, 8, {{1}}, image(CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_UNSIGNED_INT8, pixels.data())) ==
        Words{200, 2, 1, 3, 10, 5, 0, 0});
  CHECK(results(copyToOut, 8, {{1}}, image(CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_SIGNED_INT8, pixels.data())) ==
        Words{-56U, 2, 1, 3, 7, 5, 0, 0});
}

TEST_CASE_METHOD(Features, "pipes", "[cpu]") {
  const Memory pipe = create(clCreatePipe, context, 0, 4, 8, nullptr);
  const std::string common = R"(OpCapability Pipes; %reservation = OpTypeReserveId; %x = OpUConvert %uint %id
      %packet = OpVariable %Function.uint Function; %at = OpPtrCastToGeneric %Generic.uint %packet;)";
  CHECK(results(common + R"(
      %pipe = OpTypePipe WriteOnly; %p = OpFunctionParameter %pipe
      %room = OpGroupReserveWritePipePackets %reservation #uint:2 %p #uint:3 #uint:4 #uint:4
      %value = OpIAdd %uint %x #uint:40; OpStore %packet %value
      %status = OpReservedWritePipe %uint %p %room %x %at #uint:4 #uint:4
      OpGroupCommitWritePipe #uint:2 %p %room #uint:4 #uint:4
      %valid = OpIsValidReserveId %bool %room; %capacity = OpGetMaxPipePackets %uint %p #uint:4 #uint:4
      %r = OpSelect %uint %valid %capacity #uint:0)" +
                    storeResult,
                3, {{3}, {3}}, pipe) == Words{8, 8, 8});
  const std::string readOne = common + R"(
      %pipe = OpTypePipe ReadOnly; %p = OpFunctionParameter %pipe
      %status = OpReadPipe %uint %p %at #uint:4 #uint:4; %left = OpGetNumPipePackets %uint %p #uint:4 #uint:4
      %value = OpLoad %uint %packet; %all = OpCompositeConstruct %uint2 %value %left
      %done = OpExtInst %void %std vstoren %all #ulong:0 %out)";
  CHECK(results(readOne, 2, {{1}}, pipe) == Words{40, 2});
  CHECK(results(readOne, 2, {{1}}, pipe) == Words{41, 1});
}

TEST_CASE_METHOD(Features, "enqueueing a function whose parameter has no block header", "[cpu]") {
  const Kernel parent = kernelOf(R"(
      OpCapability DeviceEnqueue; OpCapability SubgroupDispatch
      %queue = OpTypeQueue; %event = OpTypeDeviceEvent; %none = OpConstantNull %Generic.event
      %sizes = OpTypeArray %ulong #uint:3; %range = OpTypeStruct %uint %sizes %sizes %sizes
      %captures = OpTypeStruct %CrossWorkgroup.uint %uint
      %childType = OpTypeFunction %void %Generic.uchar %Workgroup.uchar
      %child = OpFunction %void None %childType
      %given = OpFunctionParameter %Generic.uchar; %scratch = OpFunctionParameter %Workgroup.uchar; %start = OpLabel
      %typed = OpBitcast %Generic.captures %given; %c = OpLoad %captures %typed
      %target = OpCompositeExtract %CrossWorkgroup.uint %c 0; %value = OpCompositeExtract %uint %c 1
      %childIds = OpLoad %ulong3 %globalId; %i = OpCompositeExtract %ulong %childIds 0
      %place = OpPtrAccessChain %CrossWorkgroup.uint %target %i; OpStore %place %value; OpReturn; OpFunctionEnd
      %block = OpVariable %Function.captures Function; %slot = OpVariable %Function.event Function
      %captured = OpCompositeConstruct %captures %out #uint:77; OpStore %block %captured
      %bytes = OpBitcast %Function.uchar %block; %parameter = OpPtrCastToGeneric %Generic.uchar %bytes
      %q = OpGetDefaultQueue %queue; %nd = OpBuildNDRange %range #ulong:2 #ulong:0 #ulong:2
      %gate = OpCreateUserEvent %event; OpStore %slot %gate; %waits = OpPtrCastToGeneric %Generic.event %slot
      %status = OpEnqueueKernel %uint %q #uint:1 %nd #uint:1 %waits %none %child %parameter #uint:16 #uint:8 #uint:64
      OpSetUserEventStatus %gate #uint:0; OpReleaseEvent %gate
      %most = OpGetKernelMaxNumSubgroups %uint %child %parameter #uint:16 #uint:8
      %some = OpUGreaterThan %bool %most #uint:0; %flag = OpSelect %uint %some #uint:1 #uint:0
      %all = OpCompositeConstruct %uint2 %status %flag; %done = OpExtInst %void %std vstoren %all #ulong:0 %out)");
  const Queue onDevice =
      create(clCreateCommandQueueWithProperties, context, device, defaultDeviceQueue.data());
  const auto out = zeros<uint32_t>(5);
  run(parent, {{1}}, out);
  CHECK(read(out) == Words{0, 1, 77, 77, 0});
}

TEST_CASE_METHOD(Features, "printf takes floats unpromoted") {
  const std::string format = "%.1f %v2hld\n";
  std::string characters;
  for (const char character : format) characters += " #uchar:" + std::to_string(character);
  const Kernel printer =
      kernelOf("%text = OpTypeArray %uchar #uint:13; %letters = OpConstantComposite %text" + characters +
               R"( #uchar:0
      %format = OpVariable %UniformConstant.text UniformConstant %letters
      %first = OpInBoundsPtrAccessChain %UniformConstant.uchar %format #ulong:0 #ulong:0
      %r = OpExtInst %uint %std printf %first #float:2.5 #uint2:-1,2)");
  CHECK(captured(stdout, [&] { run(printer, {{1}}, zeros<uint32_t>(1)); }) == "2.5 -1,2\n");
}

}  // namespace test
