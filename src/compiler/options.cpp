#include "compiler/options.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <array>

#include "runtime/error.hpp"

namespace poclstatic {
namespace {

enum class Use : uint8_t { Own, Clang, Link };

struct Flag {
  llvm::StringLiteral name;
  Use use = Use::Own;
  bool Options::* sets = nullptr;
};

// A link takes all of them, since applications often give it the options of their compilation.
constexpr auto flags = std::to_array<Flag>({
    {"-cl-single-precision-constant", Use::Clang},
    {"-cl-denorms-are-zero", Use::Own, &Options::flushDenormals},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Use::Clang},
    {"-cl-opt-disable", Use::Own, &Options::optimisationDisabled},
    {"-cl-strict-aliasing"},
    {"-cl-uniform-work-group-size", Use::Own, &Options::uniformGroups},
    {"-cl-no-subgroup-ifp"},
    {"-cl-mad-enable", Use::Clang},
    {"-cl-no-signed-zeros", Use::Clang},
    {"-cl-unsafe-math-optimizations", Use::Clang},
    {"-cl-finite-math-only", Use::Clang},
    {"-cl-fast-relaxed-math", Use::Clang},
    {"-cl-kernel-arg-info", Use::Clang},
    {"-w", Use::Clang},
    {"-Werror", Use::Clang},
    {"-g", Use::Own, &Options::debug},
    {"-create-library", Use::Link, &Options::createLibrary},
    {"-enable-link-options", Use::Link},
    {"-cl-no-signed-zeroes", Use::Link},  // as the specification of OpenCL 1.2 spells it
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
      if (!takeFlag(word) && !takeHint(word) && !takeStandard(word) &&
          (step_ == Step::Link || !takeSourceOption(word)))
        refuse("unknown option '" + word + "'");
    }
    if (enablesLinkOptions && !options_.createLibrary)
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
    if (flag == flags.end() || (flag->use == Use::Link && step_ != Step::Link)) return false;
    if (flag->use == Use::Clang) options_.clangFlags.push_back(word.str());
    if (flag->sets) options_.*flag->sets = true;
    return true;
  }

  bool takeHint(llvm::StringRef word) {
    if (!word.consume_front("-poclstatic-")) return false;
    const auto [name, value] = word.split('=');
    options_.hints[name.str()] = value;
    return !name.empty();
  }

  bool takeStandard(llvm::StringRef word) {
    if (!word.consume_front("-cl-std=")) return false;
    options_.standard = word.upper();
    if (!llvm::is_contained(standards, options_.standard))
      refuse("unknown language version in '-cl-std=" + word + "'");
    return true;
  }

  bool takeSourceOption(llvm::StringRef word) {
    if (word.starts_with("-D") || word.starts_with("-U")) {
      options_.macros.push_back({valueOf(word), word[1] == 'U'});
    } else if (word.starts_with("-I")) {
      options_.includeDirectories.push_back(valueOf(word));
    } else if (word == "-iquote") {
      options_.quoteDirectories.push_back(wordAfter(word));
    } else if (word == "-s") {
      options_.sourceName = wordAfter(word);
    } else if (word.starts_with("-W") && !word.contains(',')) {
      options_.clangFlags.push_back(word.str());
    } else {
      return false;
    }
    return true;
  }

  std::string valueOf(llvm::StringRef word) {
    return word.size() > 2 ? word.drop_front(2).str() : wordAfter(word);
  }

  std::string wordAfter(llvm::StringRef word) {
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
