// Entry points. As with Clang, a kernel is a thin wrapper with metadata, and its code is an ordinary
// function.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

llvm::Metadata* number(Translation& t, uint32_t value) {
  return llvm::ConstantAsMetadata::get(t.builder.getInt32(value));
}

/// The columns of the kernel_arg_* metadata.
class ArgumentTable {
 public:
  /// Adds the current instruction, which is the OpFunctionParameter behind `parameter`.
  void add(Translation& t, const llvm::Argument& parameter) {
    const uint32_t id = t.instruction().resultId;
    llvm::Type* type = parameter.getType();
    unsigned space = privateSpace;
    unsigned access = noAccess;
    std::string name = typeName(type, false, "");
    llvm::SmallVector<llvm::StringRef, 3> qualifiers;
    if (parameter.hasByValAttr()) {
      t.expect(type->getPointerAddressSpace() == privateSpace, "ByVal needs the Function storage class");
      name = typeName(parameter.getParamByValType(), false, "struct");
    } else if (type->isPointerTy()) {
      space = type->getPointerAddressSpace();
      t.expect(space != privateSpace && space != genericSpace,
               "a kernel's pointers must be CrossWorkgroup, UniformConstant or Workgroup");
      const Type* pointee = t.type(t.instruction().typeId).element;
      name = (pointee ? typeName(pointee->ir, false, "void") : "void") + "*";
      if (parameter.hasNoAliasAttr()) qualifiers.push_back("restrict");
      if (space == constantSpace || t.binary.has(id, spv::FunctionParameterAttributeNoWrite)) {
        qualifiers.push_back("const");
      }
      if (t.binary.has(id, spv::DecorationVolatile)) qualifiers.push_back("volatile");
    } else if (auto* image = asOpaque(type, "spirv.Image")) {
      space = globalSpace;
      access = image->getIntParameter(ImageAccess);
    } else if (auto* pipe = asOpaque(type, "spirv.Pipe")) {
      space = globalSpace;
      access = pipe->getIntParameter(0);
      name = "void";
      qualifiers.push_back("pipe");
    } else {
      t.expect(isStandardNumber(type) || asOpaque(type, "spirv.Sampler") || asOpaque(type, "spirv.Queue"),
               "a kernel cannot have a parameter of this type");
    }
    spaces_.push_back(number(t, space));
    accesses_.push_back(llvm::MDString::get(t.context, accessNames[access]));
    types_.push_back(llvm::MDString::get(t.context, name));
    qualifiers_.push_back(llvm::MDString::get(t.context, llvm::join(qualifiers, " ")));
    names_.push_back(llvm::MDString::get(t.context, t.binary.name(id)));
  }

  void attach(llvm::Function& kernel) const {
    const auto set = [&](const char* name, llvm::ArrayRef<llvm::Metadata*> column) {
      kernel.setMetadata(name, llvm::MDNode::get(kernel.getContext(), column));
    };
    set("kernel_arg_addr_space", spaces_);
    set("kernel_arg_access_qual", accesses_);
    set("kernel_arg_type", types_);
    set("kernel_arg_base_type", types_);
    set("kernel_arg_type_qual", qualifiers_);
    set("kernel_arg_name", names_);
  }

 private:
  static constexpr std::array accessNames{"read_only", "write_only", "read_write", "none"};
  static constexpr unsigned noAccess = 3;

  llvm::SmallVector<llvm::Metadata*> spaces_, accesses_, types_, qualifiers_, names_;
};

/// `parameters` are the OpFunctionParameter instructions of `body`.
llvm::Function* wrapAsKernel(Translation& t, const std::string& name, llvm::Function& body,
                             const Instruction* parameters) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Argument& parameter : body.args()) {
    types.push_back(parameter.getType()->isAggregateType() ? t.builder.getPtrTy() : parameter.getType());
  }
  llvm::Function* kernel = t.createFunction(llvm::FunctionType::get(t.builder.getVoidTy(), types, false),
                                            llvm::GlobalValue::ExternalLinkage, name);
  kernel->setCallingConv(llvm::CallingConv::SPIR_KERNEL);
  kernel->setAttributes(body.getAttributes());
  kernel->addFnAttr("uniform-work-group-size", "false");

  t.builder.SetInsertPoint(llvm::BasicBlock::Create(t.context, "", kernel));
  ArgumentTable table;
  llvm::SmallVector<llvm::Value*> arguments;
  for (llvm::Argument& parameter : kernel->args()) {
    llvm::Type* type = body.getArg(parameter.getArgNo())->getType();
    if (type->isAggregateType()) {
      parameter.addAttr(llvm::Attribute::getWithByValType(t.context, type));
      parameter.addAttr(
          llvm::Attribute::getWithAlignment(t.context, t.module.getDataLayout().getABITypeAlign(type)));
      arguments.push_back(t.builder.CreateLoad(type, &parameter));
    } else {
      arguments.push_back(&parameter);
    }
    t.turnTo(parameters[parameter.getArgNo()]);
    t.countExpansion();
    table.add(t, parameter);
  }
  t.call(&body, arguments)->addFnAttr(llvm::Attribute::AlwaysInline);
  t.builder.CreateRetVoid();
  t.builder.ClearInsertionPoint();
  table.attach(*kernel);
  return kernel;
}

llvm::MDNode* sizeMetadata(Translation& t) {
  llvm::SmallVector<llvm::Metadata*, 3> sizes;
  for (size_t i = 2; i < t.wordCount(); ++i) {
    const uint64_t size = t.opcode() == spv::OpExecutionModeId ? t.constant(i) : t.word(i);
    t.expect(size != 0 && size <= INT32_MAX, "a size is out of range");
    sizes.push_back(number(t, size));
  }
  return llvm::MDNode::get(t.context, sizes);
}

llvm::MDNode* typeHintMetadata(Translation& t) {
  const std::array<llvm::Type*, 7> scalars{
      t.builder.getInt8Ty(), t.builder.getInt16Ty(), t.builder.getInt32Ty(), t.builder.getInt64Ty(),
      t.builder.getHalfTy(), t.builder.getFloatTy(), t.builder.getDoubleTy()};
  const uint32_t scalar = t.word(2) & 0xffff;
  const uint32_t count = t.word(2) >> 16;
  t.expect(scalar < scalars.size() && count <= 16, "there is no such type");
  llvm::Type* type = count > 1 ? llvm::FixedVectorType::get(scalars[scalar], count) : scalars[scalar];
  return llvm::MDNode::get(t.context, {llvm::ConstantAsMetadata::get(llvm::PoisonValue::get(type)),
                                       number(t, type->isIntOrIntVectorTy())});
}

void applyExecutionMode(Translation& t, llvm::Function& kernel) {
  switch (t.word(1)) {
    case spv::ExecutionModeLocalSize:
    case spv::ExecutionModeLocalSizeId: return kernel.setMetadata("reqd_work_group_size", sizeMetadata(t));
    case spv::ExecutionModeLocalSizeHint:
    case spv::ExecutionModeLocalSizeHintId:
      return kernel.setMetadata("work_group_size_hint", sizeMetadata(t));
    case spv::ExecutionModeSubgroupSize:
      return kernel.setMetadata("intel_reqd_sub_group_size", sizeMetadata(t));
    case spv::ExecutionModeVecTypeHint: return kernel.setMetadata("vec_type_hint", typeHintMetadata(t));
    case spv::ExecutionModeInitializer:
      t.expect(kernel.arg_empty(), "an initialiser has no parameters");
      return llvm::appendToGlobalCtors(t.module, &kernel, 65535);
    case spv::ExecutionModeContractionOff:  // Only what the module itself fuses is fused.
    case spv::ExecutionModeSubgroupsPerWorkgroup:
    case spv::ExecutionModeSubgroupsPerWorkgroupId: return;
    default: t.refuse("not supported");
  }
}

/// Producers list enqueued blocks as entry points, although the application cannot launch them.
bool isBlock(Translation& t, const llvm::Function& body) {
  return !t.enqueued.empty() && !body.arg_empty() &&
         body.getArg(0)->getType() == t.builder.getPtrTy(genericSpace);
}

}  // namespace

void defineKernels(Translation& t) {
  std::map<uint32_t, const Instruction*> parameters;
  std::map<uint32_t, std::map<uint32_t, const Instruction*>> modes;  // by function, then by mode
  for (const Instruction& instruction : t.binary.instructions()) {
    if (instruction.opcode == spv::OpFunction) parameters[instruction.resultId] = &instruction + 1;
    if (instruction.opcode == spv::OpExecutionMode || instruction.opcode == spv::OpExecutionModeId) {
      modes[instruction.word(0)][instruction.word(1)] = &instruction;
    }
  }

  for (const Instruction& entry : t.binary.instructions()) {
    if (entry.opcode != spv::OpEntryPoint) continue;
    t.turnTo(entry);
    llvm::Function& body = *t.function(1);
    t.expect(!body.isDeclaration() && body.getReturnType()->isVoidTy(), "a kernel has a body and no result");
    if (isBlock(t, body)) continue;
    const std::string name = entry.text(2);
    t.expect(!name.empty() && !name.starts_with("llvm.") && !t.module.getNamedValue(name),
             "the name is empty, reserved or in use");
    llvm::Function* kernel = wrapAsKernel(t, name, body, parameters.at(entry.word(1)));
    for (const auto& [mode, instruction] : modes[entry.word(1)]) {
      t.turnTo(*instruction);
      applyExecutionMode(t, *kernel);
    }
    // The name by which OpenCL C calls a kernel of another program.
    const std::string callableName = "__clang_ocl_kern_imp_" + name;
    if (body.hasInternalLinkage() && body.getFunctionType() == kernel->getFunctionType() &&
        !t.module.getNamedValue(callableName)) {
      body.setName(callableName);
      body.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

}  // namespace poclstatic::spirv
