#pragma once

namespace poclstatic {

/// Runs the global constructors of LLVM and Clang, once. The link sets them aside so that a program that
/// compiles nothing does not pay for them, so this must precede any other use of LLVM.
void startLlvm();
/// As on LLVM's command line. This copy of LLVM, and so its options, is ours alone.
void setLlvmOption(const char* name, const char* value);

}  // namespace poclstatic
