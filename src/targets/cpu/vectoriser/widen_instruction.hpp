#pragma once

#include "targets/cpu/vectoriser/widen.hpp"

namespace poclstatic::cpu {

/// Emits any instruction but a phi or a terminator for the work-items of a mask.
void widenInstruction(llvm::Instruction& instruction, const Mask& mask, TileValues& values,
                      const MemoryTraits& memory);

/// One register of one row of an instruction, on its way to becoming code.
struct Piece {
  llvm::Instruction& instruction;
  TileValues& values;
  const Mask& mask;
  unsigned row;
  unsigned reg;

  llvm::Value* operand(unsigned index) const { return values.part(instruction.getOperand(index), row, reg); }
  llvm::Value* active() const { return values.active(mask, &instruction, row, reg); }
};

/// The instruction has a vector form that needs no call for each lane.
bool hasVectorForm(const llvm::Instruction& instruction);

/// Runs the instruction once for each active lane, in ascending order. Works for any instruction.
llvm::Value* emitPerLane(const Piece& piece);
/// A load or store whose address varies by lane.
llvm::Value* emitAccess(const Piece& piece, const MemoryTraits& memory);
/// A load or store whose rows lie side by side in memory, and whose lanes do not.
bool transposes(const llvm::Instruction& instruction, const TileShapes& shapes, const MemoryTraits& memory);
/// All the rows of such an access at once, for one register of a full tile.
void emitTransposed(llvm::Instruction& access, TileValues& values, const Mask& mask, unsigned reg,
                    const MemoryTraits& memory);
llvm::Value* emitAtomic(const Piece& piece);
/// A sub-group primitive, whose result may be a part or a lead.
llvm::Value* emitCrossLane(const Piece& piece);

}  // namespace poclstatic::cpu
