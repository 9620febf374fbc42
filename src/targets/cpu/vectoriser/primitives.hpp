#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

#include "compiler/ir.hpp"

namespace poclstatic::cpu {

/// The calls that stand for a work-item's surroundings until the driver binds them.
enum class Primitive : uint8_t {
  // Declared by builtins/primitives.h.
  GlobalId,
  LocalId,
  GroupId,
  GlobalSize,
  LocalSize,
  EnqueuedLocalSize,
  GroupCount,
  GlobalOffset,
  WorkDim,
  GroupScratch,
  SubGroupMaxSize,
  SubGroupLocalId,
  IsLocal,
  IsPrivate,
  InvariantLoad,
  ImageFormat,
  ProgramData,
  PrintfBuffer,
  EnqueueContext,
  Barrier,
  SubGroupBarrier,
  Ballot,
  Shuffle,
  Reduce,  // the index is a Combine
  Scan,
  // The code generator's own.
  Argument,       // by number
  LocalVariable,  // by offset
  ContextField,   // by offset in LaunchContext
  Arena,
  GroupState,  // where work-items keep what crosses a barrier
  Item,        // the coordinate that the driver walks, by axis
  TileLane,    // the work-item's place among those that run together
  TileSize,
  Slot,     // the address of a group-uniform value that crosses a barrier, by number
  Restore,  // what that slot held when the region began
  First,    // the operand as the tile's first work-item has it, along the axes in the index's bits
  Expect,   // abandons the tile unless the operand is true
};

/// A Barrier with this index is a pause: those that reach it go on before the others, who do not wait for
/// it. A kernel has at most one, in an outermost loop.
inline constexpr uint32_t pauseIndex = 1;

enum class Combine : uint8_t { Add, Mul, Min, Max, UMin, UMax, And, Or, Xor };

struct PrimitiveCall {
  Primitive kind;
  uint32_t index;
};

/// Recognises the library's primitives by name and gives them their exact effects.
void markPrimitives(llvm::Module& module);

std::optional<PrimitiveCall> asPrimitive(const llvm::Function& function);
std::optional<PrimitiveCall> primitiveOf(const llvm::Value* value);
bool isPrimitive(const llvm::Value* value, Primitive kind);
bool isBarrier(const llvm::Instruction& instruction);
llvm::SmallVector<llvm::Instruction*> barriersOf(llvm::Function& function);
bool isPause(const llvm::Instruction& instruction);
/// The primitive depends on which work-items run it together.
bool isCrossLane(Primitive kind);

llvm::CallInst* callPrimitive(llvm::IRBuilderBase& builder, Primitive kind, uint32_t index,
                              llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands = {});

/// Replaces each primitive call for which `lower`, given a builder just before it, returns a value.
void lowerPrimitives(
    llvm::Function& function,
    llvm::function_ref<llvm::Value*(PrimitiveCall, llvm::CallInst&, llvm::IRBuilderBase&)> lower);

bool usesPrimitive(const llvm::Function& function, llvm::function_ref<bool(Primitive)> matches);

}  // namespace poclstatic::cpu
