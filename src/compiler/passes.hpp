#pragma once

// The passes that every target shares, in the order in which they run.

#include <string>
#include <vector>

#include "compiler/ir.hpp"
#include "runtime/module.hpp"

namespace poclstatic {

/// Replaces the SPIR-V types of images, samplers, events and the like, which the SPIR-V reader and the
/// built-in library use, with the pointers that source is compiled to.
void lowerOpaqueTypes(llvm::Module& module);

/// The errors, one to a line, that keep a linked module from running: undefined functions and variables,
/// recursion, and calls that no target can make.
std::string findLinkErrors(llvm::Module& module);

/// Makes each call of printf append a record to the buffer of runtime/printf.hpp.
std::vector<PrintfCall> lowerPrintf(llvm::Module& module);

/// Moves the program-scope variables into one block that all kernels and their variants share. Constants
/// stay in the code, unless they hold an address or the block holds theirs. Throws Error.
ProgramData lowerProgramData(llvm::Module& module);

KernelInfo describeKernel(llvm::Function& kernel, References& references);

/// Starts scalar variables at zero. LLVM may delete a branch on an uninitialised value, with all that
/// leads to it, whereas on a GPU such a kernel merely computes with whatever was there.
void initialiseVariables(llvm::Function& function);

/// Expands the __poclstatic_cast functions, and casts the arguments of a call whose callee spells the
/// opaque types differently.
void lowerCasts(llvm::Module& module);

/// Makes integer division total. OpenCL lets x / 0 and MIN / -1 give any value, whereas LLVM treats them
/// as undefined and processors trap, so this runs before any optimisation.
void guardDivisions(llvm::Function& function);

/// Withdraws the promises that values are initialised and finite. Kernels built with
/// -cl-fast-relaxed-math commonly start a search at INFINITY, and expect it to compare as usual.
void dropValuePromises(llvm::Function& function);

}  // namespace poclstatic
