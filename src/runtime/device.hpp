#pragma once

#include <CL/cl.h>

#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/compiler.hpp"
#include "runtime/object.hpp"

namespace poclstatic {

class Command;
class DeviceMemory;
struct Operation;

/// A device's answers to clGetDeviceInfo, as the bytes that it returns.
class DeviceProperties {
 public:
  template <class T>
  void set(cl_device_info name, const std::type_identity_t<T>& value) {
    answers_[name].assign(reinterpret_cast<const char*>(&value), sizeof(T[1]));
  }
  template <class T>
  void setList(cl_device_info name, const std::vector<T>& values) {
    answers_[name].assign(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T[1]));
  }
  void setText(cl_device_info name, const std::string& text) { answers_[name] = text + '\0'; }

  /// Null for a query that the device does not know.
  const std::string* find(cl_device_info name) const {
    const auto answer = answers_.find(name);
    return answer != answers_.end() ? &answer->second : nullptr;
  }
  template <class T>
  T get(cl_device_info name) const {
    T value{};
    if (const std::string* bytes = find(name)) std::memcpy(&value, bytes->data(), sizeof value);
    return value;
  }

 private:
  std::map<cl_device_info, std::string> answers_;
};

/// The few properties that every launch or allocation is checked against.
struct DeviceLimits {
  size_t maxAllocation = 0;
  size_t baseAlignment = 0;
  size_t localMemory = 0;
};

/// The shape of a launch. Axes past `dimensions` have offset 0 and sizes 1.
struct NdRange {
  uint32_t dimensions = 1;
  Size3 offset{};
  Size3 globalSize{1, 1, 1};
  Size3 localSize{};  // zeros leave the choice to the device
};

/// One kernel of a program on one device. Thread-safe.
class DeviceKernel {
 public:
  virtual ~DeviceKernel() = default;
  virtual size_t maxGroupSize() const = 0;
  virtual size_t preferredGroupSizeMultiple() const = 0;
  virtual size_t subGroupSize() const = 0;
  virtual Size3 suggestedLocalSize(const NdRange& range, unsigned computeUnits) const = 0;
};

/// An executable module on a root device and its sub-devices: code, and program-scope variables.
class DeviceProgram : public Counted {
 public:
  explicit DeviceProgram(std::shared_ptr<const Module> module) : module_(std::move(module)) {}
  const std::shared_ptr<const Module>& module() const { return module_; }
  /// By its index in the module. Lives as long as the program.
  virtual DeviceKernel& kernel(size_t index) = 0;
  /// What the target adds to the build log. It may grow as kernels are launched.
  virtual std::string log() const { return {}; }

 protected:
  /// Writes the first contents of the program-scope variables, for a block that kernels see at `address`.
  void writeInitialData(std::byte* block, uint64_t address) const;

 private:
  std::shared_ptr<const Module> module_;
};

/// Whether another device will read a copy's target, or has just written its source.
enum class Staging : uint8_t { None, ToDevice, FromDevice };

/// What a target implements. The runtime keeps the graph of commands, and hands each one over when
/// it is ready.
class Device : public Object {
 public:
  using Handle = cl_device_id;
  static constexpr ObjectKind kind = ObjectKind::Device;
  static constexpr cl_int invalid = CL_INVALID_DEVICE;

  const DeviceProperties& properties() const { return properties_; }
  template <class T>
  T property(cl_device_info name) const {
    return properties_.get<T>(name);
  }
  const char* name() const { return properties_.find(CL_DEVICE_NAME)->c_str(); }
  const DeviceLimits& limits() const { return limits_; }
  const LanguageSupport& language() const { return language_; }
  Device* parent() const { return parent_.get(); }
  Device& root() { return parent_ ? parent_->root() : *this; }

  /// The sizes of the groups of compute units that share such a cache or node, if the device knows.
  virtual std::vector<unsigned> affinityGroups(cl_device_affinity_domain domain) const = 0;
  /// Sub-devices with these numbers of compute units each, and none in common. `how` is their
  /// CL_DEVICE_PARTITION_TYPE.
  virtual std::vector<Ref<Device>> partition(std::span<const unsigned> sizes,
                                             const std::vector<cl_device_partition_property>& how) = 0;

  /// Null for a device that works in the host's memory. Any other also queues its work in order, and is
  /// handed markers too. Throws Error if the device cannot be used.
  virtual DeviceMemory* ownMemory() { return nullptr; }

  virtual Ref<DeviceProgram> load(std::shared_ptr<const Module> module) = 0;

  /// Sees each operation at its enqueue, and throws Error for one that it will not be able to run.
  virtual void prepare(const Operation& operation) = 0;
  /// Runs the operation on the calling thread if that is sure to be quick, and says whether it did.
  /// It calls `start` on the command, if the application wants one.
  virtual bool runIfQuick(Operation& operation, Command* command) = 0;
  /// Takes a ready command, and calls its `start` and `finish` in due course. When `awaited`, the caller
  /// is about to wait for it, so it may as well run here.
  virtual void submit(Command& command, bool awaited) noexcept = 0;
  /// Returns when the command has finished. The thread may do some of the work meanwhile.
  virtual void await(Command& command) noexcept = 0;
  /// Returns when the bytes have been copied, with all the device's speed.
  virtual void copyNow(std::byte* target, const std::byte* source, size_t size, Staging staging) = 0;

 protected:
  Device(DeviceProperties properties, LanguageSupport language, Device* parent)
      : properties_(std::move(properties)),
        limits_{.maxAllocation = property<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                .baseAlignment = property<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
                .localMemory = property<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE)},
        language_(std::move(language)),
        parent_(parent) {}

 private:
  DeviceProperties properties_;
  DeviceLimits limits_;
  LanguageSupport language_;
  Ref<Device> parent_;
};

Ref<Device> makeHostDevice();
/// The root devices of the other targets that were built in. Opens their drivers, which takes long.
std::vector<Ref<Device>> discoverAccelerators(Device& host);

}  // namespace poclstatic
