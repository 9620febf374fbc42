#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace poclstatic {

/// Stands before the code generator, and refuses types, loops and initialised variables on which Clang or
/// LLVM would spend time, stack or memory out of all proportion to their text.
std::unique_ptr<clang::ASTConsumer> withDeclarationLimits(std::unique_ptr<clang::ASTConsumer> generator);

}  // namespace poclstatic
