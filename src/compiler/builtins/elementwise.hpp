#pragma once

namespace llvm {
class Function;
class Type;
}  // namespace llvm

namespace poclstatic::builtins {

/// Defines `overload` as `scalar` applied to each element. Scalar arguments are shared by all elements, and
/// a pointer receives a second result, of `pointee` elements, in any address space. Straight-line arithmetic
/// becomes whole-vector instructions; anything else, a call per element. Returns false if the types do not
/// correspond.
bool defineElementwise(llvm::Function& overload, llvm::Function& scalar, llvm::Type* pointee);

}  // namespace poclstatic::builtins
