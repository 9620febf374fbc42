#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "targets/cpu/codegen/instruction_set.hpp"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace poclstatic::cpu {

/// LLVM's back end for an instruction set. It is costly to set up, so the last one is kept for the next use.
class Machine {
 public:
  explicit Machine(const InstructionSet& instructions);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  llvm::TargetMachine& target() const;
  /// Gives a neutral module this target.
  void adopt(llvm::Module& module) const;
  std::string emit(llvm::Module& module, bool tuned, bool asAssembly) const;

 private:
  struct BackEnd;
  static std::atomic<BackEnd*> spare;
  std::unique_ptr<BackEnd> backEnd_;
  InstructionSet instructions_;
};

}  // namespace poclstatic::cpu
