// How generated code finds its place in a block, and meets the block's other threads.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <array>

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

}  // namespace poclstatic::cuda
