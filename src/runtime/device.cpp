#include "runtime/device.hpp"

namespace poclstatic {

void DeviceProgram::writeInitialData(std::byte* block, uint64_t address) const {
  const ProgramData& data = module_->data;
  std::memcpy(block, data.initialBytes.data(), data.initialBytes.size());
  std::memset(block + data.initialBytes.size(), 0, data.size - data.initialBytes.size());
  for (const ProgramData::Relocation& relocation : data.relocations) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, block + relocation.at, sizeof pointer);
    pointer += address;
    std::memcpy(block + relocation.at, &pointer, sizeof pointer);
  }
}

}  // namespace poclstatic
