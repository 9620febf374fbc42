#include "targets/cpu/cpu_program.hpp"

#include "runtime/arithmetic.hpp"
#include "targets/cpu/codegen/ahead_of_time.hpp"
#include "targets/cpu/stored_code.hpp"

namespace poclstatic::cpu {
namespace {

HostMemory allocate(const ProgramData& data) {
  if (data.size == 0) return {};
  require(data.alignment <= HostMemory::maxAlignment, CL_OUT_OF_RESOURCES,
          "a program-scope variable asks for an alignment above 2 MiB");
  return HostMemory(data.size, data.alignment);
}

}  // namespace

CpuProgram::CpuProgram(std::shared_ptr<const Module> module)
    : DeviceProgram(withChosenChecks(std::move(module))),
      kernels_(this->module()->kernels.size()),
      data_(allocate(this->module()->data)),
      faults_(checksOf(*this->module()).any() ? std::make_unique<KnownFaults>() : nullptr),
      constructed_(this->module()->data.constructors.empty()) {
  requireRunnable(*this->module());
  if (this->module()->hints.contains("report")) report_ = reportAheadOfTime(*this->module());
  if (data() != nullptr) writeInitialData(data_.data(), addressOf(data()));
}

CpuProgram::~CpuProgram() {
  for (const auto& kernel : kernels_) delete kernel.load();
}

std::string CpuProgram::log() const {
  std::string launched;
  for (const auto& place : kernels_) {
    if (const CpuKernel* kernel = place.load(std::memory_order_acquire)) launched += kernel->code.report();
  }
  return launched.empty() ? report_ : report_ + "As launched:\n" + launched;
}

CpuKernel& CpuProgram::kernel(size_t index) {
  CpuKernel* existing = kernels_[index].load(std::memory_order_acquire);
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<CpuKernel>(module(), index);
  return kernels_[index].compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

}  // namespace poclstatic::cpu
