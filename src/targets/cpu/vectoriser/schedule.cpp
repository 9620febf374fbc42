#include "targets/cpu/vectoriser/schedule.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

#include <map>

namespace poclstatic::cpu {

using namespace llvm;

namespace {

bool isUnexpected(const BasicBlock& block) {
  const BasicBlock* before = block.getSinglePredecessor();
  SmallVector<uint32_t, 2> weights;
  if (!before || !extractBranchWeights(*before->getTerminator(), weights) || weights.size() != 2)
    return false;
  const bool side = before->getTerminator()->getSuccessor(1) == &block;
  return weights[side] < weights[!side] / 1000;
}

}  // namespace

BlockOrder::BlockOrder(Function& function) : dominators_(function), loops_(dominators_) {
  // A block hangs from its dominator or, where that is in loops which the block is not in, follows them.
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> children;
  DenseMap<BasicBlock*, SmallVector<BasicBlock*, 2>> afterLoop;
  const ReversePostOrderTraversal<Function*> forward(&function);
  for (BasicBlock* block : drop_begin(forward)) {
    BasicBlock* dominator = dominators_[block]->getIDom()->getBlock();
    Loop* left = nullptr;
    for (Loop* loop = loops_.getLoopFor(dominator); loop && !loop->contains(block);
         loop = loop->getParentLoop()) {
      left = loop;
    }
    (left ? afterLoop[left->getHeader()] : children[dominator]).push_back(block);
  }

  struct Visit {
    BasicBlock* block;
    unsigned anchor;
    bool endsLoop = false;
  };
  DenseMap<BasicBlock*, unsigned> loopEnds;
  SmallVector<Visit> pending{{&function.getEntryBlock(), 0}};
  while (!pending.empty()) {
    const auto [block, anchor, endsLoop] = pending.pop_back_val();
    const unsigned position = nodes_.size();
    Node& node = nodes_.emplace_back();
    if (endsLoop) {
      node.repeats = positionOf(block);
      node.anchor = positionOf(loops_.getLoopFor(block)->getLoopLatch());
      loopEnds[block] = position;
    } else {
      node.block = block;
      node.anchor = anchor;
      node.isRare = nodes_[anchor].isRare || isUnexpected(*block);
      positions_[block] = position;
      if (loops_.isLoopHeader(block)) {
        for (BasicBlock* later : reverse(afterLoop[block])) pending.push_back({later, anchor});
        pending.push_back({block, 0, true});
      }
      for (BasicBlock* child : reverse(children[block])) pending.push_back({child, position});
    }
    nodes_[node.anchor].isAnchor = true;
  }

  const unsigned exit = nodes_.size();
  nodes_.emplace_back();
  for (auto [position, node] : enumerate(nodes_)) {
    if (!node.block) continue;
    for (BasicBlock* successor : successors(node.block)) {
      const unsigned target = positionOf(successor);
      node.successors.push_back(target > position ? target : loopEnds[successor]);
    }
    if (node.successors.empty()) node.successors.push_back(exit);
  }
}

namespace {

/// The nodes at which work-items may be waiting, each with the latest time at which any was left there.
/// Visiting a node is at twice its position; the earlier rounds of a loop are just before its header.
using Waiting = std::map<unsigned, unsigned>;

bool include(Waiting& waiting, unsigned node, unsigned time) {
  const auto [entry, added] = waiting.try_emplace(node, time);
  const bool later = entry->second < time;
  if (later) entry->second = time;
  return added || later;
}

bool anySince(const Waiting& waiting, unsigned position) {
  return any_of(waiting, [&](const auto& entry) { return entry.second >= 2 * position; });
}

}  // namespace

Schedule::Schedule(const BlockOrder& order, function_ref<bool(const Value*)> varies)
    : steps_(order.nodes().size()), merges_(steps_.size()) {
  std::vector<Waiting> waitingAt(steps_.size());
  const auto goToFirst = [&](const Waiting& waiting) {
    const unsigned next = waiting.begin()->first;
    for (const auto& [node, time] : drop_begin(waiting)) include(waitingAt[next], node, time);
    return next;
  };

  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto& [position, node] : enumerate(order.nodes())) {
      Step& step = steps_[position];
      const Waiting& waiting = waitingAt[position];
      const auto* branch = node.block ? dyn_cast<BranchInst>(node.block->getTerminator()) : nullptr;
      step.divides = branch && branch->isConditional() && varies(branch);
      step.inherits = !anySince(waiting, node.anchor);
      step.complete = step.inherits && steps_[node.anchor].complete;
      const bool isHeader = node.block && order.loops().isLoopHeader(node.block);
      if (!step.inherits && !isHeader) step.skipTo = goToFirst(waiting);
      if (node.repeats) {
        for (const auto& [other, time] : waiting) {
          changed |= include(waitingAt[*node.repeats], other, std::min(time, 2 * *node.repeats - 1));
        }
      }
      step.edges.clear();
      for (const unsigned target : node.successors) {
        Waiting after = waiting;
        for (const unsigned other : node.successors) {
          if (step.divides || other == target) include(after, other, 2 * position);
        }
        step.edges.push_back({goToFirst(after), waiting.contains(target)});
        if (step.edges.back().merges) merges_[target] = true;
      }
    }
  }
}

}  // namespace poclstatic::cpu
