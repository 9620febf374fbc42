// Takes the place of the code generator in a build without the compiler.

#include "compiler/native_code.hpp"
#include "targets/cpu/codegen/ahead_of_time.hpp"
#include "targets/cpu/codegen/generate.hpp"

namespace poclstatic::cpu {

Variant generateVariant(const Module& module, const InstructionSet& instructions,
                        Assumptions& /*assumptions*/, Tuning /*tuning*/) {
  failForLackOfNativeCode(module, instructions.level->name);
}

std::string reportAheadOfTime(const Module& /*module*/) { return {}; }

}  // namespace poclstatic::cpu
