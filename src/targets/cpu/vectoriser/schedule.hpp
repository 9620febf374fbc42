#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <optional>
#include <vector>

namespace poclstatic::cpu {

/// The order in which work-items that run together visit a function's blocks. It is topological, and
/// each loop, like the blocks that each block dominates, is contiguous in it. Needs normaliseControlFlow.
class BlockOrder {
 public:
  struct Node {
    llvm::BasicBlock* block = nullptr;  // null at the end of a loop and of the function
    std::optional<unsigned> repeats;    // at the end of a loop, its header
    unsigned anchor = 0;                // the nearest dominator outside any loop that this node is not in
    bool isAnchor = false;
    bool isRare = false;                        // behind a branch that __builtin_expect says is not taken
    llvm::SmallVector<unsigned, 2> successors;  // a back edge leads to the end of its loop
  };

  explicit BlockOrder(llvm::Function& function);

  const std::vector<Node>& nodes() const { return nodes_; }
  unsigned positionOf(const llvm::BasicBlock* block) const { return positions_.lookup(block); }
  const llvm::LoopInfo& loops() const { return loops_; }
  const llvm::DominatorTree& dominators() const { return dominators_; }

  /// A range over the blocks, in order.
  auto blocks() const {
    return llvm::map_range(llvm::make_filter_range(nodes_, [](const Node& node) { return node.block; }),
                           [](const Node& node) { return node.block; });
  }

 private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> positions_;
};

/// How control moves through a BlockOrder when some branches divide the work-items: always to the first
/// node at which any may be waiting. Other branches stay branches (Moll and Hack's partial
/// linearisation).
class Schedule {
 public:
  struct Edge {
    unsigned next = 0;    // where control goes after this edge
    bool merges = false;  // others may be waiting at its target already
  };
  struct Step {
    bool divides = false;
    bool inherits = true;            // has exactly its anchor's work-items
    bool complete = true;            // has all that entered the function
    std::optional<unsigned> skipTo;  // set when it may have none
    llvm::SmallVector<Edge, 2> edges;
  };

  /// `varies` is asked about each conditional branch.
  Schedule(const BlockOrder& order, llvm::function_ref<bool(const llvm::Value*)> varies);

  const Step& operator[](unsigned position) const { return steps_[position]; }
  /// Work-items may arrive along different edges, or in different rounds of a loop.
  bool merges(unsigned position) const { return merges_[position]; }

 private:
  std::vector<Step> steps_;
  std::vector<bool> merges_;
};

}  // namespace poclstatic::cpu
