#pragma once

#include <llvm/IR/Instructions.h>

#include "targets/cpu/vectoriser/tile_values.hpp"

namespace poclstatic::cpu {

/// How the lanes of a load or store lie in memory.
struct Access {
  enum class Pattern : uint8_t {
    Uniform,
    Contiguous,
    Reversed,
    Interleaved,  // close enough to be read as whole vectors and shuffled
    Strided,      // at a constant distance
    Scattered,
  };

  /// Several `rows` of a tile that lie side by side in memory count as components.
  Access(const llvm::Instruction& instruction, Shape address, unsigned rows = 1);

  llvm::Type* element;
  unsigned elementSize;
  unsigned components;  // elements for each work-item
  unsigned period = 0;  // elements from one work-item to the next, when interleaved
  Pattern pattern = Pattern::Scattered;
};

/// The bytes from a uniform pointer on that a load can reach, if they fit a few registers.
struct Table {
  llvm::Value* base;
  uint64_t bytes;
};
std::optional<Table> tableOf(const llvm::Instruction& load, const TileShapes& shapes, const VectorUnit& unit);

/// A load that is worth the code that reads its table into registers.
void markLookup(llvm::Instruction& load);
bool isLookup(const llvm::Instruction& load);

/// A gather or scatter whose addresses are usually contiguous, so that it pays to look.
void markOftenContiguous(llvm::Instruction& access);
bool isOftenContiguous(const llvm::Instruction& access);

/// A store that would rather bypass the cache, where it writes whole lines.
void markStreaming(llvm::Instruction& store);
bool isStreaming(const llvm::Instruction& store);

}  // namespace poclstatic::cpu
