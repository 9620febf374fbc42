#pragma once

#include <map>
#include <vector>

namespace clang {
class FunctionDecl;
class IdentifierInfo;
class Sema;
class Token;
}  // namespace clang

namespace poclstatic {

/// Clang declares all the overloads of a built-in anew at every call, and none at all once the program
/// has added one of its own. This declares them once, and shows them to the lookup of each call.
class BuiltinOverloads {
 public:
  explicit BuiltinOverloads(clang::Sema& sema) : sema_(sema) {}

  /// The parser looks a function's name up when it has read the parenthesis after it.
  void watch(const clang::Token& token);

 private:
  void show(clang::IdentifierInfo& name);
  const std::vector<clang::FunctionDecl*>& overloadsOf(clang::IdentifierInfo& name);

  clang::Sema& sema_;
  std::map<const clang::IdentifierInfo*, std::vector<clang::FunctionDecl*>> known_;
  std::vector<clang::FunctionDecl*> shown_;
  clang::IdentifierInfo* previous_ = nullptr;
};

}  // namespace poclstatic
