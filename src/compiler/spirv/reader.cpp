#include "compiler/spirv/reader.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/TargetParser/Triple.h>

#include "compiler/spirv/translation.hpp"
#include "runtime/error.hpp"

namespace poclstatic::spirv {
namespace {

using Instructions = std::span<const Instruction>;

/// Those that Binary has dealt with, or that defineKernels will.
bool isPreamble(spv::Op opcode) {
  return llvm::is_contained(
      {spv::OpCapability, spv::OpExtension, spv::OpExtInstImport, spv::OpMemoryModel, spv::OpEntryPoint,
       spv::OpExecutionMode, spv::OpExecutionModeId, spv::OpName, spv::OpMemberName, spv::OpDecorate,
       spv::OpDecorateId, spv::OpDecorateString, spv::OpMemberDecorate, spv::OpMemberDecorateString,
       spv::OpDecorationGroup, spv::OpGroupDecorate, spv::OpGroupMemberDecorate},
      opcode);
}

Instructions takeUntil(Instructions instructions, spv::Op opcode) {
  return {instructions.begin(), std::ranges::find(instructions, opcode, &Instruction::opcode)};
}

std::vector<Instructions> splitFunctions(Instructions rest) {
  std::vector<Instructions> functions;
  while (!rest.empty()) {
    rest[0].expect(rest[0].opcode == spv::OpFunction, "the instruction stands between functions");
    const size_t length = takeUntil(rest, spv::OpFunctionEnd).size() + 1;
    rest[0].expect(length <= rest.size(), "OpFunctionEnd is missing");
    functions.push_back(rest.first(length));
    rest = rest.subspan(length);
  }
  return functions;
}

void translateModule(Translation& t, const std::map<uint32_t, std::string>& specConstants) {
  const Instructions declarations = takeUntil(t.binary.instructions(), spv::OpFunction);
  for (const Instruction& instruction : declarations) {
    t.turnTo(instruction);
    if (instruction.opcode == spv::OpEntryPoint) {
      t.kernelNames.insert(instruction.text(2));
    } else if (instruction.opcode == spv::OpVariable) {
      declareVariable(t);
    } else if (!isPreamble(instruction.opcode) && !declareType(t) && !declareConstant(t, specConstants)) {
      t.refuse("not supported at program scope");
    }
  }
  for (const Instruction& instruction : declarations) {
    t.turnTo(instruction);
    if (instruction.opcode == spv::OpVariable) completeVariable(t);
  }
  const auto functions = splitFunctions(t.binary.instructions().subspan(declarations.size()));
  for (const Instructions function : functions) declareFunction(t, function);
  for (const Instructions function : functions) defineFunction(t, function);
  defineKernels(t);
}

}  // namespace
}  // namespace poclstatic::spirv

namespace poclstatic {

std::unique_ptr<llvm::Module> readSpirv(std::string_view bytes,
                                        const std::map<uint32_t, std::string>& specConstants,
                                        llvm::LLVMContext& context) {
  const spirv::Binary binary(bytes);
  binary.checkSupport();

  auto module = std::make_unique<llvm::Module>("spirv", context);
  const llvm::Triple triple("spir64-unknown-unknown");
  module->setTargetTriple(triple);
  module->setDataLayout(triple.computeDataLayout());
  spirv::Translation translation(binary, *module);
  spirv::translateModule(translation, specConstants);

  // The validator is not hardened against every input, so it sees only what the translation accepted.
  binary.validate();
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(*module, &stream)) {
    fail(CL_BUILD_PROGRAM_FAILURE,
         "SPIR-V: the module is invalid: " + problems.substr(0, problems.find('\n')));
  }
  return module;
}

}  // namespace poclstatic
