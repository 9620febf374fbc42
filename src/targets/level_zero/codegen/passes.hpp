// The steps from the neutral module to the IR that LLVM's SPIR-V back end gets, in the order in which they
// run. It has to guess what each pointer points to, and drops or miscompiles much that other back ends
// legalise, so it is given little but scalars of the usual widths.
#pragma once

#include <llvm/IR/InstIterator.h>

#include "targets/gpu/codegen/passes.hpp"
#include "targets/level_zero/codegen/code.hpp"

namespace poclstatic::level_zero {

/// Leaves the transcendental functions to the driver, whose library is as accurate as OpenCL asks.
void useDriverMath(llvm::Module& module);

/// Makes a function that unpacks the arguments and calls the kernel. It has no parameters yet.
llvm::Function* makeEntry(llvm::Function& kernel, const KernelInfo& info);
/// Lowers the primitives, which must all have been inlined into the entry.
void lowerPrimitives(llvm::Function& entry, unsigned subGroupSize, bool nonUniformGroups, Code& code);
llvm::Value* lowerSubGroupCall(llvm::IRBuilderBase& builder, llvm::StringRef name, llvm::CallInst& call,
                               unsigned size, bool nonUniformGroups);
/// Moves the constants, which only the entry may name, into the table. SPIR-V's own are slow to compile,
/// cannot be cast to generic, and have at most 65,532 elements.
void tabulateConstants(llvm::Function& entry, Code& code);
/// Replaces the entry with one that has a parameter for each word that it still reads.
llvm::Function* bindParameters(llvm::Function& entry, Code& code);

/// Spells out each atomic, since the back end leaves out which memory it orders.
void lowerAtomics(llvm::Function& function);
/// Turns copies and fills into loops, and drops hints.
void lowerMemoryIntrinsics(llvm::Function& function);
/// Takes apart structures, arrays and the casts that change a vector's length.
void splitComposites(llvm::Function& function);
/// For scalars. Throws Error for an intrinsic that SPIR-V lacks.
void lowerArithmeticIntrinsics(llvm::Function& function);
bool dividesExactly(const llvm::Function& function);
bool isUsualNumber(const llvm::Type* type);
/// Computes in the next usual width, between extensions and truncations.
void widenOddIntegers(llvm::Function& function);
/// Leaves pointers only on the way from a variable, a parameter of the entry or an integer to an access.
/// Everywhere else an address is an integer, and constant memory is global memory.
void simplifyPointers(llvm::Module& module);
/// Makes each extension of a truncation a mask or a pair of shifts.
void cancelTruncations(llvm::Function& function);

/// How a parameter of such a number is written in a symbol.
std::string_view mangled(builtins::Kind kind, unsigned bits);
/// Calls what the back end turns into the instruction or built-in variable of that name. A pointer among the
/// operands points to the last operand's type, or to the result's if there is one; to bytes, if that is a
/// pointer.
llvm::Value* callSpirv(llvm::IRBuilderBase& builder, const llvm::Twine& name, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> operands = {});

/// Gives each instruction, once, to a function that returns what replaces it, or null to keep it. Anything
/// but null erases an instruction that has no value.
void rewrite(llvm::Function& function,
             llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&, llvm::Instruction&)> replacement);
/// A phi of what `convert` makes of the other's values. Leaves the builder after the block's phis.
llvm::Value* convertPhi(llvm::IRBuilderBase& builder, llvm::PHINode& phi, llvm::Type* type,
                        llvm::function_ref<llvm::Value*(llvm::Value*)> convert);

[[noreturn]] void refuse(const llvm::Twine& what);

}  // namespace poclstatic::level_zero
