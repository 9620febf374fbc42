#include "compiler/options.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <array>

#include "runtime/error.hpp"

namespace poclstatic {
namespace {

constexpr uint8_t compiles = 1;
constexpr uint8_t links = 2;
constexpr uint8_t forClang = 4;

struct Flag {
  llvm::StringLiteral name;
  uint8_t use;
  bool Options::* sets = nullptr;
};

constexpr auto flags = std::to_array<Flag>({
    {"-cl-single-precision-constant", compiles | forClang},
    {"-cl-denorms-are-zero", compiles | links, &Options::flushDenormals},
    {"-cl-fp32-correctly-rounded-divide-sqrt", compiles | forClang},
    {"-cl-opt-disable", compiles, &Options::optimisationDisabled},
    {"-cl-strict-aliasing", compiles},
    {"-cl-uniform-work-group-size", compiles, &Options::uniformGroups},
    {"-cl-no-subgroup-ifp", compiles | links},
    {"-cl-mad-enable", compiles | forClang},
    {"-cl-no-signed-zeros", compiles | links | forClang},
    {"-cl-unsafe-math-optimizations", compiles | links | forClang},
    {"-cl-finite-math-only", compiles | links | forClang},
    {"-cl-fast-relaxed-math", compiles | links | forClang},
    {"-cl-kernel-arg-info", compiles},
    {"-w", compiles | forClang},
    {"-g", compiles, &Options::debug},
    {"-create-library", links, &Options::createLibrary},
    {"-enable-link-options", links},
});

constexpr auto standards = std::to_array<llvm::StringLiteral>(
    {"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"});

class Parser {
 public:
  Parser(llvm::ArrayRef<llvm::StringRef> words, Step step) : words_(words), step_(step) {}

  Options parse() {
    const bool enablesLinkOptions = llvm::is_contained(words_, "-enable-link-options");
    while (!words_.empty()) {
      const llvm::StringRef word = words_.consume_front();
      if (!takeFlag(word) && !takeHint(word) && (step_ == Step::Link || !takeSourceOption(word)))
        refuse("unknown option '" + word + "'");
    }
    if (step_ == Step::Link && enablesLinkOptions && !options_.createLibrary)
      refuse("'-enable-link-options' needs '-create-library'");
    return options_;
  }

 private:
  [[noreturn]] void refuse(const llvm::Twine& message) const {
    constexpr std::array codes = {CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS,
                                  CL_INVALID_LINKER_OPTIONS};
    fail(codes[static_cast<size_t>(step_)], message.str());
  }

  bool takeFlag(llvm::StringRef word) {
    const auto* flag = llvm::find_if(flags, [&](const Flag& known) { return known.name == word; });
    if (flag == flags.end() || !(flag->use & (step_ == Step::Link ? links : compiles))) return false;
    if (flag->use & forClang) options_.clangFlags.push_back(word.str());
    if (flag->sets) options_.*flag->sets = true;
    return true;
  }

  bool takeHint(llvm::StringRef word) {
    if (!word.consume_front("-poclstatic-")) return false;
    const auto [name, value] = word.split('=');
    options_.hints[name.str()] = value;
    return !name.empty();
  }

  bool takeSourceOption(llvm::StringRef word) {
    if (word.starts_with("-D") || word.starts_with("-U")) {
      options_.macros.push_back({valueOf(word), word[1] == 'U'});
    } else if (word.starts_with("-I")) {
      options_.includeDirectories.push_back(valueOf(word));
    } else if (word.starts_with("-W") && !word.contains(',')) {
      options_.clangFlags.push_back(word.str());
    } else if (word.consume_front("-cl-std=")) {
      options_.standard = word.upper();
      if (!llvm::is_contained(standards, options_.standard))
        refuse("unknown language version in '-cl-std=" + word + "'");
    } else {
      return false;
    }
    return true;
  }

  std::string valueOf(llvm::StringRef word) {
    if (word.size() > 2) return word.drop_front(2).str();
    if (words_.empty()) refuse("option '" + word + "' needs a value");
    return words_.consume_front().str();
  }

  llvm::ArrayRef<llvm::StringRef> words_;
  Step step_;
  Options options_;
};

}  // namespace

Options parseOptions(const std::string& text, Step step) {
  // Under these rules only double quotes group, as in the specification. A shell's would also eat the
  // quotes of -DLETTER='a' and the backslashes of -DLINE=\"a\n\".
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::cl::TokenizeWindowsCommandLineNoCopy(text, saver, words);
  return Parser(words, step).parse();
}

}  // namespace poclstatic
