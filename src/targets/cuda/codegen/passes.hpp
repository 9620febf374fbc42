// The steps from the neutral module to NVPTX's IR, in the order in which they run.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "targets/cuda/codegen/variant.hpp"
#include "targets/gpu/codegen/passes.hpp"

namespace poclstatic::cuda {

/// Makes every pointer generic, as in CUDA C++, and leaves it to LLVM to infer the address spaces again.
/// OpenCL's null is then null in each of them, which the first byte of shared memory is not.
void flattenAddressSpaces(llvm::Module& module);

/// Gives a built-in the hardware's instructions, if they are as accurate as OpenCL asks.
void useHardwareMath(llvm::Function& function);
/// The same for the square roots and the divisions that need not be correctly rounded.
void useHardwareRoots(llvm::Function& function);
void useHardwareDivision(llvm::Function& function);
/// One instruction adds the distance between two integers to a third.
void useHardwareDistances(llvm::Function& function);

/// Marks the calls that OpenCL requires all of a sub-group to make together, while they still have their
/// names.
void markUniformCalls(llvm::Function& function);

/// Makes the function that the driver launches, which unpacks its parameters and calls the kernel.
llvm::Function* makeEntry(llvm::Function& kernel, const KernelInfo& info, const Facts& facts);
/// Has any other function copy its `byval` parameters itself. With short pointers, the back end cannot.
void passByReference(llvm::Function& function);
/// The start of dynamic shared memory, plus an offset.
llvm::Value* dynamicShared(llvm::IRBuilderBase& builder, llvm::Value* offset);

/// Lowers the primitives, which must all have been inlined into the entry, and notes what they need.
void lowerPrimitives(llvm::Function& entry, const KernelInfo& info, const Facts& facts, Variant& variant);
/// Those of sub-groups, which come last.
void lowerSubGroupCalls(llvm::Function& entry, unsigned size);
void replacePrimitive(llvm::IRBuilderBase& builder, llvm::CallInst& call, llvm::Value* value);

/// The parameter whose memory a value is loaded from, or null.
const llvm::Argument* parameterReadBy(const llvm::Value& value);
/// Marks the buffers that the optimiser may treat as this work-item's alone.
void markUnaliased(llvm::Function& entry, const Facts& facts);
/// Whether the function has loops and sizeable private arrays. Those leave memory only if the loops are
/// unrolled, which is often worth a factor of ten.
bool loopsOverArrays(llvm::Function& function);
/// Makes selects of the accesses that keep a short private array in memory. Returns whether there were any.
bool unrollShortArrays(llvm::Function& function);
/// For a kernel that has no use for groups: how many threads of a warp should lie in one row.
size_t chooseWarpWidth(llvm::Function& entry);

/// Until `coarsen` has run, calls of this stand for a position along the coarse axis: the group's if the
/// kernel uses groups, or else the work-item's. They are given the block's number, its size and the thread's
/// number.
inline constexpr const char* positionName = "item.position";
inline bool isPosition(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == positionName;
}
/// Gives each thread several work-items where that pays, and notes how many. If it is forced, they are as
/// many as there is room for, wherever that is possible. Returns whether it has.
bool coarsen(llvm::Function& entry, const Facts& facts, bool isForced, Variant& variant);
/// Whether the accesses of work-items that are neighbours would merge into wide ones.
bool mergesWithNeighbours(llvm::Function& entry);

/// A small buffer that the kernel only adds to. Each block does that in shared memory, and adds its sums
/// once.
class Tally {
 public:
  /// Only if the kernel has no other atomics.
  static std::optional<Tally> find(llvm::Function& entry, const Facts& facts);
  const Facts::Value& bound() const { return bound_; }
  /// Moves the additions to shared memory. All of a block's threads must `clear` before them and `flush`
  /// after.
  void redirect();
  void clear(llvm::IRBuilderBase& builder) const;
  void flush(llvm::IRBuilderBase& builder) const;

 private:
  Tally(llvm::Argument& buffer, const Facts::Value& bound) : buffer_(&buffer), bound_(bound) {}

  llvm::Argument* buffer_;
  Facts::Value bound_;
  llvm::SmallVector<llvm::AtomicRMWInst*> additions_;
  llvm::GlobalVariable* counts_ = nullptr;
};

enum class Unrolling : uint8_t { Whole, Any };
/// Asks for more unrolling than LLVM would choose, where the program has not chosen itself.
void planUnrolling(llvm::Function& function, Unrolling kind);
void unrollStridedLoops(llvm::Function& function);
/// The assembler's time grows with the code that it is given, and that it unrolls itself.
void forbidUnrolling(llvm::Function& function);

/// Starts the loads of read-only buffers before the stores, barriers and divisions that precede them.
void hoistLoads(llvm::Function& entry);
/// The back end would copy or fill a large object byte by byte.
void splitBlockTransfers(llvm::Function& function);
/// Turns a switch between short computations into selects, since a warp takes its lanes' cases one by one.
void flattenSwitches(llvm::Function& function);
/// Asked to store the low byte of a half's register, NVIDIA's assembler (13.0) converts its value instead.
void protectHalfBytes(llvm::Function& function);
/// Gives atomics PTX's scopes, and spells out their order with fences where the back end would drop it.
void orderAtomics(llvm::Function& function, bool flushesDenormals);

}  // namespace poclstatic::cuda
