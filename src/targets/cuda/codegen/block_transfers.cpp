#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/cuda/codegen/passes.hpp"

namespace poclstatic::cuda {

using namespace llvm;

namespace {

constexpr uint64_t pieceSize = 64;
/// Beyond this many pieces, a loop takes them.
constexpr uint64_t maxUnrolledPieces = 8;

void split(MemIntrinsic& whole, uint64_t size) {
  BasicBlock* before = whole.getParent();
  BasicBlock* after = before->splitBasicBlock(&whole);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(before);
  const auto aligned = [](MaybeAlign start) { return commonAlignment(start.valueOrOne(), pieceSize); };
  const auto emitPiece = [&](Value* offset, uint64_t length) {
    Value* target = builder.CreatePtrAdd(whole.getRawDest(), offset);
    if (const auto* copy = dyn_cast<MemCpyInst>(&whole)) {
      builder.CreateMemCpy(target, aligned(whole.getDestAlign()),
                           builder.CreatePtrAdd(copy->getRawSource(), offset),
                           aligned(copy->getSourceAlign()), length, whole.isVolatile());
    } else {
      builder.CreateMemSet(target, cast<MemSetInst>(whole).getValue(), length, aligned(whole.getDestAlign()),
                           whole.isVolatile());
    }
  };
  const uint64_t looped = size > maxUnrolledPieces * pieceSize ? alignDown(size, pieceSize) : 0;
  if (looped != 0) {
    gpu::emitLoop(builder, builder.getInt64(0), builder.getInt64(looped), builder.getInt64(pieceSize),
                  [&](Value* offset) { emitPiece(offset, pieceSize); });
  }
  for (uint64_t at = looped; at < size; at += pieceSize)
    emitPiece(builder.getInt64(at), std::min(pieceSize, size - at));
  builder.CreateBr(after);
  whole.eraseFromParent();
}

}  // namespace

void splitBlockTransfers(Function& function) {
  for (Instruction* instruction : to_vector(
           make_pointer_range(make_filter_range(instructions(function), IsaPred<MemCpyInst, MemSetInst>)))) {
    auto& whole = *cast<MemIntrinsic>(instruction);
    const auto* size = dyn_cast<ConstantInt>(whole.getLength());
    if (size && size->getZExtValue() > pieceSize) split(whole, size->getZExtValue());
  }
}

}  // namespace poclstatic::cuda
