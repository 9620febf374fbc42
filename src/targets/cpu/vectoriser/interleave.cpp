#include "targets/cpu/vectoriser/interleave.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace poclstatic::cpu {

using namespace llvm;

Vectors slice(Builder& builder, Value* whole, unsigned width) {
  Vectors slices;
  for (unsigned at = 0; at < cast<FixedVectorType>(whole->getType())->getNumElements(); at += width) {
    slices.push_back(builder.CreateShuffleVector(whole, createSequentialMask(at, width, 0)));
  }
  return slices;
}

Value* concatenate(Builder& builder, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(builder, vectors);
}

// Halving the problem each time takes n log n shuffles of two registers.
Vectors deinterleave(Builder& builder, const Vectors& vectors, unsigned width) {
  const unsigned count = vectors.size();
  Vectors components(count);
  if (count % 2 != 0) {
    Value* whole = concatenate(builder, vectors);
    for (unsigned index = 0; index < count; ++index) {
      components[index] = builder.CreateShuffleVector(whole, createStrideMask(index, count, width));
    }
    return components;
  }
  for (const unsigned parity : {0, 1}) {
    Vectors half;
    for (unsigned at = 0; at < count; at += 2) {
      half.push_back(
          builder.CreateShuffleVector(vectors[at], vectors[at + 1], createStrideMask(parity, 2, width)));
    }
    for (const auto& [index, component] : enumerate(deinterleave(builder, half, width))) {
      components[2 * index + parity] = component;
    }
  }
  return components;
}

Vectors interleave(Builder& builder, const Vectors& components, unsigned width) {
  const unsigned count = components.size();
  if (count % 2 != 0) {
    Value* whole = concatenate(builder, components);
    return slice(builder, builder.CreateShuffleVector(whole, createInterleaveMask(width, count)), width);
  }
  Vectors halves[2];
  for (const auto& [index, component] : enumerate(components)) halves[index % 2].push_back(component);
  const auto zipped = createInterleaveMask(width, 2);
  Vectors vectors;
  for (const auto& [even, odd] :
       zip(interleave(builder, halves[0], width), interleave(builder, halves[1], width))) {
    vectors.push_back(builder.CreateShuffleVector(even, odd, ArrayRef(zipped).take_front(width)));
    vectors.push_back(builder.CreateShuffleVector(even, odd, ArrayRef(zipped).take_back(width)));
  }
  return vectors;
}

}  // namespace poclstatic::cpu
