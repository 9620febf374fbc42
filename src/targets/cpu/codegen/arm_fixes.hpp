#pragma once

namespace llvm {
class Function;
}

namespace poclstatic::cpu {

/// Rewrites what LLVM's AArch64 back end would get wrong. Run it last.
void applyArmFixes(llvm::Function& function);

}  // namespace poclstatic::cpu
