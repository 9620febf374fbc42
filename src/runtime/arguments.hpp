#pragma once

#include <span>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/operation.hpp"

namespace poclstatic {

/// The values of a kernel's arguments. They name objects by handle, because a kernel may not keep
/// its arguments alive.
class Arguments {
 public:
  explicit Arguments(const KernelInfo& kernel);

  /// Throws CL_INVALID_ARG_INDEX.
  const ArgumentInfo& info(cl_uint index) const;
  /// These take arguments of the matching kind, already validated.
  void setValue(cl_uint index, const void* bytes);
  void setLocalSize(cl_uint index, size_t size);
  void setPointer(cl_uint index, const void* pointer);
  void setObject(cl_uint index, const void* handle, const ContextObject& object);

  bool complete() const;
  /// What the kernel's own variables and its local arguments need, or SIZE_MAX.
  size_t localMemorySize(const KernelInfo& kernel) const;
  /// Keeps alive the objects that are named now, as a command buffer must.
  void holdObjects();
  /// Gives the launch its copy. Throws CL_INVALID_KERNEL_ARGS unless all are set and still valid.
  void capture(Context& context, KernelLaunch& launch) const;

 private:
  enum class Source : uint8_t { Unset, Bytes, Pointer, Object };
  struct Binding {
    Source source = Source::Unset;
    const void* handleOrPointer = nullptr;
    Ref<ContextObject> held{};
    ContextObject* object() const;
  };
  void bind(cl_uint index, uint64_t slot, Binding binding);

  const KernelInfo* kernel_;
  std::vector<std::byte> block_;
  std::vector<Binding> bindings_;
};

}  // namespace poclstatic
