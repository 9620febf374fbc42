#include "spirv.hpp"

#include <cstring>
#include <map>
#include <span>
#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.hpp>

#include "driver.hpp"

namespace test_driver {
namespace {

bool isOffered(uint32_t capability) {
  switch (capability) {
    case spv::CapabilityAddresses:
    case spv::CapabilityFloat16:
    case spv::CapabilityFloat16Buffer:
    case spv::CapabilityGenericPointer:
    case spv::CapabilityGroups:
    case spv::CapabilityInt16:
    case spv::CapabilityInt64:
    case spv::CapabilityInt64Atomics:
    case spv::CapabilityInt8:
    case spv::CapabilityKernel:
    case spv::CapabilityLinkage:
    case spv::CapabilitySubgroupDispatch:  // Not listed, but a kernel's requiredSubgroupSize comes from it.
    case spv::CapabilitySubgroupShuffleINTEL:
    case spv::CapabilityVector16: return true;
    case spv::CapabilityFloat64: return profile().hasDoubles;
    case spv::CapabilityGroupNonUniform:
    case spv::CapabilityGroupNonUniformArithmetic:
    case spv::CapabilityGroupNonUniformBallot:
    case spv::CapabilityGroupNonUniformClustered: return profile().hasSubGroupsExtension;
    default: return false;
  }
}

void validate(const std::vector<uint32_t>& words) {
  // The extension's instructions exist only from SPIR-V 1.3.
  spvtools::SpirvTools tools(profile().hasSubGroupsExtension ? SPV_ENV_UNIVERSAL_1_3 : SPV_ENV_UNIVERSAL_1_2);
  std::string problem;
  tools.SetMessageConsumer([&](auto, auto, auto, const char* message) { problem += message; });
  const bool valid = tools.Validate(words);
  expect(valid, "give valid SPIR-V: " + problem);
}

}  // namespace

Spirv::Spirv(const std::string& bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  validate(words);

  std::map<uint32_t, Parameter> kindOfType;
  uint32_t entry = 0;
  uint32_t function = 0;
  constexpr size_t headerSize = 5;
  for (size_t at = headerSize; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const std::span operands = std::span(words).subspan(at + 1);
    switch (words[at] & spv::OpCodeMask) {
      case spv::OpCapability:
        expect(isOffered(operands[0]), "not use capability " + std::to_string(operands[0]));
        break;
      case spv::OpEntryPoint: entry = operands[1]; break;
      case spv::OpExecutionMode:
        if (operands[1] == spv::ExecutionModeSubgroupSize) subGroupSize = operands[2];
        break;
      case spv::OpTypeInt:
        if (operands[1] == 64) kindOfType[operands[0]] = Parameter::Word;
        break;
      case spv::OpTypePointer:
        if (operands[1] == spv::StorageClassCrossWorkgroup) kindOfType[operands[0]] = Parameter::Address;
        if (operands[1] == spv::StorageClassWorkgroup) kindOfType[operands[0]] = Parameter::Local;
        break;
      case spv::OpFunction: function = operands[1]; break;
      case spv::OpFunctionParameter:
        if (function == entry) parameters.push_back(kindOfType.at(operands[0]));
        break;
      case spv::OpConvertUToPtr: makesAddresses = true; break;
      default: break;
    }
  }
  expect(subGroupSize >= 8, "require a sub-group size that the device has");
  expect(parameters.size() * sizeof(uint64_t) <= maxArgumentsSize, "keep to maxArgumentsSize");
}

}  // namespace test_driver
