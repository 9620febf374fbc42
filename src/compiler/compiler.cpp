#include "runtime/compiler.hpp"

#include <llvm/Linker/Linker.h>

#include "compiler/binary.hpp"
#include "compiler/build_cache.hpp"
#include "compiler/digest.hpp"
#include "compiler/executable.hpp"
#include "compiler/front_end.hpp"
#include "compiler/isolation.hpp"
#include "compiler/passes.hpp"
#include "compiler/spirv/reader.hpp"
#include "runtime/error.hpp"
#include "runtime/trace.hpp"

namespace poclstatic {
namespace {

using Parts = std::span<const std::shared_ptr<const Module>>;

/// Makes a step's code, and fills in what the module inherits from its input. Null after an error.
using Producer =
    std::function<std::unique_ptr<llvm::Module>(const Options&, llvm::LLVMContext&, Module&, Report&)>;

std::unique_ptr<llvm::Module> translate(const BuildInput& input, const Options& options,
                                        const LanguageSupport& support, llvm::LLVMContext& context,
                                        Report& report) {
  if (input.bytes.size() > maxSourceSize)
    fail(CL_BUILD_PROGRAM_FAILURE, "the program is larger than " + std::to_string(maxSourceSize) + " bytes");
  const bool isSource = input.form == BuildInput::Form::Source;
  auto code = isSource ? translateSource(input, options, support, context, report)
                       : readSpirv(input.bytes, input.specConstants, context);
  if (!code) return nullptr;
  if (!isSource) lowerOpaqueTypes(*code);
  prepareObject(*code, options, isSource);
  return code;
}

/// LLVM's linker would say neither where the second definition is nor, for some, that there is one.
void requireNoRedefinition(const llvm::Module& linked, llvm::Module& part) {
  const auto isStrong = [](const llvm::GlobalValue& value) {
    return value.hasExternalLinkage() && !value.isDeclaration();
  };
  for (const llvm::GlobalObject& object : part.global_objects()) {
    const llvm::GlobalValue* other = linked.getNamedValue(object.getName());
    if (!other || other->hasLocalLinkage() || object.hasLocalLinkage()) continue;
    if (isStrong(object) && isStrong(*other))
      fail(CL_LINK_PROGRAM_FAILURE,
           errorAt(object, "'" + sourceName(object) + "' is defined more than once"));
    if (llvm::isa<llvm::Function>(object) != llvm::isa<llvm::Function>(other) ||
        object.getType() != other->getType())
      fail(CL_LINK_PROGRAM_FAILURE,
           errorAt(object, "'" + sourceName(object) + "' is declared differently elsewhere"));
  }
}

std::unique_ptr<llvm::Module> linkParts(Parts parts, llvm::LLVMContext& context, Module& module) {
  auto linked = std::make_unique<llvm::Module>("program", context);
  llvm::Linker linker(*linked);
  for (const auto& part : parts) {
    std::unique_ptr<llvm::Module> code = openBitcode(part->bitcode, context);
    requireValidBitcode(code->materializeAll());
    requireNoRedefinition(*linked, *code);
    require(!linker.linkInModule(std::move(code)), CL_LINK_PROGRAM_FAILURE, "the programs cannot be linked");
    module.hints.insert(part->hints.begin(), part->hints.end());
    module.optimisationDisabled |= part->optimisationDisabled;
    module.debug |= part->debug;
  }
  return linked;
}

std::shared_ptr<const Module> makeModule(Step step, const Options& options, const Producer& produce,
                                         Report& report) {
  auto module = std::make_shared<Module>();
  module->hints = options.hints;
  module->optimisationDisabled = options.optimisationDisabled;
  module->debug = options.debug;

  llvm::LLVMContext context;
  captureDiagnostics(context);
  const std::unique_ptr<llvm::Module> code = produce(options, context, *module, report);
  if (!code) return nullptr;
  // Only that tier keeps variables where a debugger can find them.
  if (module->debug && !code->debug_compile_units().empty()) module->hints.try_emplace("tier", "reference");
  if (step == Step::Compile) {
    module->type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  } else if (options.createLibrary) {
    module->type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
  } else {
    module->type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    makeExecutable(*code, options, *module);
  }
  module->bitcode = writeBitcode(*code);
  module->digest = digest({serialiseContents(*module)});
  return module;
}

BuildResult run(Step step, const std::string& key, const std::string& optionText, const Producer& produce) {
  if (std::optional<BuildResult> known = recallBuild(key)) {
    trace::noteCacheHit("the program");
    return std::move(*known);
  }

  const Options options = parseOptions(optionText, step);
  Report report;
  std::shared_ptr<const Module> module;
  try {
    runIsolated([&] { module = makeModule(step, options, produce, report); });
  } catch (const Error& error) {
    if (error.code() == CL_OUT_OF_HOST_MEMORY) throw;
    const std::string message = error.what();
    report.log += message.ends_with('\n') ? message : "error: " + message + "\n";
  }
  BuildResult result{module, std::move(report.log), report.files.found()};
  if (module && report.repeatable) rememberBuild(key, result, report.files);
  return result;
}

class LlvmCompiler final : public Compiler {
 public:
  bool isAvailable() const override { return true; }

  BuildResult build(const BuildInput& input, const LanguageSupport& support) const override {
    return translateFor(Step::Build, input, support);
  }

  BuildResult compile(const BuildInput& input, const LanguageSupport& support) const override {
    return translateFor(Step::Compile, input, support);
  }

  BuildResult link(Parts parts, const std::string& options) const override {
    return run(Step::Link, linkKey(parts, options), options,
               [&](const Options&, llvm::LLVMContext& context, Module& module, Report&) {
                 return linkParts(parts, context, module);
               });
  }

  std::map<uint32_t, size_t> inspectSpirv(std::string_view bytes) const override {
    return poclstatic::inspectSpirv(bytes);
  }

 private:
  static BuildResult translateFor(Step step, const BuildInput& input, const LanguageSupport& support) {
    return run(step, translationKey(step, input, support), input.options,
               [&](const Options& options, llvm::LLVMContext& context, Module&, Report& report) {
                 return translate(input, options, support, context, report);
               });
  }
};

}  // namespace

const Compiler& compiler() {
  static const LlvmCompiler instance;
  return instance;
}

}  // namespace poclstatic
