#include "compiler/range_gauge.hpp"

#include <clang/Basic/OperatorPrecedence.h>
#include <llvm/ADT/ArrayRef.h>

#include <cmath>

namespace poclstatic {
namespace {

using namespace clang::tok;
using Tokens = llvm::ArrayRef<clang::Token>;

double apply(TokenKind operation, double left, double right) {
  switch (operation) {
    case plus: return left + right;
    case minus: return left - right;
    case star: return left * right;
    case slash: return std::trunc(left / right);
    case lessless: return left * std::exp2(right);
    case greatergreater: return std::floor(left / std::exp2(right));
    default: return NAN;
  }
}

/// Takes an operand, and the operators after it that bind more tightly than `outer`.
double takeExpression(Tokens& rest, clang::prec::Level outer = clang::prec::Unknown) {
  if (rest.empty()) return NAN;
  const clang::Token& operand = rest.consume_front();
  double value = NAN;
  if (operand.is(l_paren)) {
    value = takeExpression(rest);
    if (!rest.empty()) rest.consume_front();
  } else if (uint64_t number = 0;
             operand.is(numeric_constant) &&
             !llvm::StringRef(operand.getLiteralData(), operand.getLength()).consumeInteger(0, number)) {
    value = static_cast<double>(number);
  }

  while (!rest.empty()) {
    const clang::prec::Level level = clang::getBinOpPrecedence(rest.front().getKind(), true, false);
    if (level <= outer) break;
    const TokenKind operation = rest.consume_front().getKind();
    value = apply(operation, value, takeExpression(rest, level));
  }
  return value;
}

/// NaN for anything but arithmetic on literals.
double valueOf(Tokens tokens) { return takeExpression(tokens); }

}  // namespace

void RangeGauge::add(const clang::Token& token) {
  if (token.isOneOf(l_paren, l_square, l_brace)) {
    levels_.push_back(copies_);
  } else if (token.isOneOf(r_paren, r_square, r_brace) && levels_.size() > 1) {
    copies_ = levels_.pop_back_val();
  } else if (token.isOneOf(comma, semi)) {
    copies_ = levels_.back();
    if (copies_ > 1) filled_ += copies_;
  } else if (token.is(equal) && previous_ == r_square && levels_.back() > 1) {
    // Each copy of the list also holds the elements that a designator skips.
    reached_ = std::fmax(reached_, levels_.back() * valueOf(index_));
  }
  if (isInIndex_ || token.is(l_square)) readIndex(token);
  previous_ = token.getKind();
}

void RangeGauge::readIndex(const clang::Token& token) {
  isInIndex_ = token.isNot(r_square);
  if (token.isOneOf(l_square, ellipsis)) {
    first_ = token.is(ellipsis) ? std::optional(valueOf(index_)) : std::nullopt;
    index_.clear();
  } else if (isInIndex_) {
    index_.push_back(token);
  } else if (first_) {
    copies_ *= std::fmax(valueOf(index_) - *first_ + 1, 1);
    filled_ += copies_;
  }
}

}  // namespace poclstatic
