// Vector loads and stores, their half forms, and asynchronous copies.
#include "compiler/builtins/conversions.hpp"
#include "compiler/ir.hpp"

namespace poclstatic::builtins {
namespace {

using llvm::Value;

constexpr Parameter sizeType{Kind::Unsigned, 64};

/// A vector of three takes the room of four.
unsigned paddedWidth(unsigned width) { return width == 3 ? 4 : width; }

/// What the name of a vload or vstore says, with the type that its pointer has.
struct VectorAccess {
  Parameter stored;
  unsigned stride;  // in elements
  bool half;
  Rounding rounding;

  llvm::Align alignment() const { return llvm::Align(stored.bits / 8); }

  Value* address(Site& site, Value* offset, Value* pointer) const {
    return site.CreateInBoundsGEP(typeOf(site.getContext(), stored)->getScalarType(), pointer,
                                  site.CreateMul(offset, site.getInt64(stride)));
  }
};

std::optional<VectorAccess> parseAccess(std::string_view suffix, const Parameter& offset,
                                        const Parameter& pointer) {
  const bool padded = consume(suffix, "a_half");
  const bool half = padded || consume(suffix, "_half");
  const auto width = consumeWidth(suffix);
  const auto rounding = parseRounding(suffix, Rounding::NearestEven);
  if (!width || !rounding || offset != sizeType || !pointer.pointsToNumber() || pointer.width != 1) return {};
  if (half ? pointer.kind != Kind::Float || pointer.bits != 16 : !suffix.empty()) return {};
  return VectorAccess{
      {pointer.kind, pointer.bits, *width}, padded ? paddedWidth(*width) : *width, half, *rounding};
}

Expansion vectorLoad(std::string_view suffix, const std::vector<Parameter>& parameters) {
  const auto access =
      parameters.size() == 2 ? parseAccess(suffix, parameters[0], parameters[1]) : std::nullopt;
  if (!access) return {};
  return [access = *access](Site& site) -> Value* {
    llvm::Type* type = typeOf(site.getContext(), access.stored);
    Value* address = access.address(site, site.argument(0), site.argument(1));
    Value* value = site.CreateAlignedLoad(type, address, access.alignment());
    return access.half ? site.CreateFPExt(value, type->getWithNewType(site.getFloatTy())) : value;
  };
}

Expansion vectorStore(std::string_view suffix, const std::vector<Parameter>& parameters) {
  const auto access =
      parameters.size() == 3 ? parseAccess(suffix, parameters[1], parameters[2]) : std::nullopt;
  if (!access) return {};
  const Parameter& data = parameters[0];
  if (access->half ? !data.isFloat() || data.width != access->stored.width : data != access->stored)
    return {};
  return [access = *access](Site& site) {
    Value* value = site.argument(0);
    if (access.half)
      value = convertFloat(site, value, typeOf(site.getContext(), access.stored), access.rounding);
    site.CreateAlignedStore(value, access.address(site, site.argument(1), site.argument(2)),
                            access.alignment());
    return nullptr;
  };
}

/// Calls the functions of async_copies.cl.
Expansion groupCopy(const std::vector<Parameter>& parameters, bool strided) {
  if (parameters.size() != (strided ? 5 : 4) || !parameters[0].pointsToNumber() ||
      parameters[1] != parameters[0] || parameters[2] != sizeType || (strided && parameters[3] != sizeType)) {
    return {};
  }
  const unsigned size = parameters[0].bits / 8 * paddedWidth(parameters[0].width);
  return [size, strided](Site& site) {
    Value* to = site.CreateAddrSpaceCast(site.argument(0), site.getPtrTy(genericSpace));
    Value* from = site.CreateAddrSpaceCast(site.argument(1), site.getPtrTy(genericSpace));
    Value* count = site.argument(2);
    if (strided) {
      // The stride belongs to the global side.
      const bool gathers = site.argument(0)->getType()->getPointerAddressSpace() == localSpace;
      Value* stride = site.argument(3);
      Value* one = site.getInt64(1);
      site.call("__poclstatic_group_copy_" + std::to_string(size), site.getVoidTy(),
                {to, from, count, gathers ? one : stride, gathers ? stride : one});
    } else {
      site.call("__poclstatic_group_copy", site.getVoidTy(),
                {to, from, site.CreateMul(count, site.getInt64(size))});
    }
    return site.argument(site.argumentCount() - 1);
  };
}

}  // namespace

Expansion findTransfer(const Signature& signature) {
  std::string_view name = signature.name;
  const auto& parameters = signature.parameters;
  if (consume(name, "vload")) return vectorLoad(name, parameters);
  if (consume(name, "vstore")) return vectorStore(name, parameters);
  if (name == "async_work_group_copy") return groupCopy(parameters, false);
  if (name == "async_work_group_strided_copy") return groupCopy(parameters, true);
  // A hint, and hardware already fetches ahead of the runs of memory that it can name.
  if (name == "prefetch" && parameters.size() == 2 && parameters[0].pointsToNumber()) {
    return [](Site&) { return nullptr; };
  }
  return {};
}

}  // namespace poclstatic::builtins
