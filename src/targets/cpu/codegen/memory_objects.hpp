#pragma once

#include <llvm/IR/Function.h>

#include "targets/cpu/codegen/facts.hpp"

namespace poclstatic::cpu {

/// Tells LLVM which object each access touches, wherever that is certain. Unlike `noalias`, this lets
/// nothing move across a barrier.
void nameObjects(llvm::Function& body, Assumptions& assumptions, bool tuned);

/// The kernel reaches no global memory but its arguments' and the program's.
bool staysInKnownObjects(const llvm::Function& body);

/// Applications pass memory that is less aligned than its wide types, and unaligned moves cost no more.
void relaxAlignment(llvm::Function& function);

/// One thread runs a whole group, so an atomic on local memory needs no lock. Call it on the driver,
/// once lanes have taken their turns.
void unlockLocalAtomics(llvm::Function& driver);

}  // namespace poclstatic::cpu
