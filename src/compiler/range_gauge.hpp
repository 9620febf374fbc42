#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <optional>

namespace poclstatic {

/// Counts the elements that GNU's range designators, as in `{[0 ... 9] = {1, 2}}`, stand for. Clang expands
/// them before it shows their bounds to anyone, so those are worked out from the tokens. A range whose bounds
/// are more than arithmetic on literals counts as one element.
class RangeGauge {
 public:
  void add(const clang::Token& token);
  double elements() const { return std::max(filled_, reached_); }

 private:
  void readIndex(const clang::Token& token);

  llvm::SmallVector<clang::Token> index_;  // since the last `[` or `...`
  bool isInIndex_ = false;
  std::optional<double> first_;  // of the range that is being read

  llvm::SmallVector<double> levels_{1.0};  // how often the program, and each open bracket, is repeated
  double copies_ = 1;                      // the same for the present element
  double filled_ = 0;
  double reached_ = 0;  // by one designator, in all the copies of its list
  clang::tok::TokenKind previous_ = clang::tok::unknown;
};

}  // namespace poclstatic
