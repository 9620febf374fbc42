#include "compiler/prelude.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/builtins/link.hpp"

namespace poclstatic {
namespace {

constexpr std::string_view baseHeader =
#include "base_header.h"
    ;

constexpr llvm::StringLiteral sectionMark = "\n// Declares: ";

std::string define(const std::string& name, const std::string& value = "1") {
  return "#define " + name + " " + value + "\n";
}

std::string deviceMacros(const Options& options, const LanguageSupport& support) {
  std::string text = define("__OPENCL_VERSION__", "310") + define("CL_VERSION_3_1", "310") +
                     define("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", std::to_string(maxGlobalVariableSize));
  if (options.standard == "CL3.1")
    text += "#undef __OPENCL_C_VERSION__\n" + define("__OPENCL_C_VERSION__", "310");
  for (const std::string& extension : support.extensions) text += define(extension);

  const bool hasFeatureMacros = options.standard.starts_with("CL3.") || options.standard == "CLC++2021";
  for (const std::string& feature : support.features) {
    const bool belongsToExtension =
        feature.starts_with("__opencl_c_ext_") || feature.starts_with("__opencl_c_integer_dot_product");
    if (hasFeatureMacros || belongsToExtension) text += define(feature);
  }
  if (llvm::is_contained(support.features, "__opencl_c_subgroups"))
    text += define("__opencl_subgroup_builtins");
  text += "#undef __IMAGE_SUPPORT__\n";
  if (llvm::is_contained(support.features, "__opencl_c_images")) text += define("__IMAGE_SUPPORT__");
  return text;
}

// These come last, so that they can neither disturb the headers nor be overruled by them.
std::string optionMacros(const Options& options) {
  std::string text = "# 1 \"<options>\"\n";
  for (const Options::Macro& macro : options.macros) {
    const auto line = llvm::StringRef(macro.text).take_until([](char c) { return c == '\n' || c == '\r'; });
    const auto [head, value] = line.split('=');
    const auto name = head.take_until([](char c) { return c == '(' || c == ' '; });
    text += "#undef " + name.str() + "\n";
    // The empty line ends a value whose last character is a backslash.
    if (!macro.undefines) text += define(head.str(), line.contains('=') ? value.str() : "1") + "\n";
  }
  return text;
}

}  // namespace

Prelude::Prelude() {
  const auto parts = llvm::split(builtinDeclarations(), sectionMark);
  sections_.push_back({{}, *parts.begin(), true});
  for (const llvm::StringRef part : llvm::drop_begin(parts)) {
    const auto [names, text] = part.split('\n');
    Section& section = sections_.emplace_back();
    section.text = text;
    for (const llvm::StringRef name : llvm::split(names, ' ')) section.names.emplace_back(name);
  }
}

void Prelude::noteText(std::string_view text) {
  for (Section& section : sections_) {
    section.needed |= llvm::any_of(
        section.names, [&](llvm::StringRef name) { return llvm::StringRef(text).contains(name.rtrim('*')); });
  }
}

bool Prelude::noteIdentifier(std::string_view identifier) {
  const auto matches = [&](std::string_view name) {
    return name.ends_with('*') ? identifier.starts_with(name.substr(0, name.size() - 1)) : identifier == name;
  };
  bool wasMissing = false;
  for (Section& section : sections_) {
    if (!section.needed && llvm::any_of(section.names, matches)) section.needed = wasMissing = true;
  }
  return wasMissing;
}

std::string Prelude::text(const Options& options, const LanguageSupport& support) const {
  std::string text = "# 1 \"<built-in>\" 3\n" + deviceMacros(options, support);
  text += baseHeader;
  for (const Section& section : sections_) {
    if (section.needed) text.append(section.text) += '\n';
  }
  return text + optionMacros(options);
}

}  // namespace poclstatic
