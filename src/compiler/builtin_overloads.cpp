#include "compiler/builtin_overloads.hpp"

#include <clang/Basic/Builtins.h>
#include <clang/Sema/Lookup.h>

namespace poclstatic {
namespace {

bool haveSameParameters(const clang::FunctionDecl& one, const clang::FunctionDecl& other) {
  return llvm::equal(one.parameters(), other.parameters(), [](const auto* left, const auto* right) {
    return clang::ASTContext::hasSameUnqualifiedType(left->getType(), right->getType());
  });
}

}  // namespace

void BuiltinOverloads::watch(const clang::Token& token) {
  for (; !shown_.empty(); shown_.pop_back()) sema_.IdResolver.RemoveDecl(shown_.back());
  // C++ looks names up by other means.
  if (previous_ && token.is(clang::tok::l_paren) && !sema_.getLangOpts().CPlusPlus) show(*previous_);
  previous_ = token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr;
}

void BuiltinOverloads::show(clang::IdentifierInfo& name) {
  const unsigned id = name.getBuiltinID();
  const bool isClangsOwn = id != 0 && !sema_.Context.BuiltinInfo.isPredefinedLibFunction(id);
  if (isClangsOwn || !sema_.CurContext->isFunctionOrMethod()) return;
  llvm::SmallVector<const clang::FunctionDecl*> own;
  for (const clang::NamedDecl* declaration : sema_.IdResolver.decls(&name)) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (!function || !function->hasAttr<clang::OverloadableAttr>()) return;
    own.push_back(function);
  }
  for (clang::FunctionDecl* overload : overloadsOf(name)) {
    if (llvm::any_of(own, [&](const auto* function) { return haveSameParameters(*function, *overload); }))
      continue;
    sema_.IdResolver.AddDecl(overload);
    shown_.push_back(overload);
  }
}

const std::vector<clang::FunctionDecl*>& BuiltinOverloads::overloadsOf(clang::IdentifierInfo& name) {
  const auto [entry, isNew] = known_.try_emplace(&name);
  if (isNew) {
    clang::LookupResult found(sema_, &name, {}, clang::Sema::LookupOrdinaryName);
    sema_.LookupBuiltin(found);
    for (clang::NamedDecl* overload : found)
      entry->second.push_back(llvm::cast<clang::FunctionDecl>(overload));
  }
  return entry->second;
}

}  // namespace poclstatic
