#include "targets/cuda/codegen/control_flow.hpp"

#include <llvm/ADT/DepthFirstIterator.h>

namespace poclstatic::cuda {

using namespace llvm;

namespace {

/// Whether no way from the first block ends the loop's round before it comes to the second.
bool staysInRound(BasicBlock* from, BasicBlock* to, const Loop* loop) {
  df_iterator_default_set<BasicBlock*> seen;
  seen.insert(to);
  return !loop || none_of(depth_first_ext(from, seen), [&](const BasicBlock* block) {
    return loop->isLoopLatch(block) || loop->isLoopExiting(block);
  });
}

}  // namespace

ControlFlow::ControlFlow(Function& function) : dominators(function), loops(dominators) {
  const PostDominatorTree postDominators(function);
  for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
    BasicBlock* block = node->getBlock();
    const Loop* loop = loops.getLoopFor(block);
    const DomTreeNode* above = node->getIDom();
    while (above && !loops.isLoopHeader(block) && loops.getLoopFor(above->getBlock()) != loop)
      above = above->getIDom();
    const bool follows = above && !loops.isLoopHeader(block) &&
                         postDominators.dominates(block, above->getBlock()) &&
                         staysInRound(above->getBlock(), block, loop);
    BasicBlock* top = follows ? topOf(above->getBlock()) : block;
    tops_[block] = top;
  }
}

}  // namespace poclstatic::cuda
