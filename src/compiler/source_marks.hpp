// What lowering would hide from the CPU's checks and debug information.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Metadata.h>

#include <optional>

namespace poclstatic {

/// Of a function that is the program's, and not the library's.
inline constexpr const char* ownFunctionAttribute = "poclstatic-own";

/// One that has moved into the block of ProgramData.
struct ProgramVariable {
  static constexpr const char* metadataKind = "poclstatic.variable";
  llvm::StringRef name;
  uint64_t size;
};

inline void markProgramVariable(llvm::Instruction& address, const ProgramVariable& variable) {
  llvm::LLVMContext& context = address.getContext();
  auto* size = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), variable.size);
  address.setMetadata(ProgramVariable::metadataKind,
                      llvm::MDNode::get(context, {llvm::MDString::get(context, variable.name),
                                                  llvm::ConstantAsMetadata::get(size)}));
}

inline std::optional<ProgramVariable> programVariableAt(const llvm::Instruction& address) {
  const llvm::MDNode* mark = address.getMetadata(ProgramVariable::metadataKind);
  if (!mark) return std::nullopt;
  return ProgramVariable{llvm::cast<llvm::MDString>(mark->getOperand(0))->getString(),
                         llvm::mdconst::extract<llvm::ConstantInt>(mark->getOperand(1))->getZExtValue()};
}

}  // namespace poclstatic
