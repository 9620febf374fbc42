#include "offline/output.hpp"

#include <fcntl.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdio>
#include <cstring>
#include <filesystem>

#include "compiler/descriptor.hpp"
#include "compiler/ir.hpp"
#include "compiler/isolation.hpp"
#include "runtime/error.hpp"

namespace poclstatic::offline {
namespace {

std::string forMake(const std::string& path) {
  if (path.find_first_of("\n\r\t") != std::string::npos || path.ends_with('\\'))
    fail(CL_INVALID_VALUE, "a Make rule cannot name '" + path + "'");
  std::string escaped;
  size_t backslashes = 0;
  for (const char character : path) {
    if (character == ' ' || character == '#' || character == ':') escaped.append(backslashes + 1, '\\');
    if (character == '$') escaped += '$';
    backslashes = character == '\\' ? backslashes + 1 : 0;
    escaped += character;
  }
  return escaped;
}

/// Takes the place of the file only when it is committed.
class Draft {
 public:
  Draft(std::string path, const std::string& bytes) : path_(std::move(path)) {
    namespace fs = std::filesystem;
    // A rename would replace a link, a device or a pipe instead of writing to it.
    std::error_code ignored;
    const fs::file_status existing = fs::symlink_status(path_, ignored);
    if (path_ != "-" && (!fs::exists(existing) || fs::is_regular_file(existing)))
      part_.name = path_ + "." + std::to_string(getpid()) + ".part";
    const std::string& first = part_.name.empty() ? path_ : part_.name;
    const Descriptor file(path_ == "-" ? dup(STDOUT_FILENO)
                                       : open(first.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666));
    expect(file.number() >= 0 && file.write(bytes));
  }

  void commit() const { expect(part_.name.empty() || std::rename(part_.name.c_str(), path_.c_str()) == 0); }

 private:
  struct Temporary {
    ~Temporary() { unlink(name.c_str()); }
    std::string name;
  };

  void expect(bool succeeded) const {
    if (succeeded) return;
    const std::string reason = std::strerror(errno);
    fail(CL_INVALID_VALUE, "cannot write '" + path_ + "': " + reason);
  }

  std::string path_;
  Temporary part_;
};

}  // namespace

std::string cArray(const std::string& name, const std::string& bytes) {
  constexpr size_t bytesPerLine = 24;
  std::string text = "#include <stddef.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
  text += "extern const unsigned char " + name + "[];\nextern const size_t " + name + "_size;\n";
  text += "#ifdef __cplusplus\n}\n#endif\n\nconst unsigned char " + name + "[] = {";
  for (size_t index = 0; index < bytes.size(); ++index) {
    if (index % bytesPerLine == 0) text += "\n  ";
    text += std::to_string(static_cast<unsigned char>(bytes[index])) + ",";
  }
  return text + "\n};\nconst size_t " + name + "_size = sizeof " + name + ";\n";
}

std::string readableIr(const Module& module) {
  std::string text;
  runIsolated([&] {
    llvm::LLVMContext context;
    const std::unique_ptr<llvm::Module> code = openBitcode(module.bitcode, context);
    requireValidBitcode(code->materializeAll());
    llvm::raw_string_ostream(text) << *code;
  });
  return text;
}

void writeOutputs(const CommandLine& line, const std::string& bytes, const std::set<std::string>& filesRead) {
  std::optional<Draft> dependencies;
  if (!line.dependencyFile.empty()) {
    std::string rule = forMake(line.output) + ":";
    for (const std::string& path : filesRead) rule += " \\\n  " + forMake(path);
    dependencies.emplace(line.dependencyFile, rule + "\n");
  }
  const Draft output(line.output, bytes);
  if (dependencies) dependencies->commit();
  output.commit();
}

}  // namespace poclstatic::offline
