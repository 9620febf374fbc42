#include "compiler/front_end.hpp"

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include "compiler/builtin_overloads.hpp"
#include "compiler/builtins/link.hpp"
#include "compiler/declaration_limits.hpp"
#include "compiler/ir.hpp"
#include "compiler/prelude.hpp"
#include "compiler/source_file_system.hpp"
#include "compiler/source_limits.hpp"

namespace poclstatic {
namespace {

std::vector<std::string> clangArguments(const Options& options, const LanguageSupport& support) {
  std::string extensions = "-cl-ext=-all";
  for (const std::string& name : llvm::concat<const std::string>(support.extensions, support.features))
    extensions += ",+" + name;
  // OpenCL C 3.1 differs from 3.0 only in its macros and built-ins.
  const std::string standard = options.standard == "CL3.1" ? "CL3.0" : options.standard;

  std::vector<std::string> arguments = {
      "-triple", "spir64-unknown-unknown", "-x", standard.starts_with("CLC++") ? "clcpp" : "cl",
      "-cl-std=" + standard, extensions, "-fdeclare-opencl-builtins", "-nostdsysteminc", "-nobuiltininc",
      "-ferror-limit", "20", "-fno-spell-checking", "-fshow-overloads=best",
      // Below -O1 Clang forbids inlining and drops the bodies of C99 inline functions.
      "-O2", "-discard-value-names", "-fc++-static-destructors=none", "-fno-threadsafe-statics",
      // Lifetime markers route every early exit through a switch, which the vectoriser would have to undo.
      "-disable-lifetime-markers",
      // Kernels that work on GPUs break all of these rules.
      "-relaxed-aliasing", "-no-enable-noundef-analysis", "-fno-strict-return", "-fno-finite-loops"};
  // Older compilers only warned about these, and kernels were written for them.
  if (!llvm::is_contained(options.clangFlags, "-Werror")) {
    for (const char* name :
         {"incompatible-pointer-types", "int-conversion", "implicit-int", "return-mismatch"})
      arguments.push_back(std::string("-Wno-error=") + name);
  }
  if (options.needsDebugInfo()) {
    arguments.insert(arguments.end(),
                     {"-debug-info-kind=limited", "-dwarf-version=4", "-fdebug-compilation-dir=.",
                      "-gno-call-site-info", "-cl-kernel-arg-info"});
  }
  llvm::append_range(arguments, options.clangFlags);
  return arguments;
}

/// Clang has a limit on errors, but none on warnings.
class LogPrinter final : public clang::TextDiagnosticPrinter {
 public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note)
      isDropping_ = level == clang::DiagnosticsEngine::Warning && getNumWarnings() >= maxWarnings;
    if (!isDropping_) TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

 private:
  static constexpr unsigned maxWarnings = 1000;

  bool isDropping_ = false;  // a warning and its notes
};

class ClockWatcher final : public clang::PPCallbacks {
 public:
  explicit ClockWatcher(Report& report) : report_(report) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    const clang::IdentifierInfo* identifier = name.getIdentifierInfo();
    if (identifier->isStr("__DATE__") || identifier->isStr("__TIME__")) report_.repeatable = false;
  }

 private:
  Report& report_;
};

/// Clang ties some extensions to a version of the language, and warns about their pragmas under older ones.
class ExtensionPragmas final : public clang::PPCallbacks {
 public:
  ExtensionPragmas(const LanguageSupport& support, clang::DiagnosticsEngine& diagnostics)
      : support_(support), diagnostics_(diagnostics) {}

  void PragmaOpenCLExtension(clang::SourceLocation nameLocation, const clang::IdentifierInfo* name,
                             clang::SourceLocation stateLocation, unsigned /*state*/) override {
    if (!llvm::is_contained(support_.extensions, name->getName())) return;
    diagnostics_.pushMappings(nameLocation);
    diagnostics_.setSeverity(clang::diag::warn_pragma_unsupported_extension, clang::diag::Severity::Ignored,
                             nameLocation);
    diagnostics_.popMappings(stateLocation);
  }

 private:
  const LanguageSupport& support_;
  clang::DiagnosticsEngine& diagnostics_;
};

/// These print to the host's standard error, crash on purpose or write files.
void ignoreToolPragmas(clang::Preprocessor& preprocessor) {
  // The preprocessor owns its handlers, and drops the one that had the name.
  for (const char* name : {"__debug", "module"})
    preprocessor.AddPragmaHandler("clang", new clang::EmptyPragmaHandler(name));
}

class Translation final : public clang::ASTFrontendAction {
 public:
  Translation(const Options& options, const LanguageSupport& support, Prelude& prelude,
              SourceFileSystem& files, llvm::LLVMContext& context, Report& report)
      : options_(options),
        support_(support),
        prelude_(prelude),
        files_(files),
        context_(context),
        report_(report) {}

  std::unique_ptr<llvm::Module> module;
  bool lackedDeclarations = false;

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                        llvm::StringRef name) override {
    auto generator = clang::CreateLLVMCodeGen(clang, name, context_);
    generator_ = generator.get();
    // For SPIR, Clang gives images, queues and events types on which its own code generator crashes, as in
    // `queue == CLK_NULL_QUEUE`. It picks that behaviour next, by the architecture, and else uses pointers.
    triple().setArch(llvm::Triple::UnknownArch);
    return withDeclarationLimits(std::move(generator));
  }

  void ExecuteAction() override {
    triple().setArch(llvm::Triple::spir64);
    generator_->GetModule()->setTargetTriple(triple());

    clang::CompilerInstance& clang = getCompilerInstance();
    clang::Preprocessor& preprocessor = clang.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + prelude_.text(options_, support_));
    preprocessor.addPPCallbacks(std::make_unique<ClockWatcher>(report_));
    preprocessor.addPPCallbacks(std::make_unique<ExtensionPragmas>(support_, clang.getDiagnostics()));
    ignoreToolPragmas(preprocessor);
    clang.createSema(clang::TU_Complete, nullptr);
    enforceSourceLimits(preprocessor, [overloads = BuiltinOverloads(clang.getSema())](
                                          const clang::Token& token) mutable { overloads.watch(token); });
    announceExtensions(clang.getSema().getOpenCLOptions());
    files_.startReading();
    ASTFrontendAction::ExecuteAction();

    for (const auto& identifier : preprocessor.getIdentifierTable()) {
      const clang::IdentifierInfo& name = *identifier.getValue();
      if (name.getBuiltinID() == 0 && !name.hadMacroDefinition())
        lackedDeclarations |= prelude_.noteIdentifier(identifier.getKey());
    }
    if (clang.getDiagnostics().hasErrorOccurred()) return;
    for (llvm::GlobalObject& object : generator_->GetModule()->global_objects()) recordLocation(object);
    for (llvm::GlobalVariable& variable : generator_->GetModule()->globals()) defineIfSampler(variable);
    module = generator_->ReleaseModule();
  }

  /// Clang warns about enabling an extension that it does not know.
  void announceExtensions(clang::OpenCLOptions& known) const {
    for (const std::string& name : support_.extensions) {
      known.support(name);
      known.acceptsPragma(name);
    }
    // Before OpenCL C 3.0 this is the only way to ask for sub-groups. It defines no macro.
    if (llvm::is_contained(support_.features, "__opencl_c_subgroups")) known.support("cl_khr_subgroups");
  }

  llvm::Triple& triple() { return const_cast<llvm::Triple&>(getCompilerInstance().getTarget().getTriple()); }

  /// Clang never defines a program-scope sampler, yet loads from one that is copied to a variable.
  void defineIfSampler(llvm::GlobalVariable& variable) {
    if (!variable.isDeclaration()) return;
    const auto* sampler =
        llvm::dyn_cast_or_null<clang::VarDecl>(generator_->GetDeclForMangledName(variable.getName()));
    if (!sampler || !sampler->getType()->isSamplerT() || !sampler->getAnyInitializer()) return;
    const auto bits =
        sampler->getAnyInitializer()->IgnoreImpCasts()->getIntegerConstantExpr(sampler->getASTContext());
    if (!bits) return;
    variable.setInitializer(llvm::Constant::getIntegerValue(variable.getValueType(), bits->zextOrTrunc(64)));
    variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    variable.setConstant(true);
  }

  /// For the errors that only a link can find.
  void recordLocation(llvm::GlobalObject& object) {
    if (object.hasPrivateLinkage() || (object.isDeclaration() && isBuiltin(object.getName()))) return;
    const clang::Decl* declaration = generator_->GetDeclForMangledName(object.getName());
    if (!declaration) return;
    const clang::SourceLocation where =
        object.isDeclaration() ? firstUse(object, *declaration) : declaration->getLocation();
    const clang::PresumedLoc place = getCompilerInstance().getSourceManager().getPresumedLoc(where);
    if (place.isValid()) setLocation(object, place.getFilename(), place.getLine(), place.getColumn());
  }

  clang::SourceLocation firstUse(const llvm::GlobalObject& object, const clang::Decl& declaration) {
    const llvm::Instruction* first = nullptr;
    for (const llvm::User* user : object.users()) {
      if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) first = instruction;
    }
    const clang::Decl* caller =
        first ? generator_->GetDeclForMangledName(first->getFunction()->getName()) : nullptr;
    if (caller && scanned_.insert(caller).second) noteUses(caller->getBody());
    const auto found = firstUses_.find(declaration.getCanonicalDecl());
    return found != firstUses_.end() ? found->second : declaration.getLocation();
  }

  void noteUses(const clang::Stmt* statement) {
    if (!statement) return;
    if (const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(statement))
      firstUses_.try_emplace(use->getDecl()->getCanonicalDecl(), use->getLocation());
    for (const clang::Stmt* child : statement->children()) noteUses(child);
  }

  const Options& options_;
  const LanguageSupport& support_;
  Prelude& prelude_;
  SourceFileSystem& files_;
  llvm::LLVMContext& context_;
  Report& report_;
  clang::CodeGenerator* generator_ = nullptr;
  llvm::DenseSet<const clang::Decl*> scanned_;
  llvm::DenseMap<const clang::Decl*, clang::SourceLocation> firstUses_;
};

std::shared_ptr<clang::CompilerInvocation> makeInvocation(const Options& options,
                                                          const LanguageSupport& support,
                                                          const SourceFileSystem& files,
                                                          const llvm::MemoryBuffer& source,
                                                          llvm::raw_ostream& log) {
  const std::vector<std::string> arguments = clangArguments(options, support);
  const auto pointers = llvm::map_to_vector(arguments, [](const std::string& text) { return text.c_str(); });
  clang::DiagnosticOptions diagnosticOptions;
  clang::TextDiagnosticPrinter printer(log, diagnosticOptions);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), diagnosticOptions, &printer, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics)) return nullptr;

  auto& inputs = invocation->getFrontendOpts().Inputs;
  inputs = {clang::FrontendInputFile(source.getMemBufferRef(), inputs.front().getKind())};

  const auto search = [&](const std::string& directory,
                          clang::frontend::IncludeDirGroup group = clang::frontend::Angled) {
    invocation->getHeaderSearchOpts().AddPath(directory, group, false, true);
  };
  for (const std::string& directory : options.quoteDirectories)
    search(files.absolute(directory), clang::frontend::Quoted);
  // Embedded headers, then -I, then the working directory.
  search(".");
  for (const std::string& directory : options.includeDirectories) search(files.absolute(directory));
  search(files.absolute("."));
  return invocation;
}

}  // namespace

std::unique_ptr<llvm::Module> translateSource(const BuildInput& input, const Options& options,
                                              const LanguageSupport& support, llvm::LLVMContext& context,
                                              Report& report) {
  // On a last line that has no end, Clang finds each column by searching from the start.
  const auto source = llvm::MemoryBuffer::getMemBufferCopy(
      std::string(input.bytes) + '\n', options.sourceName.empty() ? input.name : options.sourceName);
  const auto files = llvm::makeIntrusiveRefCnt<SourceFileSystem>(input.headers);
  Prelude prelude;
  prelude.noteText(input.bytes);
  for (;;) {
    report = {};
    llvm::raw_string_ostream log(report.log);
    auto invocation = makeInvocation(options, support, *files, *source, log);
    if (!invocation) return nullptr;

    clang::CompilerInstance clang(std::move(invocation));
    clang.setVirtualFileSystem(files);
    clang.setVerboseOutputStream(log);
    clang.createDiagnostics(new LogPrinter(log, clang.getDiagnosticOpts()));
    Translation translation(options, support, prelude, *files, context, report);
    clang.ExecuteAction(translation);
    report.files = files->includedFiles();
    if (!translation.lackedDeclarations) return std::move(translation.module);
  }
}

}  // namespace poclstatic
