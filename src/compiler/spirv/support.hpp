// What the SPIR-V reader accepts. The device's queries report these very tables.
#pragma once

#include <array>
#include <cstdint>
#include <spirv/unified1/spirv.hpp>

namespace poclstatic::spirv {

/// Versions 1.0 to 1.`newestMinorVersion`.
inline constexpr uint32_t newestMinorVersion = 6;

inline constexpr std::array instructionSets{"OpenCL.std", "OpenCL.DebugInfo.100", "DebugInfo"};

inline constexpr std::array extensions{
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_optnone",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions",
};

inline constexpr auto capabilities = std::to_array<uint32_t>({
    spv::CapabilityAddresses,
    spv::CapabilityArbitraryPrecisionIntegersINTEL,
    spv::CapabilityAtomicFloat16AddEXT,
    spv::CapabilityAtomicFloat16MinMaxEXT,
    spv::CapabilityAtomicFloat32AddEXT,
    spv::CapabilityAtomicFloat32MinMaxEXT,
    spv::CapabilityAtomicFloat64AddEXT,
    spv::CapabilityAtomicFloat64MinMaxEXT,
    spv::CapabilityBitInstructions,
    spv::CapabilityDeviceEnqueue,
    spv::CapabilityDotProduct,
    spv::CapabilityDotProductInput4x8Bit,
    spv::CapabilityDotProductInput4x8BitPacked,
    spv::CapabilityDotProductInputAll,
    spv::CapabilityExpectAssumeKHR,
    spv::CapabilityFPFastMathModeINTEL,
    spv::CapabilityFloat16,
    spv::CapabilityFloat16Buffer,
    spv::CapabilityFloat64,
    spv::CapabilityGenericPointer,
    spv::CapabilityGroupNonUniform,
    spv::CapabilityGroupNonUniformArithmetic,
    spv::CapabilityGroupNonUniformBallot,
    spv::CapabilityGroupNonUniformClustered,
    spv::CapabilityGroupNonUniformRotateKHR,
    spv::CapabilityGroupNonUniformShuffle,
    spv::CapabilityGroupNonUniformShuffleRelative,
    spv::CapabilityGroupNonUniformVote,
    spv::CapabilityGroupUniformArithmeticKHR,
    spv::CapabilityGroups,
    spv::CapabilityImage1D,
    spv::CapabilityImageBasic,
    spv::CapabilityImageBuffer,
    spv::CapabilityImageReadWrite,
    spv::CapabilityInt16,
    spv::CapabilityInt64,
    spv::CapabilityInt64Atomics,
    spv::CapabilityInt8,
    spv::CapabilityKernel,
    spv::CapabilityLinkage,
    spv::CapabilityLiteralSampler,
    spv::CapabilityOptNoneINTEL,
    spv::CapabilityPipes,
    spv::CapabilitySampled1D,
    spv::CapabilitySampledBuffer,
    spv::CapabilitySubgroupBufferBlockIOINTEL,
    spv::CapabilitySubgroupDispatch,
    spv::CapabilitySubgroupShuffleINTEL,
    spv::CapabilityUniformDecoration,
    spv::CapabilityUnstructuredLoopControlsINTEL,
    spv::CapabilityVector16,
});

}  // namespace poclstatic::spirv
