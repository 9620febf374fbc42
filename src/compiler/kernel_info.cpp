#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "compiler/passes.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

constexpr uint64_t maxArgumentAlignment = 128;
constexpr uint64_t maxBlockSize = uint64_t{1} << 20;

llvm::StringRef argumentText(const llvm::Argument& argument, llvm::StringRef kind) {
  const llvm::MDNode* list = argument.getParent()->getMetadata(kind);
  if (!list || argument.getArgNo() >= list->getNumOperands()) return {};
  const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(list->getOperand(argument.getArgNo()));
  return text ? text->getString() : "";
}

cl_kernel_arg_type_qualifier qualifiersOf(const llvm::Argument& argument) {
  cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
  for (const llvm::StringRef word : llvm::split(argumentText(argument, "kernel_arg_type_qual"), ' ')) {
    qualifiers |= llvm::StringSwitch<cl_kernel_arg_type_qualifier>(word)
                      .Case("const", CL_KERNEL_ARG_TYPE_CONST)
                      .Case("restrict", CL_KERNEL_ARG_TYPE_RESTRICT)
                      .Case("volatile", CL_KERNEL_ARG_TYPE_VOLATILE)
                      .Case("pipe", CL_KERNEL_ARG_TYPE_PIPE)
                      .Default(CL_KERNEL_ARG_TYPE_NONE);
  }
  return qualifiers;
}

ArgumentKind kindOf(const llvm::Argument& argument, const ArgumentInfo& info) {
  if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) return ArgumentKind::Value;
  if (info.qualifiers & CL_KERNEL_ARG_TYPE_PIPE) return ArgumentKind::Pipe;
  if (info.access != CL_KERNEL_ARG_ACCESS_NONE) return ArgumentKind::Image;
  if (argumentText(argument, "kernel_arg_base_type") == "sampler_t") return ArgumentKind::Sampler;
  switch (argument.getType()->getPointerAddressSpace()) {
    case privateSpace: return ArgumentKind::Queue;
    case constantSpace: return ArgumentKind::ConstantPointer;
    case localSpace: return ArgumentKind::LocalPointer;
    default: return ArgumentKind::GlobalPointer;
  }
}

void addArgument(const llvm::Argument& argument, KernelInfo& kernel) {
  ArgumentInfo& info = kernel.arguments.emplace_back();
  info.name = argumentText(argument, "kernel_arg_name");
  info.typeName = argumentText(argument, "kernel_arg_type");
  info.qualifiers = qualifiersOf(argument);
  info.access =
      llvm::StringSwitch<cl_kernel_arg_access_qualifier>(argumentText(argument, "kernel_arg_access_qual"))
          .Case("read_only", CL_KERNEL_ARG_ACCESS_READ_ONLY)
          .Case("write_only", CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
          .Case("read_write", CL_KERNEL_ARG_ACCESS_READ_WRITE)
          .Default(CL_KERNEL_ARG_ACCESS_NONE);
  info.kind = kindOf(argument, info);

  const llvm::Function& function = *argument.getParent();
  const llvm::DataLayout& layout = function.getDataLayout();
  llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  llvm::Align alignment = layout.getABITypeAlign(type);
  if (argument.hasByValAttr()) alignment = std::max(alignment, argument.getParamAlign().valueOrOne());
  const uint64_t offset = llvm::alignTo(kernel.blockSize, std::min(alignment.value(), maxArgumentAlignment));
  const uint64_t size = layout.getTypeAllocSize(type);
  if (offset + size > maxBlockSize) {
    fail(CL_BUILD_PROGRAM_FAILURE,
         errorAt(function, "the arguments of '" + kernel.name + "' take more than " +
                               std::to_string(maxBlockSize) + " bytes"));
  }
  info.offset = offset;
  info.size = size;
  kernel.blockSize = offset + size;
}

llvm::SmallVector<uint64_t, 3> numbersOf(const llvm::Function& kernel, llvm::StringRef kind) {
  llvm::SmallVector<uint64_t, 3> numbers;
  if (const llvm::MDNode* list = kernel.getMetadata(kind)) {
    for (const llvm::MDOperand& operand : list->operands()) {
      if (const auto* number = llvm::mdconst::dyn_extract<llvm::ConstantInt>(operand))
        numbers.push_back(number->getZExtValue());
    }
  }
  return numbers;
}

std::string typeName(const llvm::Type* type, bool isSigned) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    return typeName(vector->getElementType(), isSigned) + std::to_string(vector->getNumElements());
  const unsigned bits = type->getScalarSizeInBits();
  if (type->isFloatingPointTy()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  const std::string name = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  return isSigned ? name : "u" + name;
}

std::string attributesOf(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"}) {
    const auto numbers = numbersOf(kernel, name);
    const auto texts = llvm::map_range(numbers, [](uint64_t number) { return std::to_string(number); });
    if (!numbers.empty()) attributes.push_back(name + ("(" + llvm::join(texts, ",") + ")"));
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    const llvm::Type* type = llvm::mdconst::extract<llvm::Constant>(hint->getOperand(0))->getType();
    const bool isSigned = !llvm::mdconst::extract<llvm::ConstantInt>(hint->getOperand(1))->isZero();
    attributes.push_back("vec_type_hint(" + typeName(type, isSigned) + ")");
  }
  return llvm::join(attributes, " ");
}

bool isDeviceEnqueueFunction(llvm::StringRef name) {
  return name.starts_with("__enqueue_kernel") || name.starts_with("__get_kernel_") ||
         llvm::any_of(std::array{"12ocl_clkevent", "get_default_queue", "create_user_event"},
                      [&](const char* part) { return name.contains(part); });
}

void addNeedsOf(const llvm::GlobalValue& value, KernelInfo& kernel) {
  const llvm::DataLayout& layout = value.getDataLayout();
  const auto grow = [](uint64_t& total, uint64_t size, llvm::Align alignment) {
    total = llvm::SaturatingAdd(total, llvm::offsetToAlignment(total, alignment), size);
  };
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
    if (variable->getAddressSpace() == localSpace)
      grow(kernel.localMemorySize, layout.getTypeAllocSize(variable->getValueType()),
           variable->getAlign().valueOrOne());
  } else if (value.isDeclaration()) {
    const llvm::StringRef name = value.getName();
    kernel.prints |= name == "__poclstatic_printf_buffer";
    kernel.enqueues |= isDeviceEnqueueFunction(name);
  } else {
    for (const llvm::Instruction& instruction : llvm::cast<llvm::Function>(value).getEntryBlock()) {
      const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (const auto size = slot ? slot->getAllocationSize(layout) : std::nullopt)
        grow(kernel.privateMemorySize, *size, slot->getAlign());
    }
  }
}

}  // namespace

KernelInfo describeKernel(llvm::Function& kernel, References& references) {
  KernelInfo info;
  info.name = kernel.getName();
  info.hidden = kernel.hasLocalLinkage();
  info.needsUniformGroups = kernel.hasFnAttribute(uniformGroupsAttribute);
  info.flushesDenormals = kernel.hasFnAttribute(flushDenormalsAttribute);
  info.hasArgumentInfo = kernel.hasMetadata("kernel_arg_name");
  if (kernel.hasFnAttribute(fromSourceAttribute)) info.attributes = attributesOf(kernel);
  if (const auto sizes = numbersOf(kernel, "reqd_work_group_size"); sizes.size() == 3)
    info.requiredLocalSize = {sizes[0], sizes[1], sizes[2]};
  if (const auto size = numbersOf(kernel, "intel_reqd_sub_group_size"); !size.empty())
    info.requiredSubGroupSize = size[0];
  for (const llvm::Argument& argument : kernel.args()) addArgument(argument, info);
  for (const llvm::GlobalValue* value : references.from({&kernel})) addNeedsOf(*value, info);
  return info;
}

}  // namespace poclstatic
