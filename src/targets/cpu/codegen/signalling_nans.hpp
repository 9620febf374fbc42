#pragma once

namespace llvm {
class Function;
}

namespace poclstatic::cpu {

/// Makes minima, maxima and the selects that resemble them treat a signalling NaN like any other. LLVM would
/// use instructions that, on some processors, give a quiet NaN for one and not the other operand.
void treatNansAlike(llvm::Function& function);

}  // namespace poclstatic::cpu
