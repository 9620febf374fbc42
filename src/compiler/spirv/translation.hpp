// The state that the reader's files share. Nothing outside this directory includes it.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/NoFolder.h>

#include <array>
#include <optional>
#include <set>
#include <unordered_map>

#include "compiler/ir.hpp"
#include "compiler/spirv/binary.hpp"

namespace poclstatic::spirv {

struct Type {
  llvm::Type* ir = nullptr;
  const Type* element = nullptr;     // of a pointer, a vector or an array
  std::vector<const Type*> members;  // of a struct; of a function, the result and the parameters
  // Three measures that a few instructions could make astronomical, so each is limited.
  uint64_t scalars = 1;
  uint64_t nodes = 1;
  uint64_t depth = 1;
};

struct Value {
  llvm::Value* ir = nullptr;
  const Type* type = nullptr;
  // What a pointer passes on to those derived from it.
  bool unaligned = false;
  bool isVolatile = false;
};

/// An argument of an OpenCL C built-in, with what its mangled name needs and its LLVM type lacks.
struct Argument {
  Argument(llvm::Value* value, bool isUnsigned = false) : value(value), isUnsigned(isUnsigned) {}

  llvm::Value* value;
  bool isUnsigned;
  bool isConst = false;
  llvm::Type* pointee = nullptr;
  const char* enumeration = nullptr;
};

inline Argument asUnsigned(llvm::Value* value) { return {value, true}; }

inline Argument pointerTo(llvm::Type* pointee, llvm::Value* value, bool isConst = false) {
  Argument argument(value);
  argument.pointee = pointee;
  argument.isConst = isConst;
  return argument;
}

/// LLVM's release build checks nothing, so every accessor here refuses the current instruction rather
/// than return something of an unexpected kind. An `index` counts the words of that instruction's operands.
class Translation {
 public:
  Translation(const Binary& binary, llvm::Module& module)
      : binary(binary), module(module), context(module.getContext()), builder(context) {}

  const Instruction& instruction() const { return *instruction_; }
  void turnTo(const Instruction& instruction) { instruction_ = &instruction; }
  spv::Op opcode() const { return instruction_->opcode; }
  size_t wordCount() const { return instruction_->operands.size(); }
  uint32_t word(size_t index) const { return instruction_->word(index); }
  const Instruction* decoration(spv::Decoration kind) const {
    return binary.decoration(instruction_->resultId, kind);
  }
  [[noreturn]] void refuse(std::string_view why) const { instruction_->refuse(why); }
  void expect(bool condition, const char* why) const { instruction_->expect(condition, why); }

  const Type& type(uint32_t id) const;
  const Type& sizedType(uint32_t id) const;
  /// What a pointer points to, which must have a size.
  const Type& pointee(const Type& pointer) const;
  llvm::Type* resultType() const { return type(instruction_->typeId).ir; }
  llvm::Type* integerResult() const;
  llvm::Type* floatResult() const;
  llvm::Type* opaqueType(const char* name) const { return llvm::TargetExtType::get(context, name); }

  Value value(uint32_t id);
  /// Gives the current instruction's result.
  Value& define(llvm::Value* ir);
  /// Refuses a type too large to be held outside memory.
  void expectValueType(const Type& type) const;
  /// Counts one part of code whose amount depends on a type, and not on the instruction's length.
  void countExpansion();

  llvm::Value* operand(size_t index);
  llvm::Value* operand(size_t index, llvm::Type* type);
  /// A scalar or a vector of integers.
  llvm::Value* integers(size_t index);
  llvm::Value* floats(size_t index);
  /// A scalar integer, converted to `bits`.
  llvm::Value* integer(size_t index, unsigned bits, bool isSigned = false);
  Value pointer(size_t index);
  llvm::Value* genericPointer(size_t index);
  llvm::Function* function(size_t index) const;
  std::optional<uint64_t> constantOrNone(size_t index);
  uint64_t constant(size_t index);
  /// Whether an execution scope is the sub-group. The only other is the work-group.
  bool isSubGroupScope(size_t index);
  /// From Alignment or AlignmentId.
  llvm::MaybeAlign decoratedAlignment(uint32_t id);

  /// The components of a vector, or a scalar alone.
  llvm::SmallVector<llvm::Value*, 16> components(llvm::Value* value);
  llvm::Value* fromComponents(llvm::Type* type, llvm::ArrayRef<llvm::Value*> components);
  /// Private memory, allocated on entry to the current function.
  llvm::AllocaInst* allocate(llvm::Type* type);
  llvm::AllocaInst* spill(llvm::Value* value);

  /// Calls an overloaded OpenCL C built-in.
  llvm::Value* builtin(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<Argument> arguments);
  /// Calls a function whose name is not mangled.
  llvm::CallInst* call(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::CallInst* call(llvm::Function* callee, llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Function* libraryFunction(const llvm::Twine& name, llvm::FunctionType* type);
  llvm::Function* createFunction(llvm::FunctionType* type, llvm::GlobalValue::LinkageTypes linkage,
                                 const llvm::Twine& name);
  /// Gives a function or a variable the name and the linkage of the current instruction's result.
  void link(llvm::GlobalObject& object, bool isDefinition);

  const Binary& binary;
  llvm::Module& module;
  llvm::LLVMContext& context;
  /// Folding would let a chain of instructions become one expression of any depth.
  llvm::IRBuilder<llvm::NoFolder> builder;

  std::unordered_map<uint32_t, Type> types;
  std::unordered_map<uint32_t, Value> globals;
  std::unordered_map<uint32_t, llvm::Function*> functions;
  /// Built-in variables and constant samplers, which each function makes for itself.
  std::unordered_map<uint32_t, const Instruction*> perFunction;
  std::set<std::string> kernelNames;
  /// The kernels made for each enqueued function, by the offset of its parameter in their block.
  std::map<llvm::Function*, std::map<uint64_t, llvm::Function*>> enqueued;
  std::map<llvm::Constant*, llvm::GlobalVariable*> constantsInMemory;

  // Of the current function.
  std::map<uint32_t, Value> locals;
  llvm::BasicBlock* prologue = nullptr;

 private:
  const Instruction* instruction_ = nullptr;
  std::set<llvm::GlobalValue*> exports_;
  uint64_t expansions_ = 0;
};

/// A type's name in OpenCL C, such as uint4 or image2d_t, or `fallback`.
std::string typeName(llvm::Type* type, bool isUnsigned, const char* fallback);

/// What a family of instructions makes of the current one: its result, null if it has none, or nothing
/// if it belongs to another family.
using Outcome = std::optional<llvm::Value*>;

bool declareType(Translation& t);
bool declareConstant(Translation& t, const std::map<uint32_t, std::string>& specConstants);
void declareVariable(Translation& t);
/// Adds what needs the constants, which may follow the variable.
void completeVariable(Translation& t);
void declareFunction(Translation& t, std::span<const Instruction> instructions);
void defineFunction(Translation& t, std::span<const Instruction> instructions);
void defineKernels(Translation& t);

Outcome translateArithmetic(Translation& t);
Outcome translateComposite(Translation& t);
Outcome translateMemory(Translation& t);
Outcome translateSynchronisation(Translation& t);
Outcome translateExtended(Translation& t);
Outcome translateGroup(Translation& t);
Outcome translateImage(Translation& t);
Outcome translatePipe(Translation& t);
Outcome translateEnqueue(Translation& t);

/// Calls the work-item functions that a built-in variable stands for.
llvm::Value* readBuiltInVariable(Translation& t, const Instruction& variable);
llvm::Value* makeConstantSampler(Translation& t, const Instruction& sampler);

/// The parameters of an image's target extension type.
enum ImageParameter : uint8_t { ImageDim, ImageDepth, ImageArrayed, ImageAccess = 6 };

/// Null unless the type is the target extension type of this name.
inline llvm::TargetExtType* asOpaque(llvm::Type* type, llvm::StringRef name) {
  auto* opaque = llvm::dyn_cast<llvm::TargetExtType>(type);
  return opaque && opaque->getName() == name ? opaque : nullptr;
}

inline unsigned componentCount(llvm::Type* type) {
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// A scalar or a vector that OpenCL C has.
inline bool isStandardNumber(llvm::Type* type) {
  return type->isFPOrFPVectorTy() ||
         (type->isIntOrIntVectorTy() && llvm::is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits()));
}

/// Of an FP Rounding Mode, which the parser has checked.
inline const char* roundingSuffix(uint32_t mode) {
  return std::array{"_rte", "_rtz", "_rtp", "_rtn"}.at(mode);
}

/// The entry of a table whose `opcode` matches, or null.
template <typename Table>
auto* lookUp(const Table& table, uint32_t opcode) {
  const auto found =
      llvm::find_if(table, [&](const auto& entry) { return uint32_t{entry.opcode} == opcode; });
  return found == std::end(table) ? nullptr : &*found;
}

}  // namespace poclstatic::spirv
