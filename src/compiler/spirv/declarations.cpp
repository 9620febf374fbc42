// Types, constants and program-scope variables.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/ValueHandle.h>

#include <cstring>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

constexpr uint32_t maxIntegerBits = 128;
constexpr uint64_t maxTypeScalars = uint64_t{1} << 36;
constexpr uint64_t maxTypeNodes = uint64_t{1} << 18;
constexpr uint64_t maxTypeDepth = 255;
constexpr uint64_t maxConstantScalars = uint64_t{1} << 26;
constexpr int maxExpressionNodes = 256;

llvm::Type* pointerType(Translation& t, uint32_t storageClass) {
  switch (storageClass) {
    case spv::StorageClassFunction:
    case spv::StorageClassInput: return t.builder.getPtrTy(privateSpace);
    case spv::StorageClassCrossWorkgroup: return t.builder.getPtrTy(globalSpace);
    case spv::StorageClassUniformConstant: return t.builder.getPtrTy(constantSpace);
    case spv::StorageClassWorkgroup: return t.builder.getPtrTy(localSpace);
    case spv::StorageClassGeneric: return t.builder.getPtrTy(genericSpace);
    default: t.refuse("the storage class is not supported");
  }
}

llvm::Type* floatType(Translation& t) {
  switch (t.word(0)) {
    case 16: return t.builder.getHalfTy();
    case 32: return t.builder.getFloatTy();
    case 64: return t.builder.getDoubleTy();
    default: t.refuse("the width must be 16, 32 or 64");
  }
}

llvm::Type* imageType(Translation& t) {
  const uint32_t dim = t.word(1);
  const uint32_t depth = t.word(2) == 1;
  const uint32_t arrayed = t.word(3);
  t.expect(dim <= spv::Dim3D || dim == spv::DimBuffer, "Dim must be 1D, 2D, 3D or Buffer");
  t.expect(arrayed <= (dim <= spv::Dim2D) && (!depth || dim == spv::Dim2D) && t.word(4) == 0,
           "OpenCL has no such image type");
  t.expect(t.wordCount() > 7, "the access qualifier is missing");
  return llvm::TargetExtType::get(t.context, "spirv.Image", t.builder.getVoidTy(),
                                  {dim, depth, arrayed, 0, 0, 0, t.word(7)});
}

void addPart(Translation& t, Type& whole, const Type& part, uint64_t count) {
  t.expect(count <= (maxTypeScalars - whole.scalars) / part.scalars, "the type has more than 2^36 scalars");
  whole.scalars += count * part.scalars;
  whole.nodes += part.nodes;
  whole.depth = std::max(whole.depth, part.depth + 1);
  t.expect(whole.nodes <= maxTypeNodes, "the type has more than 262144 nested members");
  t.expect(whole.depth <= maxTypeDepth, "the type is nested more than 255 deep");
}

Type sequenceType(Translation& t) {
  const Type& element = t.sizedType(t.word(0));
  Type type{.ir = nullptr, .element = &element, .members = {}, .scalars = 0};
  if (t.opcode() == spv::OpTypeVector) {
    t.expect(element.ir->isIntegerTy() || element.ir->isFloatingPointTy(), "components must be scalars");
    t.expect(llvm::is_contained({2U, 3U, 4U, 8U, 16U}, t.word(1)), "the count must be 2, 3, 4, 8 or 16");
    addPart(t, type, element, t.word(1));
    type.ir = llvm::FixedVectorType::get(element.ir, t.word(1));
  } else {
    const uint64_t length = t.constant(1);
    t.expect(length != 0, "the length must not be 0");
    addPart(t, type, element, length);
    type.ir = llvm::ArrayType::get(element.ir, length);
  }
  return type;
}

Type structType(Translation& t) {
  Type type;
  type.scalars = t.wordCount() == 0;
  llvm::SmallVector<llvm::Type*> members;
  for (const uint32_t id : t.instruction().operands) {
    const Type& member = t.sizedType(id);
    addPart(t, type, member, 1);
    type.members.push_back(&member);
    members.push_back(member.ir);
  }
  type.ir = llvm::StructType::get(t.context, members, t.decoration(spv::DecorationCPacked) != nullptr);
  return type;
}

Type functionType(Translation& t) {
  Type type;
  llvm::SmallVector<llvm::Type*> parts;
  for (const uint32_t id : t.instruction().operands) {
    const Type& part = parts.empty() && t.type(id).ir->isVoidTy() ? t.type(id) : t.sizedType(id);
    t.expectValueType(part);
    type.members.push_back(&part);
    parts.push_back(part.ir);
  }
  t.expect(parts.size() <= 1024, "a function has 1024 parameters or more");
  type.ir = llvm::FunctionType::get(parts[0], llvm::ArrayRef(parts).drop_front(), false);
  return type;
}

/// The types that have no parts; null for any other instruction.
llvm::Type* simpleType(Translation& t) {
  switch (t.opcode()) {
    case spv::OpTypeVoid: return t.builder.getVoidTy();
    case spv::OpTypeBool: return t.builder.getInt1Ty();
    case spv::OpTypeInt:
      t.expect(t.word(0) >= 1 && t.word(0) <= maxIntegerBits, "the width must be from 1 to 128");
      return t.builder.getIntNTy(t.word(0));
    case spv::OpTypeFloat: return floatType(t);
    case spv::OpTypeOpaque: return llvm::StructType::create(t.context);
    case spv::OpTypeImage: return imageType(t);
    case spv::OpTypeSampler: return t.opaqueType("spirv.Sampler");
    case spv::OpTypeSampledImage:
      t.expect(asOpaque(t.type(t.word(0)).ir, "spirv.Image"), "the operand must be an image type");
      return llvm::StructType::get(t.type(t.word(0)).ir, t.opaqueType("spirv.Sampler"));
    case spv::OpTypeEvent: return t.opaqueType("spirv.Event");
    case spv::OpTypeDeviceEvent: return t.opaqueType("spirv.DeviceEvent");
    case spv::OpTypeReserveId: return t.opaqueType("spirv.ReserveId");
    case spv::OpTypeQueue: return t.opaqueType("spirv.Queue");
    case spv::OpTypePipe:
      t.expect(t.word(0) != spv::AccessQualifierReadWrite, "a pipe is either read or written");
      return llvm::TargetExtType::get(t.context, "spirv.Pipe", {}, t.word(0));
    default: return nullptr;
  }
}

llvm::Constant* scalarConstant(Translation& t, const std::map<uint32_t, std::string>& specConstants) {
  llvm::Type* type = t.resultType();
  t.expect(type->isIntegerTy() || type->isFloatingPointTy(), "the type must be a scalar");
  const unsigned width = type->getScalarSizeInBits();
  const bool isNumber = t.opcode() == spv::OpConstant || t.opcode() == spv::OpSpecConstant;
  t.expect(isNumber || width == 1, "the type must be OpTypeBool");

  std::array<uint64_t, maxIntegerBits / 64> bits{};
  const Instruction* specId = t.decoration(spv::DecorationSpecId);
  const auto given = specId ? specConstants.find(specId->word(2)) : specConstants.end();
  if (given != specConstants.end()) {
    t.expect(given->second.size() == specConstantSize(width), "the value given has another size");
    std::memcpy(bits.data(), given->second.data(), given->second.size());
  } else if (isNumber) {
    const auto words = t.instruction().operands;
    std::memcpy(bits.data(), words.data(), std::min(words.size_bytes(), sizeof bits));
  } else {
    bits[0] = t.opcode() == spv::OpConstantTrue || t.opcode() == spv::OpSpecConstantTrue;
  }
  if (!isNumber) return t.builder.getInt1(bits[0] != 0);
  const llvm::APInt value(width, bits);
  if (type->isIntegerTy()) return t.builder.getInt(value);
  return llvm::ConstantFP::get(t.context, llvm::APFloat(type->getFltSemantics(), value));
}

llvm::Constant* constantOfType(Translation& t, uint32_t id, const Type& type) {
  auto* constant = llvm::cast<llvm::Constant>(t.value(id).ir);
  t.expect(constant->getType() == type.ir, "a constituent or an initialiser has the wrong type");
  return constant;
}

llvm::Constant* compositeConstant(Translation& t) {
  const Type& type = t.sizedType(t.instruction().typeId);
  t.expect(type.scalars <= maxConstantScalars, "the constant has more than 2^26 scalars");
  t.expect(type.ir->isAggregateType() || type.ir->isVectorTy(), "the type must be a composite");
  auto* array = llvm::dyn_cast<llvm::ArrayType>(type.ir);
  auto* record = llvm::dyn_cast<llvm::StructType>(type.ir);
  const uint64_t count = array    ? array->getNumElements()
                         : record ? record->getNumElements()
                                  : componentCount(type.ir);
  t.expect(t.wordCount() == count && (type.element || type.members.size() == count),
           "the number of constituents is wrong");
  llvm::SmallVector<llvm::Constant*> parts;
  for (const uint32_t id : t.instruction().operands) {
    parts.push_back(constantOfType(t, id, record ? *type.members[parts.size()] : *type.element));
  }
  if (array) return llvm::ConstantArray::get(array, parts);
  return record ? llvm::ConstantStruct::get(record, parts) : llvm::ConstantVector::get(parts);
}

bool fitsBudget(const llvm::Constant* constant, int& budget) {
  if (llvm::isa<llvm::GlobalValue>(constant)) return true;
  --budget;
  return budget > 0 && llvm::all_of(constant->operands(), [&](const llvm::Use& part) {
           return fitsBudget(llvm::cast<llvm::Constant>(part), budget);
         });
}

/// Translates the operation as if it stood in a function, and folds the instructions that result.
llvm::Constant* foldOperation(Translation& t) {
  const Instruction& whole = t.instruction();
  Instruction operation = whole;
  operation.opcode = static_cast<spv::Op>(whole.word(0));
  operation.operands = whole.operands.subspan(1);
  t.turnTo(operation);
  t.expectValueType(t.sizedType(whole.typeId));

  llvm::Function* scratch = t.createFunction(llvm::FunctionType::get(t.builder.getVoidTy(), false),
                                             llvm::GlobalValue::PrivateLinkage, "");
  llvm::BasicBlock* block = llvm::BasicBlock::Create(t.context, "", scratch);
  t.builder.SetInsertPoint(block);
  Outcome outcome = translateArithmetic(t);
  if (!outcome) outcome = translateComposite(t);
  if (!outcome) outcome = translateMemory(t);
  const llvm::WeakTrackingVH result(outcome.value_or(nullptr));
  for (llvm::Instruction& step : *block) {
    llvm::Constant* folded = llvm::ConstantFoldInstruction(&step, t.module.getDataLayout());
    if (folded) step.replaceAllUsesWith(folded);
  }
  t.builder.ClearInsertionPoint();
  t.turnTo(whole);
  auto* constant = llvm::dyn_cast_if_present<llvm::Constant>(static_cast<llvm::Value*>(result));
  t.expect(constant, "the value cannot be computed at build time");
  scratch->eraseFromParent();
  int budget = maxExpressionNodes;
  t.expect(constant->getType()->isAggregateType() || fitsBudget(constant, budget),
           "the address expression has more than 256 terms");
  return constant;
}

}  // namespace

bool declareType(Translation& t) {
  const uint32_t id = t.opcode() == spv::OpTypeForwardPointer ? t.word(0) : t.instruction().resultId;
  Type type;
  switch (t.opcode()) {
    case spv::OpTypeVector:
    case spv::OpTypeArray: type = sequenceType(t); break;
    case spv::OpTypeStruct: type = structType(t); break;
    case spv::OpTypeFunction: type = functionType(t); break;
    case spv::OpTypeForwardPointer: type.ir = pointerType(t, t.word(1)); break;
    case spv::OpTypePointer:
      type.ir = pointerType(t, t.word(0));
      type.element = &t.type(t.word(1));
      break;
    default: type.ir = simpleType(t);
  }
  if (!type.ir) return false;
  Type& entry = t.types[id];
  t.expect(!entry.ir || (entry.ir == type.ir && t.opcode() == spv::OpTypePointer),
           "the type disagrees with an earlier declaration");
  entry = std::move(type);
  return true;
}

bool declareConstant(Translation& t, const std::map<uint32_t, std::string>& specConstants) {
  switch (t.opcode()) {
    case spv::OpConstant:
    case spv::OpConstantTrue:
    case spv::OpConstantFalse:
    case spv::OpSpecConstant:
    case spv::OpSpecConstantTrue:
    case spv::OpSpecConstantFalse: t.define(scalarConstant(t, specConstants)); return true;
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: t.define(compositeConstant(t)); return true;
    case spv::OpSpecConstantOp: t.define(foldOperation(t)); return true;
    case spv::OpConstantNull:
      t.define(llvm::Constant::getNullValue(t.sizedType(t.instruction().typeId).ir));
      return true;
    case spv::OpUndef: t.define(llvm::UndefValue::get(t.sizedType(t.instruction().typeId).ir)); return true;
    case spv::OpConstantSampler:
      t.expect(asOpaque(t.resultType(), "spirv.Sampler"), "the type must be OpTypeSampler");
      t.perFunction[t.instruction().resultId] = &t.instruction();
      return true;
    default: return false;
  }
}

void declareVariable(Translation& t) {
  const uint32_t id = t.instruction().resultId;
  llvm::Type* type = t.pointee(t.type(t.instruction().typeId)).ir;
  if (t.decoration(spv::DecorationBuiltIn)) {
    t.perFunction[id] = &t.instruction();
    return;
  }
  const unsigned space = t.resultType()->getPointerAddressSpace();
  t.expect(space != privateSpace && space != genericSpace && t.resultType() == pointerType(t, t.word(0)),
           "at program scope the storage class must be CrossWorkgroup, UniformConstant or Workgroup");
  const bool isConstant =
      space == constantSpace || (space == globalSpace && t.decoration(spv::DecorationConstant));
  auto* variable = new llvm::GlobalVariable(t.module, type, isConstant, llvm::GlobalValue::ExternalLinkage,
                                            nullptr, "", nullptr, llvm::GlobalValue::NotThreadLocal, space);
  const Instruction* linkage = t.decoration(spv::DecorationLinkageAttributes);
  const bool isDefinition =
      !linkage || linkage->operands.back() != spv::LinkageTypeImport || t.wordCount() > 1;
  t.link(*variable, isDefinition);
  if (isDefinition) {
    variable->setInitializer(space == localSpace ? llvm::UndefValue::get(type)
                                                 : llvm::Constant::getNullValue(type));
  }
  t.define(variable);
}

void completeVariable(Translation& t) {
  const uint32_t id = t.instruction().resultId;
  if (t.decoration(spv::DecorationBuiltIn))
    return t.expect(t.wordCount() == 1, "a built-in has no initialiser");
  auto* variable = llvm::cast<llvm::GlobalVariable>(t.value(id).ir);
  variable->setAlignment(std::max(t.decoratedAlignment(id).valueOrOne(),
                                  t.module.getDataLayout().getABITypeAlign(variable->getValueType())));
  if (t.wordCount() == 1) return;
  llvm::Constant* initialiser = constantOfType(t, t.word(1), *t.value(id).type->element);
  if (t.word(0) == spv::StorageClassWorkgroup) {
    // Producers write null where they mean no value.
    t.expect(initialiser->isNullValue() || llvm::isa<llvm::UndefValue>(initialiser),
             "Workgroup memory cannot be initialised");
  } else {
    variable->setInitializer(initialiser);
  }
}

}  // namespace poclstatic::spirv
