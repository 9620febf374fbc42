#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace llvm {
class Function;
}

namespace poclstatic {

using MustInline = llvm::function_ref<bool(const llvm::Function&)>;
using Tidy = llvm::function_ref<void(llvm::Function&)>;

/// Inlines the callees that `mustInline` picks, at any depth, and the others within a budget. `tidy`
/// simplifies a function that has variables before it is measured and copied.
void inlineCalls(llvm::Function& function, MustInline mustInline, Tidy tidy);

}  // namespace poclstatic
