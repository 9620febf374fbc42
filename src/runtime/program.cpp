#include "runtime/program.hpp"

#include <algorithm>
#include <exception>

#include "runtime/error.hpp"
#include "runtime/floating_point.hpp"
#include "runtime/settings.hpp"
#include "runtime/trace.hpp"

namespace poclstatic {
namespace {

bool isLinkable(const Build& build) {
  return build.module != nullptr && build.module->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

}  // namespace

Program::Program(Context& context, Origin origin, std::vector<Ref<Device>> devices, std::string text,
                 std::span<const std::shared_ptr<const Module>> binaries)
    : ContextObject(context),
      origin_(origin),
      devices_(std::move(devices)),
      text_(std::move(text)),
      builds_(devices_.size()) {
  if (origin == Origin::Spirv) {
    const DefaultFloatingPointMode mode;
    specConstantSizes_ = compiler().inspectSpirv(text_);
  }
  for (size_t index = 0; index < binaries.size(); ++index) builds_[index].module = binaries[index];
}

size_t Program::indexOf(const Device& device) const {
  return static_cast<size_t>(std::ranges::find(devices_, &device, &Ref<Device>::get) - devices_.begin());
}

bool Program::serves(const Device& device) const {
  return indexOf(device) < devices_.size() || (device.parent() != nullptr && serves(*device.parent()));
}

Build Program::buildFor(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  for (const Device* whole = &device; whole != nullptr; whole = whole->parent()) {
    const size_t index = indexOf(*whole);
    if (index == devices_.size()) continue;
    if (builds_[index].status != CL_BUILD_NONE || builds_[index].module != nullptr) return builds_[index];
  }
  return {};
}

void Program::setSpecConstant(uint32_t id, std::string_view value) {
  const auto size = specConstantSizes_.find(id);
  require(size != specConstantSizes_.end(), CL_INVALID_SPEC_ID,
          "the module has no constant with this spec_id");
  require(size->second == value.size(), CL_INVALID_VALUE, "spec_size is not the size of the constant");
  const std::scoped_lock lock(mutex_);
  specConstants_[id] = value;
}

BuildInput Program::input(const Options& options) const {
  const std::string forChecks = settings().checks.empty() ? "" : "-poclstatic-lines ";
  const std::scoped_lock lock(mutex_);
  return {.form = origin_ == Origin::Spirv ? BuildInput::Form::Spirv : BuildInput::Form::Source,
          .bytes = text_,
          // Applications that pass no options count on argument information, which other runtimes give.
          .options = forChecks + options.value_or("-cl-kernel-arg-info"),
          .headers = {},
          .specConstants = specConstants_};
}

void Program::begin(Devices devices, const std::string& options) {
  const std::scoped_lock lock(mutex_);
  require(kernelCount_ == 0, CL_INVALID_OPERATION, "the program has kernel objects");
  for (const Ref<Device>& device : devices) {
    Build& build = builds_[indexOf(*device)];
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "the program is being built");
    build.options = options;
  }
  for (const Ref<Device>& device : devices) builds_[indexOf(*device)].status = CL_BUILD_IN_PROGRESS;
}

void Program::end(const Device& device, Build build) {
  const std::scoped_lock lock(mutex_);
  Build& stored = builds_[indexOf(device)];
  build.options = std::move(stored.options);
  if (origin_ == Origin::Binary && build.module == nullptr) build.module = stored.module;
  std::swap(stored, build);
}

bool Program::produce(Devices devices, const std::string& options, bool sharesResults, const Step& step) {
  std::vector<Build> results(devices.size());
  begin(devices, options);
  std::exception_ptr thrown;
  for (size_t index = 0; index < devices.size(); ++index) {
    Device& device = *devices[index];
    Build& result = results[index];
    result.status = CL_BUILD_ERROR;
    try {
      // Parts of one device compile alike, and share their program-scope variables.
      const auto sibling = static_cast<size_t>(
          std::ranges::find(devices, &device.root(), [](const auto& other) { return &other->root(); }) -
          devices.begin());
      if (sibling < index && sharesResults) {
        result = results[sibling];
        continue;
      }
      const trace::Span span("build", "build", {{"device", device.name()}, {"options", options}});
      auto [module, log, includedFiles] = step(device);
      result.log = std::move(log);
      if (module == nullptr) continue;
      if (module->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) result.executable = device.load(module);
      result.module = std::move(module);
      result.status = CL_BUILD_SUCCESS;
    } catch (const Error& error) {
      thrown = std::current_exception();
      result.log = error.what();
    } catch (const std::exception&) {
      thrown = std::current_exception();
    }
  }
  const bool succeeded =
      std::ranges::all_of(results, [](const Build& result) { return result.module != nullptr; });
  for (size_t index = 0; index < devices.size(); ++index) end(*devices[index], std::move(results[index]));
  if (thrown) std::rethrow_exception(thrown);
  return succeeded;
}

bool Program::build(Devices devices, const Options& options) {
  require(origin_ != Origin::Link, CL_INVALID_OPERATION, "a linked program cannot be built");
  if (origin_ != Origin::Binary) {
    const BuildInput source = input(options);
    return produce(devices, options.value_or(""), true,
                   [&](const Device& device) { return compiler().build(source, device.language()); });
  }
  return produce(devices, options.value_or(""), false, [&](const Device& device) {
    const std::shared_ptr<const Module> binary = buildFor(device).module;
    if (binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return BuildResult{binary, {}};
    require(
        compiler().isAvailable(), CL_INVALID_BINARY,
        "this build of poclstatic has no linker. Make an executable with: poclstatic-cc FILE -o FILE.bin");
    return compiler().link({&binary, 1}, {});
  });
}

bool Program::compile(Devices devices, const Options& options, const std::vector<Header>& headers) {
  require(origin_ == Origin::Source || origin_ == Origin::Spirv, CL_INVALID_OPERATION,
          "the program has neither source nor IL");
  BuildInput source = input(options);
  source.headers = headers;
  return produce(devices, options.value_or(""), true,
                 [&](const Device& device) { return compiler().compile(source, device.language()); });
}

bool Program::link(std::span<Program* const> parts, const std::string& options) {
  std::vector<Ref<Device>> targets;
  std::map<const Device*, std::vector<std::shared_ptr<const Module>>> inputs;
  for (const Ref<Device>& device : devices_) {
    auto& modules = inputs[device.get()];
    for (const Program* part : parts) {
      const Build build = part->buildFor(*device);
      require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input program is being built");
      if (isLinkable(build)) modules.push_back(build.module);
    }
    if (modules.empty()) continue;
    require(modules.size() == parts.size(), CL_INVALID_OPERATION,
            "only some of input_programs are compiled objects or libraries for a device");
    targets.push_back(device);
  }
  require(!targets.empty(), CL_INVALID_OPERATION,
          "input_programs are neither compiled objects nor libraries");
  const bool alike = std::ranges::all_of(
      targets, [&](const auto& device) { return inputs[device.get()] == inputs[targets.front().get()]; });
  return produce(targets, options, alike,
                 [&](const Device& device) { return compiler().link(inputs[&device], options); });
}

std::vector<Executable> Program::executables() const {
  std::vector<Executable> built;
  const std::scoped_lock lock(mutex_);
  for (size_t index = 0; index < devices_.size(); ++index) {
    const Build& build = builds_[index];
    if (build.status == CL_BUILD_SUCCESS && build.executable)
      built.push_back({devices_[index].get(), build.executable});
  }
  require(!built.empty(), CL_INVALID_PROGRAM_EXECUTABLE, "the program has no successfully built executable");
  return built;
}

void Program::attachKernel() {
  const std::scoped_lock lock(mutex_);
  ++kernelCount_;
}

void Program::detachKernel() {
  const std::scoped_lock lock(mutex_);
  --kernelCount_;
}

}  // namespace poclstatic
