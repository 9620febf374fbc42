#include "targets/cpu/vectoriser/access.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/Support/KnownBits.h>

#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {
constexpr StringLiteral oftenContiguousName = "poclstatic.often_contiguous";
constexpr StringLiteral lookupName = "poclstatic.lookup";
constexpr StringLiteral streamingName = "poclstatic.streaming";
}  // namespace

Access::Access(const Instruction& instruction, Shape address, unsigned rows) {
  Type* type = getLoadStoreType(&instruction);
  element = type->getScalarType();
  elementSize = std::max<unsigned>(1, instruction.getDataLayout().getTypeStoreSize(element));
  components = componentsOf(type) * rows;
  if (!address.isAffine()) return;

  const int64_t size = elementSize;
  const int64_t elements = address.stride % size == 0 ? address.stride / size : 0;
  if (address.stride == 0) {
    pattern = Pattern::Uniform;
  } else if (components == 1 && std::abs(elements) == 1) {
    pattern = elements == 1 ? Pattern::Contiguous : Pattern::Reversed;
  } else if (elements >= components &&
             elements <= std::clamp(2 * components, 4U, std::max(16U, components))) {
    pattern = Pattern::Interleaved;
    period = elements;
  } else {
    pattern = Pattern::Strided;
  }
}

std::optional<Table> tableOf(const Instruction& load, const TileShapes& shapes, const VectorUnit& unit) {
  constexpr uint64_t mostRegisters = 4;
  const auto* element = isa<LoadInst>(load) ? dyn_cast<GetElementPtrInst>(load.getOperand(0)) : nullptr;
  if (!element || element->getNumIndices() != 1 || shapes.variesByLane(element->getOperand(0)))
    return std::nullopt;
  const DataLayout& layout = load.getDataLayout();
  const uint64_t size = layout.getTypeStoreSize(load.getType());
  const uint64_t pitch = layout.getTypeAllocSize(element->getSourceElementType());
  if (load.getType()->isVectorTy() || size > sizeof(uint32_t) || pitch % size != 0) return std::nullopt;
  const KnownBits index = computeKnownBits(element->getOperand(1), layout);
  const uint64_t last = index.isNonNegative() ? index.getMaxValue().getLimitedValue(UINT16_MAX) : UINT16_MAX;
  uint64_t bytes = last * pitch + size;
  if (const auto* variable = dyn_cast<GlobalVariable>(element->getOperand(0)))
    bytes = std::min<uint64_t>(bytes, layout.getTypeAllocSize(variable->getValueType()));
  if (bytes == 0 || bytes > mostRegisters * unit.registerBytes) return std::nullopt;
  return Table{element->getOperand(0), alignTo(bytes, unit.registerBytes)};
}

void markLookup(Instruction& load) { load.setMetadata(lookupName, MDNode::get(load.getContext(), {})); }

bool isLookup(const Instruction& load) { return load.hasMetadata(lookupName); }

void markOftenContiguous(Instruction& access) {
  access.setMetadata(oftenContiguousName, MDNode::get(access.getContext(), {}));
}

void markStreaming(Instruction& store) {
  store.setMetadata(streamingName, MDNode::get(store.getContext(), {}));
}

bool isStreaming(const Instruction& store) { return store.hasMetadata(streamingName); }

bool isOftenContiguous(const Instruction& access) { return access.hasMetadata(oftenContiguousName); }

}  // namespace poclstatic::cpu
