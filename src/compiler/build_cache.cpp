#include "compiler/build_cache.hpp"

#include "compiler/cache.hpp"
#include "compiler/digest.hpp"
#include "compiler/serialise.hpp"

namespace poclstatic {

static void fields(Writer& writer, const Header& header) { writer(header.name, header.text); }

static void fields(auto& archive, Any<IncludedFiles> auto& files) {
  archive(files.directory, files.fingerprints);
}

std::string translationKey(Step step, const BuildInput& input, const LanguageSupport& support) {
  return digest({serialise("translation", step, input.form, input.name, input.options, input.headers,
                           input.specConstants, support.extensions, support.features),
                 input.bytes});
}

std::string linkKey(std::span<const std::shared_ptr<const Module>> parts, const std::string& options) {
  Writer key;
  key("link", options);
  for (const auto& part : parts) key(part->digest);
  return std::move(key.bytes);
}

std::optional<BuildResult> recallBuild(const std::string& key) {
  const std::optional<std::string> entry = cache::load(key);
  if (!entry) return std::nullopt;
  Reader reader(*entry);
  IncludedFiles files;
  BuildResult result;
  reader(files, result.log);
  if (!files.unchanged()) return std::nullopt;
  result.includedFiles = files.found();
  result.module = loadBinary(reader.rest());
  return result;
}

void rememberBuild(const std::string& key, const BuildResult& result, const IncludedFiles& files) {
  if (cache::isEnabled()) cache::store(key, serialise(files, result.log) + saveBinary(*result.module));
}

}  // namespace poclstatic
