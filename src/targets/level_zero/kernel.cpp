#include "targets/level_zero/kernel.hpp"

#include <algorithm>

namespace poclstatic::level_zero {
namespace {

size_t supportedSubGroupSize(const Hardware& hardware, const KernelInfo& kernel) {
  const size_t size = hardware.dialect().subGroupSize(kernel);
  if (std::ranges::count(hardware.subGroupSizes(), size) == 0)
    fail(CL_BUILD_PROGRAM_FAILURE, "'" + kernel.name + "' requires a sub-group size that the device lacks");
  return size;
}

const std::byte* bytesOf(const std::string& text) { return reinterpret_cast<const std::byte*>(text.data()); }

}  // namespace

Kernel::Kernel(Stream& stream, DeviceMemory& memory, const Module& module, const KernelInfo& info)
    : stream_(stream),
      hardware_(stream.hardware()),
      memory_(memory),
      subGroupSize_(supportedSubGroupSize(hardware_, info)),
      binary_(build(hardware_, module, info)) {
  auto properties = blank<ze_kernel_properties_t>(ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  check(hardware_.driver->api.zeKernelGetProperties(binary_.handle.get(), &properties),
        "describing the kernel");
  width_ = std::max(1U, properties.maxSubgroupSize);
  // A kernel that needs many registers runs fewer work-items at a time.
  const size_t room = width_ * properties.maxNumSubgroups;
  maxGroupSize_ = std::min(hardware_.maxGroupSize(), room != 0 ? room : SIZE_MAX);
  ownLocalBytes_ = properties.localMemSize;
}

Kernel::~Kernel() {
  stream_.list().retire([handle = std::move(binary_.handle)] {});
}

Size3 Kernel::suggestedLocalSize(const NdRange& range, unsigned computeUnits) const {
  return gpu::chooseBlock(
      range.globalSize, computeUnits, true,
      std::min({gpu::usualBlockSize, maxGroupSize_, size_t{hardware_.compute.maxGroupSizeY}}));
}

/// The stream runs in order, so one table serves every launch.
uint64_t Kernel::updateTable(const gpu::Bindings& bindings) {
  const std::string& constants = binary_.code.constants;
  const std::string_view descriptors(reinterpret_cast<const char*>(bindings.images.data()),
                                     bindings.images.size() * sizeof(pixels::ImageDescriptor));
  if (constants.empty() && descriptors.empty()) return 0;
  if (!table_) {
    auto fresh = std::make_unique<gpu::Allocation>(memory_, constants.size() + descriptors.size());
    memory_.upload(fresh->address(), bytesOf(constants), constants.size());
    table_ = std::move(fresh);
  }
  if (descriptors != descriptors_) {
    std::string changed(descriptors);
    memory_.upload(table_->address() + constants.size(), bytesOf(changed), changed.size());
    descriptors_ = std::move(changed);
  }
  return table_->address();
}

void Kernel::setArguments(const LaunchHeader& header, const gpu::Bindings& bindings, size_t localBytes) {
  uint32_t index = 0;
  for (const Parameter& parameter : binary_.code.parameters) {
    uint64_t word = 0;
    if (parameter.offset < sizeof header) {
      std::memcpy(&word, reinterpret_cast<const std::byte*>(&header) + parameter.offset, sizeof word);
    } else {
      const size_t offset = parameter.offset - sizeof header;
      std::memcpy(&word, bindings.arguments.data() + offset,
                  std::min(sizeof word, bindings.arguments.size() - offset));
    }
    const bool isLocal = parameter.kind == Parameter::Kind::LocalBlock;
    require(!isLocal || ownLocalBytes_ + localBytes <= hardware_.compute.maxSharedLocalMemory,
            CL_OUT_OF_RESOURCES,
            "once aligned, the local variables and arguments need more memory than the device has");
    const bool isNull = isLocal || (parameter.kind == Parameter::Kind::Address && word == 0);
    check(hardware_.driver->api.zeKernelSetArgumentValue(
              binary_.handle.get(), index++, isLocal ? localBytes : sizeof word, isNull ? nullptr : &word),
          "setting an argument");
  }
}

void Kernel::issue(const KernelLaunch& launch, gpu::Bindings& bindings) {
  const Loader& api = hardware_.driver->api;
  const NdRange& range = launch.range;
  const Size3 block =
      range.localSize[0] != 0 ? range.localSize : suggestedLocalSize(range, hardware_.computeUnits());
  const std::scoped_lock lock(issuing_);
  LaunchHeader header{gpu::describeGrid(launch, block, bindings), {}, {}, updateTable(bindings)};
  const size_t localBytes = gpu::localAlignment + header.grid.scratchOffset +
                            (binary_.code.usesScratch ? gpu::scratchSize(gpu::volume(block)) : 0);

  const ze_device_compute_properties_t& limits = hardware_.compute;
  Size3 maxBlocks{limits.maxGroupCountX, limits.maxGroupCountY, limits.maxGroupCountZ};
  for (size_t& count : maxBlocks) count = std::min(count, INT32_MAX / gpu::volume(block));
  gpu::Cover{range.globalSize, block, maxBlocks}.forEachGrid([&](const gpu::Grid& part) {
    header.grid.firstGroup = part.firstGroup;
    header.localSize = part.threads;
    for (size_t axis = 0; axis < 3; ++axis)
      header.firstItem[axis] = range.offset[axis] + part.firstGroup[axis] * block[axis];
    setArguments(header, bindings, localBytes);
    const Size3 shape = binary_.code.usesSubGroups ? Size3{gpu::volume(part.threads), 1, 1} : part.threads;
    check(api.zeKernelSetGroupSize(binary_.handle.get(), shape[0], shape[1], shape[2]), "launching");
    const auto count = [&](size_t axis) { return static_cast<uint32_t>(part.blocks[axis]); };
    const ze_group_count_t groups{count(0), count(1), count(2)};
    stream_.list().append("launching", api.zeCommandListAppendLaunchKernel, binary_.handle.get(), &groups);
  });
}

}  // namespace poclstatic::level_zero
