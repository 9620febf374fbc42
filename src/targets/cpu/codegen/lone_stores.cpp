#include "targets/cpu/codegen/lone_stores.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace poclstatic::cpu {

using namespace llvm;
using namespace llvm::PatternMatch;

void unmaskLoneStores(Function& function) {
  for (Instruction& store : make_early_inc_range(instructions(function))) {
    Value* data = nullptr;
    Value* address = nullptr;
    Constant* mask = nullptr;
    if (!match(&store,
               m_Intrinsic<Intrinsic::masked_store>(m_Value(data), m_Value(address), m_ImmConstant(mask))))
      continue;
    const auto lanes = to_vector(
        make_filter_range(seq(cast<FixedVectorType>(mask->getType())->getNumElements()),
                          [&](unsigned lane) { return mask->getAggregateElement(lane)->isOneValue(); }));
    if (lanes.size() != 1) continue;
    IRBuilder<> builder(&store);
    Value* element = builder.CreateExtractElement(data, lanes.front());
    builder
        .CreateAlignedStore(element, builder.CreateConstGEP1_32(element->getType(), address, lanes.front()),
                            Align(1))
        ->setAAMetadata(store.getAAMetadata());
    store.eraseFromParent();
  }
}

}  // namespace poclstatic::cpu
