#include "offline/command_line.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "runtime/error.hpp"

namespace poclstatic::offline {
namespace {

[[noreturn]] void refuse(const std::string& message) { fail(CL_INVALID_VALUE, message); }

Format formatNamed(llvm::StringRef name) {
  if (name == "binary") return Format::Binary;
  if (name == "c") return Format::CArray;
  if (name == "ir") return Format::Ir;
  if (name == "assembly") return Format::Assembly;
  refuse("--emit takes binary, c, ir or assembly, not '" + name.str() + "'");
}

std::string identifier(llvm::StringRef name) {
  if (name.empty() || llvm::isDigit(name[0]) ||
      !llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    refuse("--name takes a C identifier, not '" + name.str() + "'");
  return name.str();
}

}  // namespace

const char* const usage = R"(usage: poclstatic-cc [OPTION...] FILE... -o OUTPUT

Builds OpenCL C, SPIR-V and program binaries into one program.

  -o OUTPUT        where to write it; - is standard output
  -c               compile one file without linking it
  -create-library  link into a library
  --emit=binary    a binary for clCreateProgramWithBinary (the default)
  --emit=c         C source that defines that binary as NAME, and NAME_size
  --emit=ir        the target-neutral LLVM IR
  --emit=assembly  each target's code for each kernel's likeliest launch
  --target=LIST    what to make native code for, separated by commas
                   (default: the usual levels of this machine's architecture)
  --name=NAME      for --emit=c (default: program)
  -MF FILE         also write a Make rule that lists the files read

Every other option, such as -D, -I and -cl-std=, is one of clBuildProgram's.
)";

std::string quoteOption(const std::string& word) {
  std::string quoted = " \"";
  size_t backslashes = 0;  // They are special only before a quote.
  for (const char character : word) {
    if (character == '"') quoted.append(backslashes + 1, '\\');
    backslashes = character == '\\' ? backslashes + 1 : 0;
    quoted += character;
  }
  return quoted.append(backslashes, '\\') + '"';
}

CommandLine parseCommandLine(std::span<char*> arguments) {
  CommandLine line;
  for (size_t index = 0; index < arguments.size(); ++index) {
    llvm::StringRef word = arguments[index];
    const auto value = [&]() -> std::string {
      if (++index == arguments.size()) refuse("option '" + word.str() + "' needs a value");
      return arguments[index];
    };
    if (word == "--help" || word == "-h") {
      line.help = true;
      return line;
    }
    if (word == "-o") {
      line.output = value();
    } else if (word == "-MF") {
      line.dependencyFile = value();
    } else if (word == "-c") {
      line.compileOnly = true;
    } else if (word == "-create-library") {
      line.createLibrary = true;
    } else if (word.consume_front("--emit=")) {
      line.format = formatNamed(word);
    } else if (word.consume_front("--target=")) {
      for (const llvm::StringRef name : llvm::split(word, ',')) line.targets.push_back(name.str());
    } else if (word.consume_front("--name=")) {
      line.arrayName = identifier(word);
    } else if (word.starts_with("-")) {
      line.buildOptions += quoteOption(word.str());
      if (llvm::is_contained({"-D", "-U", "-I", "-iquote", "-s"}, word))
        line.buildOptions += quoteOption(value());
    } else {
      line.inputs.push_back(word.str());
    }
  }
  if (line.inputs.empty()) refuse("no input file; --help shows the usage");
  if (line.output.empty()) refuse("no output file; give one with -o");
  if (line.compileOnly && (line.inputs.size() > 1 || line.createLibrary))
    refuse("-c takes one file, and makes no library");
  if ((line.compileOnly || line.createLibrary) && (!line.targets.empty() || line.format == Format::Assembly))
    refuse("only a whole program has native code, not an object or a library");
  return line;
}

}  // namespace poclstatic::offline
