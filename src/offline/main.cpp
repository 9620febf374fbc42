// poclstatic-cc, the offline compiler.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <sstream>

#include "compiler/binary.hpp"
#include "compiler/included_files.hpp"
#include "compiler/isolation.hpp"
#include "compiler/native_code.hpp"
#include "offline/output.hpp"
#include "offline/targets.hpp"
#include "runtime/compiler.hpp"
#include "runtime/error.hpp"
#include "runtime/text.hpp"
#include "targets/cpu/properties.hpp"

namespace poclstatic::offline {
namespace {

using SharedModule = std::shared_ptr<const Module>;

/// Messages quote names and source, which must not reach the terminal as commands.
void show(const std::string& messages) {
  std::istringstream lines(messages);
  for (std::string line; std::getline(lines, line);) std::fprintf(stderr, "%s\n", printable(line).c_str());
}

class Driver {
 public:
  explicit Driver(CommandLine line) : line_(std::move(line)), targets_(chooseTargets(line_.targets)) {}

  bool run() {
    std::vector<SharedModule> parts;
    parts.reserve(line_.inputs.size());
    for (const std::string& path : line_.inputs) parts.push_back(read(path));
    if (std::ranges::count(parts, nullptr) != 0) return false;
    const bool isWhole =
        parts.size() == 1 && parts[0]->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE && !line_.createLibrary;
    const SharedModule module = line_.compileOnly || isWhole ? parts[0] : link(parts);
    if (module) writeOutputs(line_, render(*module), filesRead_);
    return module != nullptr;
  }

 private:
  std::string render(const Module& module) const {
    if (line_.format == Format::Ir) return readableIr(module);
    const bool readable = line_.format == Format::Assembly;
    std::string text;
    Module compiled = module;
    compiled.nativeCode.clear();
    for (const Target& target : targets_) {
      for (const KernelInfo& kernel : module.kernels) {
        KernelCode code;
        runIsolated([&] { code = target.generate(module, kernel, readable); });
        if (!code.report.empty()) show(target.name + ":\n" + code.report);
        if (readable)
          text += "// " + printable(kernel.name) + ", for " + target.name + "\n" + code.bytes + "\n";
        storeNativeCode(compiled, target.name, kernel, std::move(code.bytes));
      }
    }
    if (readable) return text;
    return line_.format == Format::CArray ? cArray(line_.arrayName, saveBinary(compiled))
                                          : saveBinary(compiled);
  }

  SharedModule read(const std::string& path) {
    const DiskEntry file = DiskEntry::read(path);
    if (file.kind == DiskEntry::Kind::TooLarge) fail(CL_INVALID_VALUE, "'" + path + "' is too large");
    if (file.kind != DiskEntry::Kind::File)
      fail(CL_INVALID_VALUE, "'" + path + "' is not a file that can be read");
    filesRead_.insert(path);
    if (file.text.starts_with(binaryMagic)) return loadBinary(file.text);

    std::error_code absent;
    if (std::filesystem::equivalent(path, line_.output, absent))
      fail(CL_INVALID_VALUE, "the output would replace its source, '" + path + "'");

    const bool isSpirv =
        file.text.starts_with("\x03\x02\x23\x07") || file.text.starts_with("\x07\x23\x02\x03");
    const std::string directory = std::filesystem::absolute(path).parent_path();
    BuildInput input;
    input.form = isSpirv ? BuildInput::Form::Spirv : BuildInput::Form::Source;
    input.bytes = file.text;
    input.name = printable(path);
    input.options = "-iquote" + quoteOption(directory) + line_.buildOptions;
    return take(compiler().compile(input, cpu::languageSupport()));
  }

  SharedModule link(const std::vector<SharedModule>& parts) {
    require(std::ranges::count(parts, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, &Module::type) == 0,
            CL_INVALID_VALUE, "an executable cannot be linked again; make it with -c");
    return take(compiler().link(parts, line_.createLibrary ? "-create-library" : ""));
  }

  SharedModule take(const BuildResult& result) {
    show(result.log);
    filesRead_.insert(result.includedFiles.begin(), result.includedFiles.end());
    return result.module;
  }

  CommandLine line_;
  std::vector<Target> targets_;
  std::set<std::string> filesRead_;
};

}  // namespace
}  // namespace poclstatic::offline

int main(int count, char** arguments) {
  using namespace poclstatic::offline;
  try {
    const CommandLine line = parseCommandLine(std::span(arguments, count).subspan(1));
    if (line.help) return std::printf("%s\nA target is %s.\n", usage, targetNames().c_str()) < 0 ? 1 : 0;
    return Driver(line).run() ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "poclstatic-cc: error: %s\n", poclstatic::printable(error.what()).c_str());
    return 1;
  }
}
