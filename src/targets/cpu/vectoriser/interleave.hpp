#pragma once

#include "targets/cpu/vectoriser/tile_values.hpp"

namespace poclstatic::cpu {

using Vectors = llvm::SmallVector<llvm::Value*, 16>;

Vectors slice(Builder& builder, llvm::Value* whole, unsigned width);
llvm::Value* concatenate(Builder& builder, llvm::ArrayRef<llvm::Value*> vectors);

/// Turns n vectors as they lie in memory into one for each of n components.
Vectors deinterleave(Builder& builder, const Vectors& vectors, unsigned width);
Vectors interleave(Builder& builder, const Vectors& components, unsigned width);

}  // namespace poclstatic::cpu
