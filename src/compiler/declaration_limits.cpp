#include "compiler/declaration_limits.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclGroup.h>
#include <clang/AST/Expr.h>
#include <clang/Frontend/MultiplexConsumer.h>

namespace poclstatic {
namespace {

constexpr uint64_t maxDepth = 256;
constexpr uint64_t maxMembers = 1 << 20;
constexpr uint64_t maxLanes = 256;
constexpr int64_t maxInitialisedBytes = 64 << 20;

/// Of a type written out in full.
struct Extent {
  uint64_t depth = 0;
  uint64_t members = 1;
  uint64_t lanes = 0;
};

uint64_t loopDepthOf(const clang::Stmt* statement) {
  if (!statement || llvm::isa<clang::Expr>(statement)) return 0;
  uint64_t depth = 0;
  for (const clang::Stmt* child : statement->children()) depth = std::max(depth, loopDepthOf(child));
  return depth + llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement);
}

class DeclarationLimits final : public clang::MultiplexConsumer {
 public:
  using MultiplexConsumer::MultiplexConsumer;

  // The generator does nothing after an error.
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) check(*declaration);
    return MultiplexConsumer::HandleTopLevelDecl(group);
  }

  // The parser may ask for a record's size before the function around it ends.
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    if (auto* record = llvm::dyn_cast<clang::RecordDecl>(tag); record && !record->isInvalidDecl()) {
      Extent whole;
      for (const clang::FieldDecl* field : record->fields()) {
        const Extent part = extentOf(field->getType());
        whole = {std::max(whole.depth, part.depth + 1), whole.members + part.members,
                 std::max(whole.lanes, part.lanes)};
      }
      if (admits(*record, whole)) records_[record] = whole;
    }
    MultiplexConsumer::HandleTagDeclDefinition(tag);
  }

 private:
  Extent extentOf(clang::QualType qualified) const {
    const clang::Type* type = qualified.getCanonicalType().getTypePtr();
    uint64_t depth = 0;
    bool isPointedTo = false;
    for (; depth <= maxDepth && (type->isArrayType() || type->isPointerType()); ++depth) {
      isPointedTo |= type->isPointerType();
      type =
          type->isArrayType() ? type->getArrayElementTypeNoTypeQual() : type->getPointeeType().getTypePtr();
    }
    Extent extent = isPointedTo ? Extent() : records_.lookup(type->getAsRecordDecl());
    extent.depth += depth;
    if (const auto* vector = llvm::dyn_cast<clang::VectorType>(type)) extent.lanes = vector->getNumElements();
    return extent;
  }

  void check(clang::Decl& declaration) {
    if (declaration.isInvalidDecl()) return;
    if (const auto* alias = llvm::dyn_cast<clang::TypedefNameDecl>(&declaration)) {
      admits(declaration, extentOf(alias->getUnderlyingType()));
    } else if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
      if (admits(declaration, extentOf(variable->getType())) && isTooLarge(*variable)) {
        refuse(declaration, "'" + variable->getNameAsString() + "' is larger than " +
                                llvm::Twine(maxInitialisedBytes) + " bytes, and has an initialiser");
      }
    } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
      for (clang::Decl* inner : scope->decls()) check(*inner);
      if (loopDepthOf(declaration.getBody()) > maxDepth)
        refuse(declaration, "the function's loops are more than " + llvm::Twine(maxDepth) + " levels deep");
    }
  }

  static bool isTooLarge(const clang::VarDecl& variable) {
    if (!variable.hasInit()) return false;
    const auto size = variable.getASTContext().getTypeSizeInCharsIfKnown(variable.getType());
    return size && size->getQuantity() > maxInitialisedBytes;
  }

  static bool admits(clang::Decl& declaration, const Extent& extent) {
    if (extent.depth > maxDepth) {
      refuse(declaration, "the type is more than " + llvm::Twine(maxDepth) + " levels deep");
    } else if (extent.members > maxMembers) {
      refuse(declaration, "the type has more than " + llvm::Twine(maxMembers) + " nested members");
    } else if (extent.lanes > maxLanes) {
      refuse(declaration, "the vector has more than " + llvm::Twine(maxLanes) + " elements");
    }
    return !declaration.isInvalidDecl();
  }

  static void refuse(clang::Decl& declaration, const llvm::Twine& message) {
    clang::DiagnosticsEngine& diagnostics = declaration.getASTContext().getDiagnostics();
    diagnostics.Report(declaration.getLocation(),
                       diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << message.str();
    declaration.setInvalidDecl();
  }

  llvm::DenseMap<const clang::RecordDecl*, Extent> records_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> withDeclarationLimits(std::unique_ptr<clang::ASTConsumer> generator) {
  return std::make_unique<DeclarationLimits>(std::move(generator));
}

}  // namespace poclstatic
