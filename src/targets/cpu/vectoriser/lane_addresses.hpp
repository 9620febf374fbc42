#pragma once

#include "targets/cpu/vectoriser/widen_instruction.hpp"

namespace poclstatic::cpu {

struct IndexedArray {
  llvm::Value* base;
  llvm::Value* indices;  // signed, of 32 bits
  llvm::Type* element;
  int64_t size;
};

/// Emits the addresses of a piece of a load or store, in the forms that suit vector instructions.
class LaneAddresses {
 public:
  LaneAddresses(const Piece& piece, const MemoryTraits& memory)
      : piece_(piece),
        values_(piece.values),
        builder_(values_.builder),
        memory_(memory),
        pointer_(llvm::getLoadStorePointerOperand(&piece.instruction)) {}

  /// Where the first lane would be, if the stride is certain to hold for the active ones.
  llvm::Value* firstAddress() const;
  /// A base and 32-bit indices, of bytes or of the largest unit that they allow, where that is exact.
  std::optional<IndexedArray> narrowArray(bool inBytes) const;
  /// A vector of addresses, made from 32-bit indices if it can be, which halves its registers. For
  /// `words` they are rounded down, and what was taken off comes second.
  std::pair<llvm::Value*, llvm::Value*> narrowAddresses(bool words) const;

 private:
  /// An address that is exactly an element of one array for all lanes, however large that array is.
  std::optional<IndexedArray> indexedArray() const;
  /// A uniform pointer that the address derives from, within 2 GiB of it.
  llvm::Value* nearbyBase(llvm::SmallVectorImpl<llvm::GEPOperator*>& path) const;

  const Piece& piece_;
  TileValues& values_;
  Builder& builder_;
  const MemoryTraits& memory_;
  llvm::Value* const pointer_;
};

/// All these bytes can be read if any can.
llvm::Value* staysInPage(Builder& builder, llvm::Value* address, uint64_t bytes);

}  // namespace poclstatic::cpu
