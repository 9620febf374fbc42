#include "targets/cpu/cpu_program.hpp"

#include <cstring>

#include "runtime/arithmetic.hpp"

namespace poclstatic::cpu {
namespace {

HostMemory instantiate(const ProgramData& data) {
  if (data.size == 0) return {};
  require(data.alignment <= HostMemory::maxAlignment, CL_OUT_OF_RESOURCES,
          "a program-scope variable asks for an alignment above 2 MiB");
  HostMemory block(data.size, data.alignment);
  std::memcpy(block.data(), data.initialBytes.data(), data.initialBytes.size());
  std::memset(block.data() + data.initialBytes.size(), 0, data.size - data.initialBytes.size());
  for (const ProgramData::Relocation& relocation : data.relocations) {
    uint64_t address = 0;
    std::memcpy(&address, block.data() + relocation.at, sizeof address);
    address += addressOf(block.data());
    std::memcpy(block.data() + relocation.at, &address, sizeof address);
  }
  return block;
}

}  // namespace

CpuProgram::CpuProgram(std::shared_ptr<const Module> module)
    : DeviceProgram(std::move(module)),
      kernels_(this->module()->kernels.size()),
      data_(instantiate(this->module()->data)),
      constructed_(this->module()->data.constructors.empty()) {}

CpuProgram::~CpuProgram() {
  for (const auto& kernel : kernels_) delete kernel.load();
}

CpuKernel& CpuProgram::kernel(size_t index) {
  CpuKernel* existing = kernels_[index].load(std::memory_order_acquire);
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<CpuKernel>(module(), index);
  return kernels_[index].compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

}  // namespace poclstatic::cpu
