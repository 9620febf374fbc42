// How generated code finds its place in a block, and meets the block's other threads.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <array>

#include "compiler/ir.hpp"
#include "targets/cuda/codegen/variant.hpp"

namespace poclstatic::cuda {

inline constexpr std::array threadIndex{llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x,
                                        llvm::Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                        llvm::Intrinsic::nvvm_read_ptx_sreg_tid_z};
inline constexpr std::array blockSize{llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                                      llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                                      llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_z};
inline constexpr std::array blockIndex{llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                                       llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                       llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

inline llvm::Value* emitBarrier(llvm::IRBuilderBase& builder) {
  return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
}

inline bool meetsOtherThreads(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->isConvergent();
}

/// An access that another thread may be waiting for, or that waits for one.
inline bool isSignal(const llvm::Instruction& instruction) {
  return (instruction.isAtomic() && !llvm::isa<llvm::FenceInst>(instruction)) || instruction.isVolatile();
}

/// Loads a field of the GridParameters, or its low bits.
inline llvm::LoadInst* gridField(llvm::IRBuilderBase& builder, llvm::Value& grid, llvm::Type* type,
                                 size_t offset) {
  return builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &grid, offset));
}

/// Counted over all of the launch's grids.
inline llvm::Value* blockNumber(llvm::IRBuilderBase& builder, llvm::Value& grid, llvm::Type* type,
                                unsigned axis) {
  llvm::LoadInst* first =
      gridField(builder, grid, type, offsetof(GridParameters, firstGroup) + axis * sizeof(size_t));
  return builder.CreateAdd(builder.CreateZExt(builder.CreateIntrinsic(blockIndex[axis], {}), type), first, "",
                           true, true);
}

inline llvm::SmallVector<llvm::GlobalVariable*> localVariables(llvm::Module& module) {
  return llvm::filter_to_vector(
      llvm::make_pointer_range(module.globals()),
      [](const llvm::GlobalVariable* variable) { return variable->getAddressSpace() == localSpace; });
}

inline llvm::GlobalVariable* newSharedBytes(llvm::Module& module, uint64_t size, llvm::Align alignment) {
  llvm::Type* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), size);
  auto* variable = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                            llvm::UndefValue::get(type), "bytes", nullptr,
                                            llvm::GlobalValue::NotThreadLocal, localSpace);
  variable->setAlignment(alignment);
  return variable;
}

}  // namespace poclstatic::cuda
