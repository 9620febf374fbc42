#include "targets/cpu/vectoriser/access.hpp"

#include <llvm/IR/DataLayout.h>

#include "targets/cpu/vectoriser/values.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {
constexpr StringLiteral oftenContiguousName = "poclstatic.often_contiguous";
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

void markOftenContiguous(Instruction& access) {
  access.setMetadata(oftenContiguousName, MDNode::get(access.getContext(), {}));
}

void markStreaming(Instruction& store) {
  store.setMetadata(streamingName, MDNode::get(store.getContext(), {}));
}

bool isStreaming(const Instruction& store) { return store.hasMetadata(streamingName); }

bool isOftenContiguous(const Instruction& access) { return access.hasMetadata(oftenContiguousName); }

}  // namespace poclstatic::cpu
