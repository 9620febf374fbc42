#pragma once

#include <string_view>

namespace llvm {
class Module;
}

namespace poclstatic {

/// Whether linkBuiltins can supply a function of this (mangled) name. Parses no bitcode.
bool isBuiltin(std::string_view name);

/// Gives every built-in that a `spir64` module calls an internal definition, or expands it in place, and
/// leaves other declarations alone. A call with the `afn` flag gets the relaxed variant, if there is one.
/// Throws Error when a declaration's type contradicts its name.
void linkBuiltins(llvm::Module& module);

/// OpenCL C that declares the built-ins which Clang does not know. It follows opencl-c-base.h.
std::string_view builtinDeclarations();

}  // namespace poclstatic
