#include "compiler/spirv/translation.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

#include <bit>

namespace poclstatic::spirv {
namespace {

constexpr uint64_t maxValueScalars = 16384;
constexpr uint64_t maxExpansions = uint64_t{1} << 20;
constexpr uint64_t maxAlignment = 65536;

/// No name that a module can link by begins with this, so internal names clash with none.
constexpr const char* internalPrefix = "spirv.";

std::string named(uint32_t id) { return "%" + std::to_string(id); }

/// Itanium mangling, as far as the OpenCL C built-ins need it.
class Mangler {
 public:
  explicit Mangler(const Translation& translation) : translation_(translation) {}

  std::string parameter(const Argument& argument) {
    if (argument.enumeration) return source(argument.enumeration).shown;
    llvm::Type* type = argument.value->getType();
    if (!argument.pointee) return spell(type, argument.isUnsigned).shown;
    const unsigned space = type->getPointerAddressSpace();
    const std::string qualifiers =
        (space == privateSpace ? "" : "U3AS" + std::to_string(space)) + (argument.isConst ? "K" : "");
    const Spelling pointee = spell(argument.pointee, argument.isUnsigned);
    return wrap("P", qualifiers.empty() ? pointee : wrap(qualifiers, pointee)).shown;
  }

 private:
  struct Spelling {
    std::string full;
    std::string shown;  // with references to earlier types
  };

  static Spelling basic(const std::string& code) { return {code, code}; }
  Spelling source(const std::string& name) { return wrap(std::to_string(name.size()), basic(name)); }

  Spelling wrap(const std::string& prefix, const Spelling& inner) {
    const std::string full = prefix + inner.full;
    const auto index = static_cast<size_t>(llvm::find(seen_, full) - seen_.begin());
    if (index < seen_.size()) return {full, index == 0 ? "S_" : "S" + std::to_string(index - 1) + "_"};
    seen_.push_back(full);
    return {full, prefix + inner.shown};
  }

  Spelling spell(llvm::Type* type, bool isUnsigned) {
    if (type->isVectorTy()) {
      return wrap("Dv" + std::to_string(componentCount(type)) + "_",
                  spell(type->getScalarType(), isUnsigned));
    }
    if (auto* image = asOpaque(type, "spirv.Image")) {
      constexpr std::array access{"ro", "wo", "rw"};
      std::string name = typeName(image, false, "");
      name.pop_back();
      return source("ocl_" + name + access[image->getIntParameter(ImageAccess)]);
    }
    constexpr std::array<std::pair<const char*, const char*>, 5> opaque{{
        {"spirv.Sampler", "ocl_sampler"},
        {"spirv.Event", "ocl_event"},
        {"spirv.DeviceEvent", "ocl_clkevent"},
        {"spirv.Queue", "ocl_queue"},
        {"spirv.ReserveId", "ocl_reserveid"},
    }};
    for (const auto& [target, name] : opaque) {
      if (asOpaque(type, target)) return source(name);
    }
    if (type->isIntegerTy(8)) return basic(isUnsigned ? "h" : "c");
    if (type->isIntegerTy(16)) return basic(isUnsigned ? "t" : "s");
    if (type->isIntegerTy(32)) return basic(isUnsigned ? "j" : "i");
    if (type->isIntegerTy(64)) return basic(isUnsigned ? "m" : "l");
    if (type->isHalfTy()) return basic("Dh");
    if (type->isFloatTy()) return basic("f");
    if (type->isDoubleTy()) return basic("d");
    if (type->isVoidTy()) return basic("v");
    translation_.refuse("an operand's type is not supported here");
  }

  const Translation& translation_;
  std::vector<std::string> seen_;
};

}  // namespace

std::string typeName(llvm::Type* type, bool isUnsigned, const char* fallback) {
  if (type->isVectorTy()) {
    return typeName(type->getScalarType(), isUnsigned, fallback) + std::to_string(componentCount(type));
  }
  if (auto* image = asOpaque(type, "spirv.Image")) {
    const unsigned dim = image->getIntParameter(ImageDim);
    return "image" + (dim == spv::DimBuffer ? "1d_buffer" : std::to_string(dim + 1) + "d") +
           (image->getIntParameter(ImageArrayed) ? "_array" : "") +
           (image->getIntParameter(ImageDepth) ? "_depth" : "") + "_t";
  }
  const std::string sign = isUnsigned ? "u" : "";
  if (type->isIntegerTy(8)) return sign + "char";
  if (type->isIntegerTy(16)) return sign + "short";
  if (type->isIntegerTy(32)) return sign + "int";
  if (type->isIntegerTy(64)) return sign + "long";
  if (type->isHalfTy()) return "half";
  if (type->isFloatTy()) return "float";
  if (type->isDoubleTy()) return "double";
  if (asOpaque(type, "spirv.Sampler")) return "sampler_t";
  if (asOpaque(type, "spirv.Queue")) return "queue_t";
  return fallback;
}

const Type& Translation::type(uint32_t id) const {
  const auto found = types.find(id);
  if (found == types.end()) refuse(named(id) + " is not a type");
  return found->second;
}

const Type& Translation::sizedType(uint32_t id) const {
  const Type& found = type(id);
  if (!found.ir->isSized()) refuse("the type " + named(id) + " has no size");
  return found;
}

const Type& Translation::pointee(const Type& pointer) const {
  expect(pointer.ir->isPointerTy() && pointer.element && pointer.element->ir->isSized(),
         "expected a pointer to a type that has a size");
  return *pointer.element;
}

llvm::Type* Translation::integerResult() const {
  expect(resultType()->isIntOrIntVectorTy(), "the result must be of an integer type");
  return resultType();
}

llvm::Type* Translation::floatResult() const {
  expect(resultType()->isFPOrFPVectorTy(), "the result must be of a floating-point type");
  return resultType();
}

Value Translation::value(uint32_t id) {
  if (const auto local = locals.find(id); local != locals.end()) return local->second;
  if (const auto global = globals.find(id); global != globals.end()) return global->second;
  const auto pending = perFunction.find(id);
  if (pending == perFunction.end()) refuse(named(id) + " is not a value that is defined here");
  if (!prologue) refuse(named(id) + " can be used only within a function");

  const Instruction& source = *pending->second;
  const Type& declared = type(source.typeId);
  const llvm::IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPoint(prologue);
  llvm::Value* made =
      source.opcode == spv::OpConstantSampler
          ? makeConstantSampler(*this, source)
          : builder.CreateAddrSpaceCast(spill(readBuiltInVariable(*this, source)), declared.ir);
  return locals[id] = {made, &declared};
}

Value& Translation::define(llvm::Value* ir) {
  const Type& declared = sizedType(instruction_->typeId);
  expect(ir->getType() == declared.ir, "the result type does not suit the operands");
  const Value defined{ir, &declared, false, decoration(spv::DecorationVolatile) != nullptr};
  return prologue ? locals[instruction_->resultId] = defined : globals[instruction_->resultId] = defined;
}

void Translation::expectValueType(const Type& type) const {
  expect(type.scalars <= maxValueScalars, "a value has more than 16384 scalars; use OpCopyMemory");
}

void Translation::countExpansion() {
  expect(++expansions_ <= maxExpansions, "there are more than 2^20 kernel parameters and repacked members");
}

llvm::Value* Translation::operand(size_t index) {
  const Value found = value(word(index));
  expectValueType(*found.type);
  return found.ir;
}

llvm::Value* Translation::operand(size_t index, llvm::Type* type) {
  llvm::Value* found = operand(index);
  if (found->getType() != type) refuse(named(word(index)) + " has the wrong type");
  return found;
}

llvm::Value* Translation::integers(size_t index) {
  llvm::Value* found = operand(index);
  if (!found->getType()->isIntOrIntVectorTy()) refuse(named(word(index)) + " must be of an integer type");
  return found;
}

llvm::Value* Translation::floats(size_t index) {
  llvm::Value* found = operand(index);
  if (!found->getType()->isFPOrFPVectorTy()) refuse(named(word(index)) + " must be of a floating-point type");
  return found;
}

llvm::Value* Translation::integer(size_t index, unsigned bits, bool isSigned) {
  llvm::Value* found = operand(index);
  if (!found->getType()->isIntegerTy()) refuse(named(word(index)) + " must be a scalar integer");
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(found)) {
    return builder.getInt(isSigned ? known->getValue().sextOrTrunc(bits)
                                   : known->getValue().zextOrTrunc(bits));
  }
  return builder.CreateIntCast(found, builder.getIntNTy(bits), isSigned);
}

Value Translation::pointer(size_t index) {
  const Value found = value(word(index));
  if (!found.ir->getType()->isPointerTy()) refuse(named(word(index)) + " must be a pointer");
  return found;
}

llvm::Value* Translation::genericPointer(size_t index) {
  return builder.CreateAddrSpaceCast(pointer(index).ir, builder.getPtrTy(genericSpace));
}

llvm::Function* Translation::function(size_t index) const {
  const auto found = functions.find(word(index));
  if (found == functions.end()) refuse(named(word(index)) + " is not a function");
  return found->second;
}

std::optional<uint64_t> Translation::constantOrNone(size_t index) {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(operand(index));
  return known ? std::optional(known->getLimitedValue()) : std::nullopt;
}

uint64_t Translation::constant(size_t index) {
  const std::optional<uint64_t> known = constantOrNone(index);
  if (!known) refuse(named(word(index)) + " must be a constant integer");
  return *known;
}

bool Translation::isSubGroupScope(size_t index) {
  const uint64_t scope = constant(index);
  expect(scope == spv::ScopeSubgroup || scope == spv::ScopeWorkgroup,
         "the execution scope must be Workgroup or Subgroup");
  return scope == spv::ScopeSubgroup;
}

llvm::MaybeAlign Translation::decoratedAlignment(uint32_t id) {
  uint64_t bytes = 0;
  if (const Instruction* literal = binary.decoration(id, spv::DecorationAlignment)) bytes = literal->word(2);
  if (const Instruction* byId = binary.decoration(id, spv::DecorationAlignmentId)) {
    const Instruction& decorated = instruction();
    turnTo(*byId);
    bytes = constant(2);
    turnTo(decorated);
  }
  expect(bytes == 0 || (std::has_single_bit(bytes) && bytes <= maxAlignment),
         "an alignment must be a power of two, up to 65536");
  return llvm::MaybeAlign(bytes);
}

llvm::SmallVector<llvm::Value*, 16> Translation::components(llvm::Value* value) {
  if (!value->getType()->isVectorTy()) return {value};
  llvm::SmallVector<llvm::Value*, 16> parts;
  for (unsigned i = 0; i < componentCount(value->getType()); ++i) {
    parts.push_back(builder.CreateExtractElement(value, i));
  }
  return parts;
}

llvm::Value* Translation::fromComponents(llvm::Type* type, llvm::ArrayRef<llvm::Value*> components) {
  expect(components.size() == componentCount(type) &&
             llvm::all_of(components, [&](auto* part) { return part->getType() == type->getScalarType(); }),
         "the components do not suit the result type");
  if (!type->isVectorTy()) return components[0];
  llvm::Value* vector = llvm::PoisonValue::get(type);
  for (const auto& [i, part] : llvm::enumerate(components))
    vector = builder.CreateInsertElement(vector, part, i);
  return vector;
}

llvm::AllocaInst* Translation::allocate(llvm::Type* type) {
  const llvm::IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPoint(prologue);
  return builder.CreateAlloca(type);
}

llvm::AllocaInst* Translation::spill(llvm::Value* value) {
  llvm::AllocaInst* slot = allocate(value->getType());
  builder.CreateStore(value, slot);
  return slot;
}

llvm::Value* Translation::builtin(const llvm::Twine& name, llvm::Type* result,
                                  llvm::ArrayRef<Argument> arguments) {
  const std::string plain = name.str();
  std::string mangled = "_Z" + std::to_string(plain.size()) + plain + (arguments.empty() ? "v" : "");
  Mangler mangler(*this);
  llvm::SmallVector<llvm::Value*> values;
  for (const Argument& argument : arguments) {
    mangled += mangler.parameter(argument);
    values.push_back(argument.value);
  }
  return call(mangled, result, values);
}

llvm::CallInst* Translation::call(const llvm::Twine& name, llvm::Type* result,
                                  llvm::ArrayRef<llvm::Value*> arguments) {
  const auto parameters = llvm::map_to_vector(arguments, [](llvm::Value* value) { return value->getType(); });
  return call(libraryFunction(name, llvm::FunctionType::get(result, parameters, false)), arguments);
}

llvm::CallInst* Translation::call(llvm::Function* callee, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* made = builder.CreateCall(callee, arguments);
  made->setCallingConv(callee->getCallingConv());
  made->setAttributes(callee->getAttributes());
  return made;
}

llvm::Function* Translation::libraryFunction(const llvm::Twine& name, llvm::FunctionType* type) {
  llvm::GlobalValue* existing = module.getNamedValue(name.str());
  // C++ mangles its own sqrt(float) as OpenCL C does, and that one would end up calling itself.
  if (exports_.erase(existing) != 0) {
    existing->setName(internalPrefix + name);
    existing->setLinkage(llvm::GlobalValue::InternalLinkage);
    existing = nullptr;
  }
  if (!existing) return createFunction(type, llvm::GlobalValue::ExternalLinkage, name);
  auto* function = llvm::dyn_cast<llvm::Function>(existing);
  if (!function || function->getFunctionType() != type)
    refuse(name.str() + " is also used with another type");
  return function;
}

llvm::Function* Translation::createFunction(llvm::FunctionType* type, llvm::GlobalValue::LinkageTypes linkage,
                                            const llvm::Twine& name) {
  llvm::Function* function = llvm::Function::Create(type, linkage, name, module);
  function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function->setConvergent();
  function->setDoesNotThrow();
  return function;
}

void Translation::link(llvm::GlobalObject& object, bool isDefinition) {
  const Instruction* attributes = decoration(spv::DecorationLinkageAttributes);
  const uint32_t kind = attributes ? attributes->operands.back() : uint32_t{spv::LinkageTypeExport};
  expect(isDefinition == (kind != spv::LinkageTypeImport),
         "only an import has no definition, and it has none");
  const std::string name = attributes ? attributes->text(2) : "";
  // A kernel and the function behind it often share a name, which the kernel keeps.
  if (name.empty() || name.starts_with("llvm.") || name.starts_with(internalPrefix) ||
      kernelNames.contains(name)) {
    if (!isDefinition) refuse("\"" + name + "\" cannot be imported");
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setName(internalPrefix + binary.name(instruction_->resultId));
    return;
  }
  if (module.getNamedValue(name)) refuse("\"" + name + "\" is declared twice");
  object.setName(name);
  // Unlike linkonce_odr, weak_odr lasts until a later link needs it.
  object.setLinkage(kind == spv::LinkageTypeLinkOnceODR ? llvm::GlobalValue::WeakODRLinkage
                                                        : llvm::GlobalValue::ExternalLinkage);
  if (isDefinition) exports_.insert(&object);
}

}  // namespace poclstatic::spirv
