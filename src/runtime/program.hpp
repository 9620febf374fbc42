#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/compiler.hpp"
#include "runtime/context.hpp"

namespace poclstatic {

/// What a program is on one of its devices.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  std::shared_ptr<const Module> module;
  Ref<DeviceProgram> executable;  // after a successful build or link of one
};

/// A program's executable for one device.
struct Executable {
  Device* device;
  Ref<DeviceProgram> program;
};

class Program final : public ContextObject {
 public:
  using Handle = cl_program;
  static constexpr ObjectKind kind = ObjectKind::Program;
  static constexpr cl_int invalid = CL_INVALID_PROGRAM;
  enum class Origin : uint8_t { Source, Spirv, Binary, Link };
  using Devices = std::span<const Ref<Device>>;

  /// `text` is the source or the SPIR-V module, and `binaries` has a module for each device.
  Program(Context& context, Origin origin, std::vector<Ref<Device>> devices, std::string text = {},
          std::span<const std::shared_ptr<const Module>> binaries = {});

  Origin origin() const { return origin_; }
  const std::string& text() const { return text_; }
  const std::vector<Ref<Device>>& devices() const { return devices_; }
  /// Whether the device, or one that it is part of, is among them.
  bool serves(const Device& device) const;
  /// The device's own, or else that of the nearest device that it is part of.
  Build buildFor(const Device& device) const;

  void setSpecConstant(uint32_t id, std::string_view value);
  /// Empty where the application passed a null pointer.
  using Options = std::optional<std::string>;
  /// Each returns false when it failed for some device, whose log then says why.
  bool build(Devices devices, const Options& options);
  bool compile(Devices devices, const Options& options, const std::vector<Header>& headers);
  bool link(std::span<Program* const> parts, const std::string& options);

  /// Throws CL_INVALID_PROGRAM_EXECUTABLE if there is none.
  std::vector<Executable> executables() const;
  /// A program cannot be rebuilt while it has kernel objects.
  void attachKernel();
  void detachKernel();

 private:
  using Step = std::function<BuildResult(const Device&)>;
  size_t indexOf(const Device& device) const;
  BuildInput input(const Options& options) const;
  bool produce(Devices devices, const std::string& options, bool sharesResults, const Step& step);
  void begin(Devices devices, const std::string& options);
  void end(const Device& device, Build build);

  Origin origin_;
  std::vector<Ref<Device>> devices_;
  std::string text_;
  std::map<uint32_t, size_t> specConstantSizes_;
  mutable std::mutex mutex_;  // never held while compiling
  std::vector<Build> builds_;
  std::map<uint32_t, std::string> specConstants_;
  size_t kernelCount_ = 0;
};

}  // namespace poclstatic
