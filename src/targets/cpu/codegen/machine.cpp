#include "targets/cpu/codegen/machine.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <mutex>

#include "compiler/llvm_startup.hpp"
#include "runtime/error.hpp"
#include "targets/cpu/codegen/arm_fixes.hpp"

namespace poclstatic::cpu {

using namespace llvm;

namespace {

std::unique_ptr<TargetMachine> createTarget(const InstructionSet& instructions) {
  static std::once_flag started;
  std::call_once(started, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    // The scheduler compares so many memory accesses in pairs. By default that is a third of some builds.
    setLlvmOption("dag-maps-huge-region", "100");
  });
  const Level& level = *instructions.level;
  const Triple triple(level.family->triple);
  std::string problem;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) fail(CL_COMPILER_NOT_AVAILABLE, "there is no code generator for this processor: " + problem);
  SubtargetFeatures features;
  if (instructions.isHost) {
    for (const auto& [name, present] : sys::getHostCPUFeatures()) features.AddFeature(name, present);
  }
  features.AddFeature(level.features);
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Standard;
  // Otherwise a call on a rare path makes the usual path keep every vector in memory.
  options.EnableIPRA = level.family->allocatesAcrossCalls;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, instructions.isHost ? sys::getHostCPUName() : level.processor,
                                  features.getString(), options, Reloc::PIC_, CodeModel::Small));
}

/// Much of the back end takes time in the square of a block's length.
void splitLongBlocks(Function& function) {
  constexpr size_t longestBlock = 1000;
  SmallVector<Instruction*> cuts;
  for (BasicBlock& block : function) {
    size_t length = 0;
    for (Instruction& instruction : make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
      if (++length % longestBlock == 0) cuts.push_back(&instruction);
    }
  }
  // From the end, so that each split moves one piece. A block whose address is taken is not merged again.
  for (Instruction* cut : reverse(cuts)) BlockAddress::get(cut->getParent()->splitBasicBlock(cut));
}

std::string runBackEnd(TargetMachine& target, llvm::Module& module, CodeGenFileType type) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  require(!target.addPassesToEmitFile(passes, stream, nullptr, type), CL_COMPILER_NOT_AVAILABLE,
          "the back end cannot emit code");
  passes.run(module);
  return std::string(bytes);
}

}  // namespace

struct Machine::BackEnd {
  std::string identity;
  std::unique_ptr<TargetMachine> target;
};

std::atomic<Machine::BackEnd*> Machine::spare;

Machine::Machine(const InstructionSet& instructions)
    : backEnd_(spare.exchange(nullptr)), instructions_(instructions) {
  if (!backEnd_ || backEnd_->identity != instructions.identity()) {
    backEnd_ = std::make_unique<BackEnd>(BackEnd{instructions.identity(), createTarget(instructions)});
  }
}

Machine::~Machine() { delete spare.exchange(backEnd_.release()); }

TargetMachine& Machine::target() const { return *backEnd_->target; }

void Machine::adopt(llvm::Module& module) const {
  module.setTargetTriple(target().getTargetTriple());
  module.setDataLayout(target().createDataLayout());
}

std::string Machine::emit(llvm::Module& module, bool tuned, bool asAssembly) const {
  // Some of the back end's optimisations are quadratic in the number of blocks.
  constexpr size_t manyBlocks = 1500;
  for (Function& function : module) {
    if (instructions_.level->family->needsArmFixes) applyArmFixes(function);
    splitLongBlocks(function);
    // Else the back end spills vectors across cache lines.
    if (!function.isDeclaration())
      function.addFnAttr(
          Attribute::getWithStackAlignment(module.getContext(), Align(instructions_.unit.registerBytes)));
  }
  const bool isHuge = any_of(module, [](const Function& function) { return function.size() > manyBlocks; });
  const bool isPlain = any_of(module, [](const Function& function) { return function.hasOptNone(); });
  target().setOptLevel(tuned               ? CodeGenOptLevel::Default
                       : isHuge || isPlain ? CodeGenOptLevel::None
                                           : CodeGenOptLevel::Less);
  target().setGlobalISel(false);
  target().setFastISel(isPlain);
  target().setO0WantsFastISel(isPlain);
  return runBackEnd(target(), module,
                    asAssembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile);
}

}  // namespace poclstatic::cpu
