#pragma once

#include "targets/cpu/checks/contract.hpp"

namespace llvm {
class Function;
}

namespace poclstatic::cpu {

/// Inlines what a kernel's callees access, puts each access behind a test of its bounds, and has the
/// runtime told of those to local memory. It runs before any optimisation, since LLVM would simply delete
/// an access that it can see to be outside its object.
void checkAccesses(llvm::Function& kernel, const KernelInfo& info, Checks checks);

}  // namespace poclstatic::cpu
