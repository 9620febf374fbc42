#include "targets/cpu/codegen/loaded_code.hpp"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <cmath>
#include <cstring>

#include "runtime/error.hpp"
#include "targets/cpu/codegen/generate.hpp"
#include "targets/cpu/host_functions.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

template <class Result, class... Parameters>
HostFunction routine(const char* name, Result (*function)(Parameters...)) {
  return {name, reinterpret_cast<void*>(function)};
}

template <class To, class From>
To convert(From value) {
  return static_cast<To>(value);
}

/// What LLVM calls in the place of instructions that a processor lacks. Each is exact.
std::vector<HostFunction> supportRoutines() {
#define EXACT_ROUTINE(name) routine(#name "f", name##f), routine(#name, +[](double x) { return name(x); })
  return {
      routine("memcpy", memcpy),
      routine("memmove", memmove),
      routine("memset", memset),
      routine("fmaf", fmaf),
      routine(
          "fma", +[](double a, double b, double c) { return fma(a, b, c); }),
      routine("fminf", fminf),
      routine("fmaxf", fmaxf),
      routine("fmodf", fmodf),
      routine(
          "fmod", +[](double a, double b) { return fmod(a, b); }),
      routine("ldexpf", ldexpf),
      routine(
          "ldexp", +[](double a, int b) { return ldexp(a, b); }),
      EXACT_ROUTINE(floor),
      EXACT_ROUTINE(ceil),
      EXACT_ROUTINE(trunc),
      EXACT_ROUTINE(round),
      EXACT_ROUTINE(roundeven),
      EXACT_ROUTINE(rint),
      EXACT_ROUTINE(nearbyint),
      routine("__extendhfsf2", convert<float, _Float16>),
      routine("__truncsfhf2", convert<_Float16, float>),
      routine("__truncdfhf2", convert<_Float16, double>),
  };
#undef EXACT_ROUTINE
}

}  // namespace

struct LoadedCode::Session {
  Session()
      : session(cantFail(orc::SelfExecutorProcessControl::Create(
            nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()))) {
    session.setErrorReporter([this](llvm::Error error) { problems += toString(std::move(error)) + "\n"; });
  }
  ~Session() { consumeError(session.endSession()); }

  void check(llvm::Error error) const {
    if (error)
      fail(CL_OUT_OF_RESOURCES,
           "the kernel's code cannot be loaded: " + problems + toString(std::move(error)));
  }

  std::string problems;
  orc::ExecutionSession session;
  orc::ObjectLinkingLayer linker{session};
};

LoadedCode::LoadedCode(const std::string& object) : session_(std::make_unique<Session>()) {
  orc::ExecutionSession& session = session_->session;
  orc::JITDylib& library = session.createBareJITDylib("kernel");
  orc::SymbolMap symbols;
  std::vector<HostFunction> functions = supportRoutines();
  append_range(functions, hostFunctions());
  for (const auto& [name, address] : functions) {
    symbols[session.intern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                     JITSymbolFlags::Exported | JITSymbolFlags::Callable};
  }
  session_->check(library.define(orc::absoluteSymbols(std::move(symbols))));
  session_->check(session_->linker.add(library, MemoryBuffer::getMemBufferCopy(object)));
  auto symbol = session.lookup({&library}, entryName);
  session_->check(symbol.takeError());
  entry_ = symbol->toPtr<Entry>();
}

LoadedCode::~LoadedCode() = default;

}  // namespace poclstatic::cpu
