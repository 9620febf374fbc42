#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/RTDyldObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>

#include <bit>

#include "compiler/isolation.hpp"
#include "targets/cpu/codegen/linking.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

/// In one piece, so that code can reach its constants.
std::unique_ptr<RuntimeDyld::MemoryManager> newMemory(const MemoryBuffer&) {
  return std::make_unique<SectionMemoryManager>(nullptr, /*ReserveAlloc=*/true);
}

/// A session for each object, so that nothing is shared between threads or outlives its program.
class OrcImage : public Image {
 public:
  OrcImage()
      : session_(cantFail(orc::SelfExecutorProcessControl::Create(
            nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))) {
    session_.setErrorReporter([this](llvm::Error error) { problems_ += toString(std::move(error)) + "\n"; });
    linker_.setNotifyLoaded(
        [this](auto&, const object::ObjectFile& object, const auto& loaded) { notePlaces(object, loaded); });
  }
  ~OrcImage() override { consumeError(session_.endSession()); }

  void link(const std::string& object) {
    orc::JITDylib& library = session_.createBareJITDylib("kernel");
    orc::SymbolMap symbols;
    for (const auto& [name, address] : callableRoutines()) {
      symbols[session_.intern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                        JITSymbolFlags::Exported | JITSymbolFlags::Callable};
    }
    check(library.define(orc::absoluteSymbols(std::move(symbols))));
    check(linker_.add(library, MemoryBuffer::getMemBufferCopy(object)));
    auto symbol = session_.lookup({&library}, entryName);
    check(symbol.takeError());
    entry = symbol->toPtr<Entry>();
  }

 private:
  void notePlaces(const object::ObjectFile& object, const RuntimeDyld::LoadedObjectInfo& loaded) {
    for (const object::SectionRef& section : object.sections()) {
      const uint64_t address = sectionAddresses.emplace_back(loaded.getSectionLoadAddress(section));
      if (section.isText()) code = {std::bit_cast<std::byte*>(address), section.getSize()};
    }
  }

  void check(llvm::Error error) const {
    if (error) refuseToLoad(problems_ + toString(std::move(error)));
  }

  std::string problems_;
  orc::ExecutionSession session_;
  orc::RTDyldObjectLinkingLayer linker_{session_, newMemory};
};

}  // namespace

std::unique_ptr<Image> linkObject(const std::string& object) {
  std::unique_ptr<Image> linked;
  runIsolated([&] {
    auto image = std::make_unique<OrcImage>();
    image->link(object);
    linked = std::move(image);
  });
  return linked;
}

}  // namespace poclstatic::cpu
