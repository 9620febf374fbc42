#include "compiler/ir.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>

#include "runtime/error.hpp"

namespace poclstatic {
namespace {

constexpr const char* locationKind = "poclstatic.location";

void handleDiagnostic(const llvm::DiagnosticInfo* info, void* /*context*/) {
  if (info->getSeverity() != llvm::DS_Error) return;
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
  llvm::report_fatal_error(message.c_str());
}

}  // namespace

bool isKernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

bool hasLoops(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

void setLocation(llvm::GlobalObject& object, llvm::StringRef file, unsigned line, unsigned column) {
  llvm::LLVMContext& context = object.getContext();
  const std::string text = (file + ":" + llvm::Twine(line) + ":" + llvm::Twine(column)).str();
  object.setMetadata(locationKind, llvm::MDNode::get(context, llvm::MDString::get(context, text)));
}

std::string sourceName(const llvm::GlobalValue& value) {
  llvm::StringRef name = value.getName();
  // Clang moves a kernel's body to a function that other kernels can call.
  name.consume_front("__clang_ocl_kern_imp_");
  return llvm::demangle(name);
}

std::string errorAt(const llvm::GlobalObject& object, const std::string& message) {
  std::string place;
  if (const llvm::MDNode* location = object.getMetadata(locationKind))
    place = llvm::cast<llvm::MDString>(location->getOperand(0))->getString().str() + ": ";
  return place + "error: " + message + "\n";
}

void captureDiagnostics(llvm::LLVMContext& context) {
  context.setDiagnosticHandlerCallBack(handleDiagnostic);
}

std::string writeBitcode(const llvm::Module& module) {
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

void requireValidBitcode(llvm::Error error) {
  if (error)
    fail(CL_INVALID_BINARY, "the program's code cannot be read: " + llvm::toString(std::move(error)));
}

std::unique_ptr<llvm::Module> openBitcode(const std::string& bytes, llvm::LLVMContext& context) {
  auto module = llvm::getLazyBitcodeModule({bytes, "program"}, context);
  requireValidBitcode(module.takeError());
  return std::move(*module);
}

llvm::Value* callAddressPrimitive(llvm::IRBuilderBase& builder, llvm::StringRef name) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  auto* function =
      llvm::cast<llvm::Function>(module.getOrInsertFunction(name, builder.getPtrTy(globalSpace)).getCallee());
  function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  llvm::CallInst* call = builder.CreateCall(function);
  call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  return call;
}

const GlobalSet& References::of(llvm::GlobalValue& value) {
  const auto [entry, isNew] = known_.try_emplace(&value);
  GlobalSet& globals = entry->second;
  if (!isNew) return globals;

  llvm::SmallSetVector<llvm::Constant*, 16> compounds;
  const auto visitOperands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands()) {
      if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(operand)) {
        globals.insert(global);
      } else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(operand)) {
        compounds.insert(llvm::cast<llvm::Constant>(operand));
      }
    }
  };
  if (auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    requireValidBitcode(function->materialize());
    for (llvm::Instruction& instruction : llvm::instructions(*function)) visitOperands(instruction);
  } else {
    visitOperands(value);
  }
  for (size_t visited = 0; visited < compounds.size();) visitOperands(*compounds[visited++]);
  return globals;
}

GlobalSet References::from(llvm::ArrayRef<llvm::GlobalValue*> roots) {
  GlobalSet reached(roots.begin(), roots.end());
  for (size_t i = 0; i < reached.size(); ++i) reached.insert_range(of(*reached[i]));
  return reached;
}

void keepOnly(llvm::Module& module, const GlobalSet& kept) {
  std::vector<llvm::GlobalObject*> unwanted;
  for (llvm::Function& function : module) {
    if (!kept.contains(&function) && !function.isDeclaration()) function.deleteBody();
  }
  requireValidBitcode(module.materializeAll());
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!kept.contains(&variable)) variable.setInitializer(nullptr);
  }
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.removeDeadConstantUsers();
    if (!kept.contains(&object) && object.use_empty()) unwanted.push_back(&object);
  }
  for (llvm::GlobalObject* object : unwanted) object->eraseFromParent();
}

}  // namespace poclstatic
