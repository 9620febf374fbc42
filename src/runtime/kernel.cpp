#include "runtime/kernel.hpp"

#include <algorithm>
#include <map>

#include "runtime/error.hpp"

namespace poclstatic {
namespace {

bool sameSignature(const Kernel::Instance& left, const Kernel::Instance& right) {
  const auto same = [](const ArgumentInfo& one, const ArgumentInfo& other) {
    return one.kind == other.kind && one.size == other.size && one.offset == other.offset &&
           (one.typeName == other.typeName || one.typeName.empty() || other.typeName.empty());
  };
  return std::ranges::equal(left.info().arguments, right.info().arguments, same);
}

bool definedAlike(const std::vector<Kernel::Instance>& instances, size_t executableCount) {
  return instances.size() == executableCount && std::ranges::all_of(instances, [&](const auto& other) {
           return sameSignature(instances.front(), other);
         });
}

}  // namespace

Kernel::Kernel(Program& program, std::vector<Instance> instances)
    : ContextObject(program.context()),
      program_(program),
      instances_(std::move(instances)),
      arguments_(info()) {
  program.attachKernel();
}

Kernel::~Kernel() { program_->detachKernel(); }

Ref<Kernel> Kernel::create(Program& program, std::string_view name) {
  const std::vector<Executable> executables = program.executables();
  std::vector<Instance> instances;
  for (const Executable& executable : executables) {
    const std::vector<KernelInfo>& kernels = executable.program->module()->kernels;
    const auto found = std::ranges::find_if(
        kernels, [&](const KernelInfo& kernel) { return !kernel.hidden && kernel.name == name; });
    if (found != kernels.end())
      instances.push_back({executable, static_cast<size_t>(found - kernels.begin())});
  }
  if (instances.empty()) fail(CL_INVALID_KERNEL_NAME, "the program has no kernel named " + std::string(name));
  require(definedAlike(instances, executables.size()), CL_INVALID_KERNEL_DEFINITION,
          "the kernel differs between the program's devices");
  return new Kernel(program, std::move(instances));
}

std::vector<Ref<Kernel>> Kernel::createAll(Program& program) {
  const std::vector<Executable> executables = program.executables();
  std::map<std::string_view, std::vector<Instance>> byName;
  for (const Executable& executable : executables) {
    const std::vector<KernelInfo>& kernels = executable.program->module()->kernels;
    for (size_t index = 0; index < kernels.size(); ++index) {
      if (!kernels[index].hidden) byName[kernels[index].name].push_back({executable, index});
    }
  }
  std::vector<Ref<Kernel>> created;
  for (const KernelInfo& kernel : executables.front().program->module()->kernels) {
    std::vector<Instance>& instances = byName[kernel.name];
    if (!definedAlike(instances, executables.size())) continue;
    const Ref<Kernel> object(new Kernel(program, std::move(instances)));
    created.push_back(object);
  }
  return created;
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy(new Kernel(*program_, instances_));
  const std::scoped_lock lock(lock_);
  copy->arguments_ = arguments_;
  return copy;
}

const Kernel::Instance& Kernel::on(const Device& device, cl_int code) const {
  for (const Device* whole = &device; whole != nullptr; whole = whole->parent()) {
    for (const Instance& instance : instances_) {
      if (instance.executable.device == whole) return instance;
    }
  }
  fail(code, "the kernel's program has not been built for this device");
}

}  // namespace poclstatic
