#include "compiler/source_limits.hpp"

#include <clang/Lex/Preprocessor.h>

#include "compiler/isolation.hpp"

namespace poclstatic {
namespace {

constexpr size_t maxTokens = 50'000'000;
constexpr size_t maxOperators = 50'000;
constexpr size_t maxParserStack = size_t{16} << 20;

class TokenCounter {
 public:
  explicit TokenCounter(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void operator()(const clang::Token& token) {
    // The watcher also sees the tokens of directives and of macro arguments.
    const bool isForParser =
        std::exchange(parsed_, preprocessor_.getTokenCount()) != preprocessor_.getTokenCount();
    if (!stopped_) {
      const char* excess = count(token, isForParser);
      if (!excess) return;
      report(token, excess);
      stopped_ = true;
      tokens_ = 0;
    }
    // The parser winds up at the end of the file, but the preprocessor cannot be told to stop.
    if (isForParser) {
      clang::Token& next = const_cast<clang::Token&>(token);
      const clang::SourceLocation location = token.getLocation();
      next.startToken();
      next.setKind(clang::tok::eof);
      next.setLocation(location);
    } else if (++tokens_ > 1000) {
      llvm::report_fatal_error("the preprocessor was stopped");
    }
  }

 private:
  const char* count(const clang::Token& token, bool isForParser) {
    if (++tokens_ > maxTokens) return "the program has more than 50000000 tokens";
    if (isolatedStackDepth() > maxParserStack) return "the program is nested too deeply";
    if (isForParser && countOperators(token) > maxOperators)
      return "the expression has more than 50000 operators";
    return nullptr;
  }

  /// A bound on the depth of the current expression's tree. A chain of operators is parsed by a loop, but
  /// is then walked by recursion.
  size_t countOperators(const clang::Token& token) {
    using namespace clang::tok;
    if (token.isOneOf(l_paren, l_square, l_brace)) {
      levels_.push_back({++operators_, token.is(l_brace) && (isList_ || afterEqual_), isList_});
      isList_ = levels_.back().isList;
    } else if (token.isOneOf(r_paren, r_square, r_brace)) {
      if (!levels_.empty()) {
        const Level level = levels_.pop_back_val();
        operators_ = level.operators;
        isList_ = level.isInList;
        if (token.is(r_brace) && !level.isList) restart();
      }
    } else if (token.is(semi) || (token.is(comma) && isList_)) {
      restart();
    } else if (getPunctuatorSpelling(token.getKind())) {
      ++operators_;
    }
    afterEqual_ = token.is(equal);
    return operators_;
  }

  void restart() { operators_ = levels_.empty() ? 0 : levels_.back().operators; }

  void report(const clang::Token& token, const char* excess) {
    clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    diagnostics.Report(token.getLocation(),
                       diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << excess;
  }

  struct Level {
    size_t operators;
    bool isList;  // of initialisers, where a comma is no operator
    bool isInList;
  };

  clang::Preprocessor& preprocessor_;
  llvm::SmallVector<Level> levels_;
  size_t tokens_ = 0;
  size_t operators_ = 0;
  unsigned parsed_ = 0;
  bool isList_ = false;
  bool afterEqual_ = false;
  bool stopped_ = false;
};

}  // namespace

void enforceSourceLimits(clang::Preprocessor& preprocessor) {
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher(TokenCounter(preprocessor));
}

}  // namespace poclstatic
