// Images and samplers. A sampled image is a struct of the two.
#include <CL/cl.h>

#include "compiler/spirv/translation.hpp"

namespace poclstatic::spirv {
namespace {

struct Image {
  Image(Translation& t, llvm::Value* image) : value(image) {
    const llvm::TargetExtType* type = asOpaque(image->getType(), "spirv.Image");
    if (!type) t.refuse("the operand must be an image");
    const unsigned dim = type->getIntParameter(ImageDim);
    axes = dim == spv::DimBuffer ? 1 : dim + 1;
    isArray = type->getIntParameter(ImageArrayed) != 0;
    isDepth = type->getIntParameter(ImageDepth) != 0;
    access = type->getIntParameter(ImageAccess);
  }

  llvm::Value* value;
  unsigned axes;
  bool isArray;
  bool isDepth;
  unsigned access;
};

/// Keeps the first `count` components, or adds zeros.
llvm::Value* resize(Translation& t, llvm::Value* value, unsigned count) {
  if (componentCount(value->getType()) == count) return value;
  llvm::Type* scalar = value->getType()->getScalarType();
  auto parts = t.components(value);
  parts.resize(count, llvm::Constant::getNullValue(scalar));
  return t.fromComponents(count == 1 ? scalar : llvm::FixedVectorType::get(scalar, count), parts);
}

llvm::Value* coordinates(Translation& t, const Image& image, bool mayBeFloat) {
  llvm::Value* given = t.operand(1);
  llvm::Type* type = given->getType();
  const unsigned needed = image.axes + image.isArray;
  t.expect(componentCount(type) >= needed, "the coordinate has too few components");
  given = mayBeFloat && type->isFPOrFPVectorTy()
              ? t.builder.CreateFPCast(given, type->getWithNewType(t.builder.getFloatTy()))
              : t.builder.CreateSExtOrTrunc(t.integers(1), type->getWithNewType(t.builder.getInt32Ty()));
  return resize(t, given, needed == 3 ? 4 : needed);
}

/// The image operands at `index`. There is one level, so Lod selects nothing.
uint32_t imageOperands(Translation& t, size_t index) {
  const uint32_t known = spv::ImageOperandsLodMask | spv::ImageOperandsSignExtendMask |
                         spv::ImageOperandsZeroExtendMask | spv::ImageOperandsNontemporalMask;
  const uint32_t mask = index < t.wordCount() ? t.word(index) : 0;
  t.expect((mask & ~known) == 0, "only Lod, SignExtend, ZeroExtend and Nontemporal are supported");
  return mask;
}

const char* texelSuffix(Translation& t, const Image& image, llvm::Type* texel, uint32_t operands) {
  llvm::Type* scalar = texel->getScalarType();
  if (scalar->isFloatTy()) return "f";
  t.expect(!image.isDepth && (scalar->isHalfTy() || scalar->isIntegerTy(32)),
           "the texel type is not supported");
  if (scalar->isHalfTy()) return "h";
  return operands & spv::ImageOperandsZeroExtendMask ? "ui" : "i";
}

llvm::Value* read(Translation& t, const Image& image, llvm::Value* sampler) {
  t.expect(
      sampler ? image.access == spv::AccessQualifierReadOnly : image.access != spv::AccessQualifierWriteOnly,
      "the image's access qualifier does not allow it");
  const char* suffix = texelSuffix(t, image, t.resultType(), imageOperands(t, 2));
  llvm::SmallVector<Argument, 3> arguments{image.value};
  if (sampler) arguments.push_back(sampler);
  arguments.push_back(coordinates(t, image, sampler != nullptr));
  llvm::Type* scalar = t.resultType()->getScalarType();
  llvm::Value* texel = t.builtin(llvm::Twine("read_image") + suffix,
                                 image.isDepth ? scalar : llvm::FixedVectorType::get(scalar, 4), arguments);
  return resize(t, texel, componentCount(t.resultType()));
}

llvm::Value* write(Translation& t) {
  const Image image(t, t.operand(0));
  t.expect(image.access != spv::AccessQualifierReadOnly, "the image is read-only");
  const llvm::StringRef suffix = texelSuffix(t, image, t.operand(2)->getType(), imageOperands(t, 3));
  return t.builtin("write_image" + suffix, t.builder.getVoidTy(),
                   {image.value,
                    coordinates(t, image, false),
                    {resize(t, t.operand(2), image.isDepth ? 1 : 4), suffix == "ui"}});
}

llvm::Value* querySize(Translation& t) {
  const Image image(t, t.operand(0));
  llvm::Type* type = t.integerResult();
  llvm::SmallVector<llvm::Value*, 4> sizes;
  for (const char* name : {"get_image_width", "get_image_height", "get_image_depth"}) {
    if (sizes.size() < image.axes) sizes.push_back(t.builtin(name, t.builder.getInt32Ty(), {image.value}));
  }
  if (image.isArray)
    sizes.push_back(t.builtin("get_image_array_size", t.builder.getInt64Ty(), {image.value}));
  for (llvm::Value*& size : sizes) size = t.builder.CreateZExtOrTrunc(size, type->getScalarType());
  return t.fromComponents(type, sizes);
}

/// SPIR-V counts from 0 what OpenCL counts from `first`.
llvm::Value* queryEnumerator(Translation& t, const char* name, uint32_t first) {
  llvm::Value* value = t.builtin(name, t.builder.getInt32Ty(), {Image(t, t.operand(0)).value});
  t.expect(t.resultType()->isIntegerTy(), "the result must be a scalar integer");
  return t.builder.CreateZExtOrTrunc(t.builder.CreateSub(value, t.builder.getInt32(first)), t.resultType());
}

llvm::Type* sampledImageType(Translation& t, llvm::Type* image) {
  return llvm::StructType::get(image, t.opaqueType("spirv.Sampler"));
}

llvm::Value* partOfSampledImage(Translation& t, unsigned part) {
  llvm::Value* pair = t.operand(0);
  llvm::Type* type = pair->getType();
  t.expect(type->isStructTy() && type->getStructNumElements() == 2 &&
               type == sampledImageType(t, type->getStructElementType(0)),
           "the operand must be a sampled image");
  return t.builder.CreateExtractValue(pair, part);
}

}  // namespace

llvm::Value* makeConstantSampler(Translation& t, const Instruction& sampler) {
  // The CLK_* bits: normalised coordinates, addressing mode, filter.
  const uint32_t bits = (sampler.word(1) != 0) | sampler.word(0) << 1 | 0x10U << sampler.word(2);
  return t.call("__translate_sampler_initializer", t.opaqueType("spirv.Sampler"), t.builder.getInt32(bits));
}

Outcome translateImage(Translation& t) {
  switch (t.opcode()) {
    case spv::OpSampledImage: {
      llvm::Value* image = Image(t, t.operand(0)).value;
      llvm::Value* pair = t.builder.CreateInsertValue(
          llvm::PoisonValue::get(sampledImageType(t, image->getType())), image, 0);
      return t.builder.CreateInsertValue(pair, t.operand(1, t.opaqueType("spirv.Sampler")), 1);
    }
    case spv::OpImage: return partOfSampledImage(t, 0);
    case spv::OpImageSampleExplicitLod: {
      const Image image(t, partOfSampledImage(t, 0));
      return read(t, image, partOfSampledImage(t, 1));
    }
    case spv::OpImageRead: return read(t, Image(t, t.operand(0)), nullptr);
    case spv::OpImageWrite: return write(t);
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod: return querySize(t);
    case spv::OpImageQueryLevels: return llvm::ConstantInt::get(t.integerResult(), 1);
    case spv::OpImageQueryFormat: return queryEnumerator(t, "get_image_channel_data_type", CL_SNORM_INT8);
    case spv::OpImageQueryOrder: return queryEnumerator(t, "get_image_channel_order", CL_R);
    default: return std::nullopt;
  }
}

}  // namespace poclstatic::spirv
