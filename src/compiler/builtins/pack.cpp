// A build tool: pack OUTPUT.cpp DECLARATIONS.h LIBRARY.bc...
// Cuts the library into a module per function name and embeds those, with an index (library.hpp).

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <span>

#include "compiler/builtins/library.hpp"

namespace poclstatic::builtins {
namespace {

llvm::StringRef familyOf(const llvm::GlobalValue& value) {
  const auto signature = demangle(value.getName());
  return signature ? llvm::StringRef(signature->name) : value.getName();
}

/// Pieces refer to each other by name, so what was local to a file gets a name that is unique to it.
void exposeLocals(llvm::Module& module, llvm::StringRef file) {
  for (llvm::GlobalValue& value : module.global_values()) {
    if (value.hasLocalLinkage()) value.setName("__poclstatic." + file + "." + value.getName());
    value.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

std::string bitcodeOf(const llvm::Module& module, std::span<const llvm::GlobalValue* const> definitions) {
  llvm::ValueToValueMapTy copies;
  const auto piece = llvm::CloneModule(
      module, copies, [&](const llvm::GlobalValue* value) { return llvm::is_contained(definitions, value); });
  const auto dropUnused = [](auto&& values) {
    for (auto& value : llvm::make_early_inc_range(values)) {
      if (value.isDeclaration() && value.use_empty()) value.eraseFromParent();
    }
  };
  dropUnused(piece->functions());
  dropUnused(piece->globals());
  while (!piece->named_metadata_empty()) piece->named_metadata_begin()->eraseFromParent();
  piece->setSourceFileName("");
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(*piece, stream);
  return bytes;
}

llvm::raw_ostream& operator<<(llvm::raw_ostream& out, Slice slice) {
  return out << '{' << slice.offset << ", " << slice.size << '}';
}

class Pack {
 public:
  explicit Pack(llvm::StringRef declarations) : declarations_(append(declarations)) {}

  llvm::Error add(llvm::StringRef path) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic problem;
    const auto module = llvm::parseIRFile(path, problem, context);
    if (!module) return llvm::createStringError(path + ": " + problem.getMessage());
    exposeLocals(*module, llvm::sys::path::stem(path));

    std::map<llvm::StringRef, std::vector<const llvm::GlobalValue*>> families;
    for (const llvm::GlobalValue& value : module->global_values()) {
      if (!value.isDeclaration()) families[familyOf(value)].push_back(&value);
    }
    for (const auto& [family, definitions] : families) {
      const Slice bitcode = append(bitcodeOf(*module, definitions));
      for (const llvm::GlobalValue* value : definitions) {
        const llvm::StringRef name = value->getName();
        if (!symbols_.emplace(name, Symbol{append(name), bitcode}).second) {
          return llvm::createStringError(path + ": a second definition of " + name);
        }
      }
    }
    return llvm::Error::success();
  }

  void write(llvm::raw_ostream& out) const {
    out << "#include \"compiler/builtins/library.hpp\"\n"
           "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
           "#pragma GCC diagnostic ignored \"-Wtrigraphs\"\n"
           "namespace poclstatic::builtins::embedded {\n"
           "const char* bytes() { return \"";
    out.write_escaped(bytes_) << "\"; }\nstatic const Symbol table[] = {\n";
    for (const auto& [name, symbol] : symbols_) out << '{' << symbol.name << ", " << symbol.bitcode << "},\n";
    out << "};\nstd::span<const Symbol> symbols() { return table; }\n"
        << "Slice declarations() { return " << declarations_ << "; }\n}\n";
  }

 private:
  Slice append(llvm::StringRef text) {
    const Slice slice{static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(text.size())};
    bytes_ += text;
    bytes_ += '\0';  // Clang wants it after a source file
    return slice;
  }

  std::string bytes_;
  Slice declarations_;
  std::map<std::string, Symbol> symbols_;
};

}  // namespace
}  // namespace poclstatic::builtins

int main(int argc, char** argv) {
  const llvm::ExitOnError check("pack: ");
  if (argc < 4) check(llvm::createStringError("expected an output, a header and bitcode files"));
  const auto declarations = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(argv[2])));
  poclstatic::builtins::Pack pack(declarations->getBuffer());
  for (int i = 3; i < argc; ++i) check(pack.add(argv[i]));
  check(llvm::writeToOutput(argv[1], [&](llvm::raw_ostream& out) {
    pack.write(out);
    return llvm::Error::success();
  }));
}
