#pragma once

// What the passes over the neutral module have in common.

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace poclstatic {

inline constexpr unsigned privateSpace = 0;
inline constexpr unsigned globalSpace = 1;
inline constexpr unsigned constantSpace = 2;
inline constexpr unsigned localSpace = 3;
inline constexpr unsigned genericSpace = 4;

/// Attributes of a kernel, which carry the options of its own compilation through a link.
inline constexpr const char* uniformGroupsAttribute = "poclstatic-uniform-groups";
inline constexpr const char* flushDenormalsAttribute = "poclstatic-flush-denormals";
inline constexpr const char* fromSourceAttribute = "poclstatic-from-source";

bool isKernel(const llvm::Function& function);
bool hasLoops(const llvm::Function& function);

/// Where the source defines an object, or else first uses it.
void setLocation(llvm::GlobalObject& object, llvm::StringRef file, unsigned line, unsigned column);

/// The name that the source gave it.
std::string sourceName(const llvm::GlobalValue& value);
/// A line for the build log, at the object's location.
std::string errorAt(const llvm::GlobalObject& object, const std::string& message);

/// By default LLVM prints its diagnostics, and exits after an error. This makes an error fatal to the
/// isolated work instead, and ignores the rest.
void captureDiagnostics(llvm::LLVMContext& context);

std::string writeBitcode(const llvm::Module& module);
/// Function bodies are read on demand, from bytes that must outlive that. Throws Error.
std::unique_ptr<llvm::Module> openBitcode(const std::string& bytes, llvm::LLVMContext& context);
void requireValidBitcode(llvm::Error error);

/// Calls one of the primitives that give a global address.
llvm::Value* callAddressPrimitive(llvm::IRBuilderBase& builder, llvm::StringRef name);

using GlobalSet = llvm::SetVector<llvm::GlobalValue*>;

/// Which globals each function's body or variable's initialiser names. Reads bodies as it needs them.
class References {
 public:
  const GlobalSet& of(llvm::GlobalValue& value);
  /// The roots, and everything that they lead to.
  GlobalSet from(llvm::ArrayRef<llvm::GlobalValue*> roots);

 private:
  std::map<const llvm::GlobalValue*, GlobalSet> known_;
};

/// Erases every function and variable but these, without reading the bodies of the rest.
void keepOnly(llvm::Module& module, const GlobalSet& kept);

}  // namespace poclstatic
