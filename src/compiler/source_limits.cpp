#include "compiler/source_limits.hpp"

#include <clang/Lex/Preprocessor.h>

#include "compiler/isolation.hpp"
#include "compiler/range_gauge.hpp"

namespace poclstatic {
namespace {

constexpr size_t maxTokens = 16'000'000;
constexpr size_t bytesPerToken = 16;         // Pasting can double a token's length at every step.
constexpr size_t maxMacroToken = 128 << 10;  // Clang takes quadratic time to make a string of one.
constexpr size_t tokensPerInclude = 200;
constexpr size_t maxStatements = 500'000;
constexpr size_t maxOperators = 50'000;
constexpr size_t logicalWeight = 10;  // Clang takes quadratic time over a chain of && or ||.
constexpr size_t maxSubscripts = 256;
constexpr unsigned maxRangeElements = 1 << 24;
constexpr size_t maxParserStack = size_t{16} << 20;
constexpr size_t tokensToWindUp = 1000;

/// Bounds the depth of the current expression's tree. A chain of operators is parsed by a loop, but is
/// then walked by recursion.
class ExpressionGauge {
 public:
  void add(const clang::Token& token) {
    using namespace clang::tok;
    if (token.isOneOf(l_paren, l_square, l_brace)) {
      subscripts_ = token.is(l_square) && previous_ == r_square ? subscripts_ + 1 : 1;
      const bool opensList = token.is(l_brace) && (isInList() || previous_ == equal);
      levels_.push_back({++operators_, subscripts_, opensList});
    } else if (token.isOneOf(r_paren, r_square, r_brace) && !levels_.empty()) {
      const Level level = levels_.pop_back_val();
      operators_ = level.operators;
      subscripts_ = level.subscripts;
      if (token.is(r_brace) && !level.isList) restart();
    } else if (token.is(semi) || (token.is(comma) && isInList())) {
      restart();
    } else if (getPunctuatorSpelling(token.getKind())) {
      operators_ += token.isOneOf(ampamp, pipepipe) ? logicalWeight : 1;
    }
    previous_ = token.getKind();
  }

  size_t operators() const { return operators_; }
  size_t subscripts() const { return subscripts_; }

 private:
  struct Level {
    size_t operators;
    size_t subscripts;
    bool isList;  // of initialisers, where a comma is no operator
  };

  bool isInList() const { return !levels_.empty() && levels_.back().isList; }
  void restart() { operators_ = levels_.empty() ? 0 : levels_.back().operators; }

  llvm::SmallVector<Level> levels_;
  size_t operators_ = 0;
  size_t subscripts_ = 0;
  clang::tok::TokenKind previous_ = clang::tok::unknown;
};

class Limits final : public clang::PPCallbacks {
 public:
  explicit Limits(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  /// False for the tokens of directives and of macro arguments, which the parser does not get.
  bool watch(const clang::Token& token) {
    const bool isForParser =
        std::exchange(parsed_, preprocessor_.getTokenCount()) != preprocessor_.getTokenCount();
    if (isForParser) {
      expression_.add(token);
      ranges_.add(token);
      statements_ += token.is(clang::tok::semi);
    }
    const size_t length = token.isAnnotation() ? 0 : token.getLength();
    tokens_ += length / bytesPerToken;
    if (!isForParser && !stopped_ && length > maxMacroToken)
      stop(token, "a token in a macro is longer than " + llvm::Twine(maxMacroToken) + " bytes");
    count(token);
    if (!stopped_ || !isForParser) return isForParser;
    // The parser winds up at the end of the file.
    auto& next = const_cast<clang::Token&>(token);
    const clang::SourceLocation location = token.getLocation();
    next.startToken();
    next.setKind(clang::tok::eof);
    next.setLocation(location);
    tokens_ = 0;
    return true;
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    count(name);
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                        clang::SourceLocation includedAt) override {
    if (reason != LexedFileChangeReason::EnterFile || includedAt.isInvalid()) return;
    tokens_ += tokensPerInclude + preprocessor_.getSourceManager().getFileIDSize(file) / bytesPerToken;
  }

 private:
  void count(const clang::Token& token) {
    ++tokens_;
    if (stopped_) {
      // The preprocessor cannot be told to stop.
      if (tokens_ > tokensToWindUp) llvm::report_fatal_error("the preprocessor was stopped");
    } else if (tokens_ > maxTokens) {
      stop(token, "the program has more than " + llvm::Twine(maxTokens) + " tokens");
    } else if (statements_ > maxStatements) {
      stop(token, "the program has more than " + llvm::Twine(maxStatements) + " statements");
    } else if (isolatedStackDepth() > maxParserStack) {
      stop(token, "the program is nested too deeply");
    } else if (expression_.operators() > maxOperators) {
      stop(token, "the expression has more than " + llvm::Twine(maxOperators) +
                      " operators, where && and || each count as " + llvm::Twine(logicalWeight));
    } else if (expression_.subscripts() > maxSubscripts) {
      stop(token, "the array has more than " + llvm::Twine(maxSubscripts) + " dimensions");
    } else if (ranges_.elements() > maxRangeElements) {
      stop(token, "the range designators stand for more than " + llvm::Twine(maxRangeElements) + " elements");
    }
  }

  void stop(const clang::Token& token, const llvm::Twine& message) {
    clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    diagnostics.Report(token.getLocation(),
                       diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << message.str();
    stopped_ = true;
    tokens_ = 0;
  }

  clang::Preprocessor& preprocessor_;
  ExpressionGauge expression_;
  RangeGauge ranges_;
  size_t tokens_ = 0;
  size_t statements_ = 0;
  unsigned parsed_ = 0;
  bool stopped_ = false;
};

}  // namespace

void enforceSourceLimits(clang::Preprocessor& preprocessor, std::function<void(const clang::Token&)> next) {
  auto limits = std::make_unique<Limits>(preprocessor);
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&limits = *limits, next = std::move(next)](const clang::Token& token) {
    if (limits.watch(token)) next(token);
  });
  preprocessor.addPPCallbacks(std::move(limits));
}

}  // namespace poclstatic
