#pragma once

// The results of builds, compilations and links, kept in the disk cache. None of this needs LLVM to start.

#include <optional>
#include <string>

#include "compiler/included_files.hpp"
#include "compiler/options.hpp"
#include "runtime/compiler.hpp"

namespace poclstatic {

std::string translationKey(Step step, const BuildInput& input, const LanguageSupport& support);
std::string linkKey(std::span<const std::shared_ptr<const Module>> parts, const std::string& options);

/// Nothing where an included file has changed, or one has appeared that would be found first.
std::optional<BuildResult> recallBuild(const std::string& key);
void rememberBuild(const std::string& key, const BuildResult& result, const IncludedFiles& files);

}  // namespace poclstatic
