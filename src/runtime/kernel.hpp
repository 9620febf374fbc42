#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include "runtime/arguments.hpp"
#include "runtime/program.hpp"

namespace poclstatic {

class Kernel final : public ContextObject {
 public:
  using Handle = cl_kernel;
  static constexpr ObjectKind kind = ObjectKind::Kernel;
  static constexpr cl_int invalid = CL_INVALID_KERNEL;

  /// The kernel in one device's executable.
  struct Instance {
    Executable executable;
    size_t index;
    const KernelInfo& info() const { return executable.program->module()->kernels[index]; }
    DeviceKernel& code() const { return executable.program->kernel(index); }
  };

  /// Throws CL_INVALID_KERNEL_NAME, or CL_INVALID_KERNEL_DEFINITION if the devices disagree about it.
  static Ref<Kernel> create(Program& program, std::string_view name);
  /// One for each kernel that all of the program's executables define alike.
  static std::vector<Ref<Kernel>> createAll(Program& program);
  Ref<Kernel> clone() const;
  ~Kernel() override;

  Program& program() const { return *program_; }
  const KernelInfo& info() const { return instances_.front().info(); }
  /// Throws `code` unless the program was built for the device, or for one that it is part of.
  const Instance& on(const Device& device, cl_int code = CL_INVALID_PROGRAM_EXECUTABLE) const;

  /// OpenCL leaves threads that share a kernel to take turns; those that do not still cannot corrupt it.
  template <class Use>
  auto withArguments(const Use& use) {
    const std::scoped_lock lock(lock_);
    return use(arguments_);
  }

 private:
  Kernel(Program& program, std::vector<Instance> instances);

  Ref<Program> program_;
  std::vector<Instance> instances_;
  mutable Lock lock_;
  Arguments arguments_;
};

}  // namespace poclstatic
