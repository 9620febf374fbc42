#pragma once

#include <llvm/IR/Function.h>

#include <map>

#include "targets/cpu/codegen/facts.hpp"

namespace poclstatic::cpu {

/// Tells LLVM which object each access touches, wherever that is certain. Unlike `noalias`, this lets
/// nothing move across a barrier.
void nameObjects(llvm::Function& body, Assumptions& assumptions, bool tuned);

/// Null for anything but a load, a store or an atomic.
const llvm::Value* addressOf(const llvm::Instruction& access);

bool isInLocalMemory(const llvm::Value* address);

/// Every access to each buffer that no other pointer can reach. Needs nameObjects.
std::map<uint32_t, std::vector<llvm::Instruction*>> accessesByUnaliasedArgument(llvm::Function& body);

/// Lets the stores to buffers that are never read bypass the cache, if the launch could not fit in it.
void markStreamingStores(llvm::Function& body, Assumptions& assumptions);

/// Neighbouring work-items often take neighbouring pixels or packets, by way of floating-point coordinates
/// or a ring's indices, which no analysis follows.
void markPixelsAndPackets(llvm::Function& body, const KernelInfo& kernel);

/// The kernel reaches no global memory but its arguments' and the program's.
bool staysInKnownObjects(const llvm::Function& body);

/// Applications pass memory that is less aligned than its wide types, and unaligned moves cost no more.
void relaxAlignment(llvm::Function& function);

/// One thread runs a whole group, so an atomic on local memory needs no lock. Call it on the driver,
/// once lanes have taken their turns.
void unlockLocalAtomics(llvm::Function& driver);

}  // namespace poclstatic::cpu
