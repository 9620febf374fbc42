// Takes the place of this directory in a build without the compiler.

#include "compiler/cache.hpp"
#include "compiler/isolation.hpp"
#include "runtime/compiler.hpp"
#include "runtime/error.hpp"

namespace poclstatic {
namespace {

class AbsentCompiler final : public Compiler {
 public:
  bool isAvailable() const override { return false; }

  BuildResult build(const BuildInput& /*input*/, const LanguageSupport& /*support*/) const override {
    fail(CL_COMPILER_NOT_AVAILABLE,
         "this build of poclstatic has no compiler. Make a binary for clCreateProgramWithBinary with: "
         "poclstatic-cc FILE.cl -o FILE.bin");
  }

  BuildResult compile(const BuildInput& input, const LanguageSupport& support) const override {
    return build(input, support);
  }

  BuildResult link(std::span<const std::shared_ptr<const Module>> /*parts*/,
                   const std::string& /*options*/) const override {
    fail(
        CL_LINKER_NOT_AVAILABLE,
        "this build of poclstatic has no linker. Link ahead of time with: poclstatic-cc FILE... -o FILE.bin");
  }

  std::map<uint32_t, size_t> inspectSpirv(std::string_view /*bytes*/) const override { return {}; }
};

}  // namespace

const Compiler& compiler() {
  static const AbsentCompiler instance;
  return instance;
}

void runIsolated(const std::function<void()>& work) { work(); }

// With nothing to compile, there is nothing to keep.
std::optional<std::string> cache::load(std::string_view /*key*/) { return std::nullopt; }
void cache::store(std::string_view /*key*/, std::string_view /*bytes*/) {}

}  // namespace poclstatic
