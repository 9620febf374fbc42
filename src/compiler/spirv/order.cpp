#include "compiler/spirv/order.hpp"

#include <algorithm>

namespace poclstatic::spirv {
namespace {

struct Block {
  std::span<const Instruction> instructions;
  std::vector<uint32_t> targetsToVisit;
  bool reached = false;
};

std::vector<uint32_t> targetsOf(const Instruction& terminator) {
  if (terminator.opcode == spv::OpBranch) return {terminator.word(0)};
  if (terminator.opcode == spv::OpBranchConditional) return {terminator.word(1), terminator.word(2)};
  std::vector<uint32_t> targets;
  if (terminator.opcode == spv::OpSwitch) {
    for (size_t i = 1; i < terminator.operands.size(); i += terminator.caseWords + 1) {
      targets.push_back(terminator.word(i));
    }
  }
  return targets;
}

/// The body begins with OpLabel.
void sortBody(std::span<Instruction> body) {
  std::vector<Block> blocks;
  std::map<uint32_t, size_t> indexOfLabel;
  for (auto first = body.begin(); first != body.end();) {
    const auto last = std::ranges::find(first + 1, body.end(), spv::OpLabel, &Instruction::opcode);
    indexOfLabel[first->resultId] = blocks.size();
    blocks.push_back({{first, last}, targetsOf(last[-1])});
    first = last;
  }

  std::vector<const Block*> postorder;
  std::vector<Block*> path{blocks.data()};
  blocks[0].reached = true;
  while (!path.empty()) {
    Block& block = *path.back();
    if (block.targetsToVisit.empty()) {
      postorder.push_back(&block);
      path.pop_back();
      continue;
    }
    const auto target = indexOfLabel.find(block.targetsToVisit.back());
    block.targetsToVisit.pop_back();
    if (target != indexOfLabel.end() && !std::exchange(blocks[target->second].reached, true)) {
      path.push_back(&blocks[target->second]);
    }
  }

  std::ranges::reverse(postorder);
  for (const Block& block : blocks) {
    if (!block.reached) postorder.push_back(&block);
  }
  std::vector<Instruction> sorted;
  for (const Block* block : postorder) {
    sorted.insert(sorted.end(), block->instructions.begin(), block->instructions.end());
  }
  std::ranges::copy(sorted, body.begin());
}

}  // namespace

bool isProgramScopeVariable(const Instruction& instruction) {
  return instruction.opcode == spv::OpVariable && instruction.word(0) != spv::StorageClassFunction;
}

void hoistVariables(std::span<Instruction> module) {
  const std::span declarations(module.begin(),
                               std::ranges::find(module, spv::OpFunction, &Instruction::opcode));
  std::map<uint32_t, const uint32_t*> pointerTypes;
  for (const Instruction& instruction : declarations) {
    if (instruction.opcode == spv::OpTypePointer)
      pointerTypes[instruction.resultId] = instruction.words.data();
  }
  std::ranges::sort(declarations, {}, [&](const Instruction& instruction) {
    const uint32_t* own = instruction.words.data();
    const auto type =
        isProgramScopeVariable(instruction) ? pointerTypes.find(instruction.typeId) : pointerTypes.end();
    return std::pair(type == pointerTypes.end() ? own : type->second, own);
  });
}

void sortBlocks(std::span<Instruction> module) {
  for (auto next = module.begin();;) {
    const auto first = std::ranges::find(next, module.end(), spv::OpLabel, &Instruction::opcode);
    if (first == module.end()) return;
    next = std::ranges::find(first, module.end(), spv::OpFunctionEnd, &Instruction::opcode);
    sortBody({first, next});
  }
}

}  // namespace poclstatic::spirv
