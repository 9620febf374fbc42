// The code generator is shown made-up launches, and told which of their facts are mere examples.

#include "targets/cpu/codegen/ahead_of_time.hpp"

#include <llvm/IR/InstIterator.h>

#include <cstring>

#include "builtins/images/layout.h"
#include "compiler/isolation.hpp"
#include "compiler/kernel_module.hpp"
#include "runtime/image_format.hpp"
#include "targets/cpu/codegen/generate.hpp"
#include "targets/cpu/codegen/kernel_body.hpp"
#include "targets/cpu/codegen/machine.hpp"
#include "targets/cpu/vectoriser/llvm_passes.hpp"
#include "targets/cpu/vectoriser/primitives.hpp"

namespace poclstatic::cpu {
namespace {

using Kinds = std::vector<Fact::Kind>;

constexpr size_t typicalSize = 1024;
constexpr auto typicalGroups = std::to_array<Size3>({{256, 1, 1}, {16, 16, 1}, {16, 4, 4}});
constexpr auto typicalFootprints =
    std::to_array<size_t>({size_t{1} << 20, size_t{16} << 20, size_t{256} << 20});
constexpr auto commonFormats =
    std::to_array<cl_image_format>({{CL_RGBA, CL_UNORM_INT8}, {CL_RGBA, CL_FLOAT}});

/// A launch probably has no axis that the kernel does not ask about.
unsigned likelyDimensions(const Module& program, const KernelInfo& kernel,
                          const InstructionSet& instructions) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = extractKernel(program, kernel, context);
  const Machine machine(instructions);
  machine.adopt(*module);
  const PassScope passes(machine.target());
  unsigned dimensions = kernel.requiredLocalSize[2] > 1 ? 3 : kernel.requiredLocalSize[1] > 1 ? 2 : 1;
  for (const llvm::Instruction& instruction :
       llvm::instructions(makeKernelBody(*module, kernel, false).function)) {
    const auto primitive = primitiveOf(&instruction);
    if (primitive && llvm::is_contained({Primitive::GlobalId, Primitive::GroupId}, primitive->kind))
      dimensions = std::max(dimensions, primitive->index + 1);
  }
  return dimensions;
}

class Rehearsal {
 public:
  Rehearsal(const Module& module, const KernelInfo& kernel, const InstructionSet& instructions)
      : module_(module), kernel_(kernel), instructions_(instructions), arguments_(kernel.blockSize) {
    context_.arguments = arguments_.data();
    context_.dimensions = likelyDimensions(module, kernel, instructions);
    context_.localSize = isSizeRequired() ? kernel.requiredLocalSize : typicalGroups[context_.dimensions - 1];
    for (unsigned axis = 0; axis < 3; ++axis) {
      const size_t local = context_.localSize[axis];
      context_.globalSize[axis] = axis < context_.dimensions ? roundUp(typicalSize, local) : 1;
      context_.groupCount[axis] = context_.globalSize[axis] / local;
    }
    if (context_.dimensions == 1) {
      context_.globalSize[0] *= typicalSize;
      context_.groupCount[0] *= typicalSize;
    }
    for (const auto [index, argument] : llvm::enumerate(kernel.arguments)) {
      const bool isImage = argument.kind == ArgumentKind::Image;
      const uint64_t value = isImage ? reinterpret_cast<uintptr_t>(&image_) : typicalSize;
      std::memcpy(arguments_.data() + argument.offset, &value, std::min<size_t>(argument.size, sizeof value));
      const bool isBuffer =
          argument.kind == ArgumentKind::GlobalPointer || argument.kind == ArgumentKind::ConstantPointer;
      if (isBuffer && index < 64) buffers_ |= uint64_t{1} << index;
      hasImages_ |= isImage;
    }
  }

  std::vector<Variant> run() {
    addLikely();
    const bool wantsSize =
        llvm::any_of(variants_.front().ignored, [](Fact fact) { return fact.kind == LocalSize; });
    if (wantsSize) variants_.push_back(compile({ImageFormat}));
    if (hasImages_) addCommonFormats();
    variants_.push_back(compile({LocalSize, ImageFormat, Dimensions, UniformGroups, Unaliased, ZeroOffset}));

    const LaunchFacts launch{kernel_, context_, 0, SIZE_MAX};
    Assumptions nothing(launch, {}, true);
    variants_.push_back(generateVariant(module_, instructions_, nothing, Tuning::Refused));
    return std::move(variants_);
  }

  Variant likeliest() const { return compile({LocalSize, ImageFormat}); }

 private:
  using enum Fact::Kind;

  bool isSizeRequired() const { return kernel_.requiredLocalSize[0] != 0; }

  /// The first serves every footprint that has no different code of its own.
  void addLikely() {
    variants_.push_back(likeliest());
    for (size_t index = 1; index < typicalFootprints.size(); ++index) {
      Variant variant = compile({LocalSize, ImageFormat}, typicalFootprints[index]);
      if (variant.object == variants_.front().object) continue;
      variant.facts.push_back({Footprint, 0, index});
      variants_.push_back(std::move(variant));
    }
  }

  void addCommonFormats() {
    for (const cl_image_format& name : commonFormats) {
      if (const auto format = poclstatic::ImageFormat::find(name, CL_MEM_OBJECT_IMAGE2D))
        image_.format = format->layout();
      variants_.push_back(compile({LocalSize}));
    }
  }

  Variant compile(Kinds unknown, size_t footprint = typicalFootprints.front()) const {
    llvm::append_values(unknown, Extent, GlobalSize, Sampler, Argument);
    if (isSizeRequired()) std::erase(unknown, LocalSize);
    std::vector<Fact> unstable;
    for (const Fact::Kind kind : unknown) {
      const bool isOfArgument = kind == Argument || kind == Sampler || kind == ImageFormat;
      for (uint32_t index = 0; index < (isOfArgument ? kernel_.arguments.size() : 3); ++index)
        unstable.push_back({kind, index, 0});
    }
    const LaunchFacts launch{kernel_, context_, buffers_, footprint};
    Assumptions assumptions(launch, unstable, false);
    Variant variant = generateVariant(module_, instructions_, assumptions, Tuning::Earned);
    // It bears on speed alone.
    std::erase_if(variant.facts, [](const Fact& fact) { return fact.kind == Footprint; });
    return variant;
  }

  const Module& module_;
  const KernelInfo& kernel_;
  const InstructionSet& instructions_;
  std::vector<std::byte> arguments_;
  pixels::ImageDescriptor image_{};
  LaunchContext context_{};
  uint64_t buffers_ = 0;
  bool hasImages_ = false;
  std::vector<Variant> variants_;
};

}  // namespace

std::vector<Variant> generateAheadOfTime(const Module& module, const KernelInfo& kernel,
                                         const InstructionSet& instructions) {
  return Rehearsal(module, kernel, instructions).run();
}

std::string reportAheadOfTime(const Module& module) {
  const InstructionSet instructions(module);
  std::string report;
  for (const KernelInfo& kernel : module.kernels)
    runIsolated([&] { report += Rehearsal(module, kernel, instructions).likeliest().report; });
  return report;
}

}  // namespace poclstatic::cpu
