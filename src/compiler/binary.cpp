// The program binary. Released versions must stay loadable: to change the order or meaning of the fields
// below, raise the version and keep reading the old ones.

#include "compiler/binary.hpp"

#include <algorithm>

#include "compiler/checksum.hpp"
#include "compiler/serialise.hpp"
#include "runtime/compiler.hpp"

namespace poclstatic {

static void fields(auto& archive, Any<ArgumentInfo> auto& argument) {
  archive(argument.kind, argument.offset, argument.size, argument.name, argument.typeName, argument.access,
          argument.qualifiers);
}

static void fields(auto& archive, Any<KernelInfo> auto& kernel) {
  archive(kernel.name, kernel.attributes, kernel.arguments, kernel.blockSize, kernel.requiredLocalSize,
          kernel.requiredSubGroupSize, kernel.localMemorySize, kernel.privateMemorySize,
          kernel.needsUniformGroups, kernel.flushesDenormals, kernel.prints, kernel.enqueues,
          kernel.hasArgumentInfo, kernel.hidden);
}

static void fields(auto& archive, Any<ProgramData::Relocation> auto& relocation) { archive(relocation.at); }

static void fields(auto& archive, Any<ProgramData> auto& data) {
  archive(data.size, data.alignment, data.initialBytes, data.relocations, data.constructors);
}

static void fields(auto& archive, Any<PrintfCall::Value> auto& value) {
  archive(value.kind, value.elementSize, value.count, value.text);
}

static void fields(auto& archive, Any<PrintfCall> auto& call) { archive(call.values); }

static void fields(auto& archive, Any<Module> auto& module) {
  archive(module.type, module.bitcode, module.kernels, module.data, module.printfCalls, module.hints,
          module.optimisationDisabled, module.debug);
}

namespace {

constexpr uint64_t formatVersion = 1;

bool isConsistent(const KernelInfo& kernel) {
  return std::ranges::all_of(kernel.arguments, [&](const ArgumentInfo& argument) {
    return argument.kind <= ArgumentKind::Queue &&
           (argument.kind == ArgumentKind::Value || argument.size == 8) &&
           uint64_t{argument.offset} + argument.size <= kernel.blockSize;
  });
}

bool isConsistent(const Module& module) {
  const ProgramData& data = module.data;
  const bool isTypeKnown = module.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                           module.type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                           module.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return isTypeKnown && std::has_single_bit(data.alignment) && data.initialBytes.size() <= data.size &&
         std::ranges::all_of(module.kernels, [](const KernelInfo& kernel) { return isConsistent(kernel); }) &&
         std::ranges::all_of(
             data.relocations,
             [&](const auto& relocation) { return data.size >= 8 && relocation.at <= data.size - 8; }) &&
         std::ranges::all_of(data.constructors, [&](uint32_t index) {
           return index < module.kernels.size() && module.kernels[index].arguments.empty();
         });
}

}  // namespace

std::string serialiseContents(const Module& module) { return serialise(module); }

std::string saveBinary(const Module& module) {
  const std::string body = serialise(module, module.digest, module.nativeCode);
  return std::string(binaryMagic) + serialise(formatVersion, checksum(body)) + body;
}

std::shared_ptr<const Module> loadBinary(std::string_view bytes) {
  require(bytes.starts_with(binaryMagic), CL_INVALID_BINARY, "the binary was not made by poclstatic");
  Reader reader(bytes.substr(binaryMagic.size()));
  uint64_t version = 0;
  uint64_t expected = 0;
  reader(version, expected);
  require(version == formatVersion, CL_INVALID_BINARY,
          "the binary has a format that this version does not know");
  require(checksum(reader.rest()) == expected, CL_INVALID_BINARY, "the binary is truncated or altered");

  auto module = std::make_shared<Module>();
  reader(*module, module->digest, module->nativeCode);
  Reader::expect(reader.rest().empty() && isConsistent(*module));
  return module;
}

}  // namespace poclstatic
