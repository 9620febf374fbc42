#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace poclstatic {

/// Checks that the bytes are a whole, well-formed SPIR-V module, and returns the size of each
/// specialisation constant, by id. Throws CL_INVALID_VALUE. Uses no LLVM.
std::map<uint32_t, size_t> inspectSpirv(std::string_view bytes);

/// Translates a SPIR-V module into verified IR of the form that Clang emits for `spir64` OpenCL C.
/// `specConstants` holds the bytes of each value, by id. For a module that is invalid or unsupported
/// it throws an Error whose message names the instruction or capability. Call it inside runIsolated.
std::unique_ptr<llvm::Module> readSpirv(std::string_view bytes,
                                        const std::map<uint32_t, std::string>& specConstants,
                                        llvm::LLVMContext& context);

}  // namespace poclstatic
