#include "runtime/operation.hpp"

namespace poclstatic {

MemoryUse Place::use(const Size3& extent, bool writes) const {
  const size_t volume = extent[0] * extent[1] * extent[2];
  const size_t span = volume != 0 ? (extent[2] - 1) * slicePitch + (extent[1] - 1) * rowPitch + extent[0] : 0;
  const Access written = span == volume ? Access::Overwrite : Access::Update;
  return {dynamic_cast<Memory*>(owner.get()), AddressRange::of(address, span),
          writes ? written : Access::Read};
}

MemoryUse KernelLaunch::use(const Resource& resource) const {
  auto* memory = dynamic_cast<Memory*>(resource.object.get());
  if (memory == nullptr) return {};
  const ArgumentInfo& argument = info().arguments[resource.argument];
  const bool onlyReads =
      argument.kind == ArgumentKind::ConstantPointer ||
      (argument.kind == ArgumentKind::Image && argument.access == CL_KERNEL_ARG_ACCESS_READ_ONLY) ||
      (memory->flags() & CL_MEM_READ_ONLY) != 0;
  return {memory, memory->range(), onlyReads ? Access::Read : Access::Update};
}

void Operation::forEachUse(const std::function<void(const MemoryUse&)>& visit) const {
  if (const auto* launch = std::get_if<KernelLaunch>(&work)) {
    for (const KernelLaunch::Resource& resource : launch->resources) visit(launch->use(resource));
  } else if (const auto* copy = std::get_if<Copy>(&work)) {
    visit(copy->source.use(copy->extent, false));
    MemoryUse target = copy->target.use(copy->extent, true);
    if (copy->contentSize) {
      visit({copy->contentSize, copy->contentSize->range(), Access::Read});
      target.access = Access::Update;
    }
    visit(target);
  } else if (const auto* fill = std::get_if<Fill>(&work)) {
    visit(fill->target.use(fill->extent, true));
  } else if (const auto* call = std::get_if<HostCall>(&work)) {
    for (const Ref<Memory>& buffer : call->buffers) visit({buffer, buffer->range(), Access::Update});
  } else if (const auto* migration = std::get_if<Migration>(&work)) {
    for (const MemoryUse& use : migration->uses) visit(use);
  }
}

}  // namespace poclstatic
