#include "targets/gpu/program.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/image.hpp"
#include "runtime/printf.hpp"

namespace poclstatic::gpu {
namespace {

void requireRunnable(const KernelInfo& kernel) {
  const auto needsCpu = [](const ArgumentInfo& argument) {
    return argument.kind == ArgumentKind::Pipe || argument.kind == ArgumentKind::Queue;
  };
  if (kernel.enqueues || std::ranges::any_of(kernel.arguments, needsCpu))
    fail(CL_BUILD_PROGRAM_FAILURE,
         "'" + kernel.name + "' uses pipes or device queues, which the device lacks");
}

/// Any other address would be a fault, which costs the whole device.
void requireReachablePointers(const KernelLaunch& launch) {
  const std::vector<ArgumentInfo>& arguments = launch.info().arguments;
  const KernelLaunch::Resource* next = launch.resources.begin();
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (next != launch.resources.end() && next->argument == index) {
      ++next;
    } else if (arguments[index].kind == ArgumentKind::GlobalPointer ||
               arguments[index].kind == ArgumentKind::ConstantPointer) {
      require(slotOf(launch, index) == 0, CL_INVALID_OPERATION,
              "a pointer argument is not inside an SVM allocation, and the device lacks system SVM");
    }
  }
}

/// Gives each local argument and its offset. Returns the size of their block.
size_t placeLocalArguments(const KernelLaunch& launch, const auto& place) {
  const std::vector<ArgumentInfo>& arguments = launch.info().arguments;
  size_t end = 0;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index].kind != ArgumentKind::LocalPointer) continue;
    const size_t size = slotOf(launch, index);
    const size_t offset = roundUp(end, std::clamp<size_t>(std::bit_floor(size), 16, localAlignment));
    place(arguments[index], offset);
    end = offset + size;
  }
  return roundUp(end, localAlignment);
}

}  // namespace

size_t localArgumentsSize(const KernelLaunch& launch) {
  return placeLocalArguments(launch, [](const ArgumentInfo&, size_t) {});
}

GridParameters describeGrid(const KernelLaunch& launch, const Size3& block, Bindings& bindings) {
  const NdRange& range = launch.range;
  const auto pass = [&](const ArgumentInfo& argument, size_t offset) {
    std::memcpy(&bindings.arguments[argument.offset], &offset, sizeof offset);
  };
  GridParameters grid{.firstGroup = {},
                      .globalSize = range.globalSize,
                      .offset = range.offset,
                      .groupCount = {},
                      .enqueuedLocalSize = block,
                      .dimensions = range.dimensions,
                      .programData = bindings.programData,
                      .printfBuffer = bindings.printfBuffer,
                      .scratchOffset = placeLocalArguments(launch, pass)};
  for (size_t axis = 0; axis < 3; ++axis)
    grid.groupCount[axis] = divideRoundingUp(range.globalSize[axis], block[axis]);
  return grid;
}

uint64_t slotOf(const KernelLaunch& launch, size_t argument) {
  const ArgumentInfo& info = launch.info().arguments[argument];
  uint64_t slot = 0;
  std::memcpy(&slot, launch.arguments.data() + info.offset, std::min<size_t>(info.size, sizeof slot));
  return slot;
}

Program::Program(std::shared_ptr<const Module> module, DeviceMemory& memory)
    : DeviceProgram(std::move(module)),
      memory_(memory),
      constructed_(this->module()->data.constructors.empty()) {
  std::ranges::for_each(this->module()->kernels, requireRunnable);
  const ProgramData& data = this->module()->data;
  if (data.size == 0) return;

  const HostMemory contents(data.size);
  data_ = roundUp(variables_.emplace(memory, data.size + data.alignment).address(), data.alignment);
  writeInitialData(contents.data(), data_);
  memory.upload(data_, contents.data(), data.size);
}

KernelLaunch Program::launchOfConstructor(size_t kernelIndex) {
  KernelLaunch constructor;
  constructor.program = this;
  constructor.kernelIndex = kernelIndex;
  return constructor;
}

void Program::prepare(const KernelLaunch& launch) {
  requireReachablePointers(launch);
  compile(launch);
  if (constructed_.load()) return;
  for (const uint32_t index : module()->data.constructors) compile(launchOfConstructor(index));
}

void Program::construct(Stream& stream) {
  if (constructed_.load()) return;
  const std::scoped_lock lock(constructing_);
  if (constructed_.load()) return;
  for (const uint32_t index : module()->data.constructors) run(launchOfConstructor(index));
  stream.finish();  // The next launch may be in another lane.
  constructed_.store(true);
}

void Program::issueWith(const KernelLaunch& launch, uint64_t printfBuffer) {
  Bindings bindings;
  bindings.arguments.append(launch.arguments);
  bindings.programData = data_;
  bindings.printfBuffer = printfBuffer;
  for (const KernelLaunch::Resource& resource : launch.resources) {
    const MemoryUse use = launch.use(resource);
    if (!use.memory) continue;
    const uint64_t address = use.claim(&memory_);
    if (const Image* image = Image::from(*use.memory)) {
      pixels::ImageDescriptor descriptor = image->descriptor();
      require(address % image->format().pixelSize() == 0, CL_OUT_OF_RESOURCES,
              "an image in SVM is not aligned to its pixels");
      descriptor.pixels = address;
      bindings.images.push_back(descriptor);
    } else {
      std::memcpy(&bindings.arguments[launch.info().arguments[resource.argument].offset], &address,
                  sizeof address);
    }
  }
  issue(launch, bindings);
}

void Program::run(const KernelLaunch& launch) {
  if (!launch.info().prints) return issueWith(launch, 0);
  PrintfBuffer printed;
  auto* bytes = static_cast<std::byte*>(printed.address());
  const auto& header = *static_cast<const PrintfHeader*>(printed.address());
  const Allocation allocation(memory_, sizeof header + printfBufferSize);
  const uint64_t buffer = allocation.address();
  memory_.upload(buffer, bytes, sizeof header);
  issueWith(launch, buffer);
  memory_.download(bytes, buffer, sizeof header);
  memory_.download(bytes + sizeof header, buffer + sizeof header,
                   std::min<size_t>(header.claimed, printfBufferSize));
  printed.flush(*module());
}

}  // namespace poclstatic::gpu
