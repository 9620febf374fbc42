#include "targets/cuda/stream.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/arithmetic.hpp"
#include "runtime/error.hpp"

namespace poclstatic::cuda {
namespace {

/// Released memory up to this much stays in the pool.
constexpr cuuint64_t pooledBytes = cuuint64_t{1} << 30;
/// The driver gives times as milliseconds in a float, so they are counted from a recent moment.
constexpr uint64_t epochNanoseconds = 1'000'000'000;
constexpr unsigned pollsPerQuery = 256;

constinit thread_local bool isRecording = false;

/// A point in a stream that has been closed.
class PastFence final : public gpu::Fence {
 public:
  bool passed() override { return true; }
  uint64_t time() override { return time_; }
  uint64_t since(gpu::Fence& earlier) override { return time_ - earlier.time(); }

 private:
  uint64_t time_ = nowNanoseconds();
};

}  // namespace

Stream::Scope::Scope(const Stream& stream) : driver_(stream.driver_) {
  fegetmode(&hostsMode_);
  fesetmode(FE_DFL_MODE);
  pushed_ = driver_.cuCtxPushCurrent(stream.context_) == CUDA_SUCCESS;
}

Stream::Scope::~Scope() {
  CUcontext context = nullptr;
  if (pushed_) driver_.cuCtxPopCurrent(&context);
  fesetmode(&hostsMode_);
}

class Stream::Fence final : public gpu::Fence {
 public:
  Fence(Stream& stream, bool timed, std::shared_ptr<const Epoch> epoch)
      : stream_(stream), timed_(timed), epoch_(std::move(epoch)) {
    const std::scoped_lock lock(stream.sparesLock_);
    if (spares().empty()) {
      driver().check(driver().cuEventCreate(&event_, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
                     "creating an event");
    } else {
      event_ = spares().back();
      spares().pop_back();
    }
  }
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence() override {
    const std::scoped_lock lock(stream_.sparesLock_);
    spares().push_back(event_);
  }

  CUevent event() const { return event_; }

  /// A word in the host's memory is quicker to watch than the event, but only that tells of a failure.
  void signalFrom(CUstream handle) {
    ticket_ = ++stream_.lastTicket_;
    signal_ = &stream_.signals_[ticket_ % stream_.signals_.size()];
    driver().check(driver().cuStreamWriteValue32(handle, addressOf(signal_), ticket_, 0), "running");
  }

  bool passed() override {
    if (stream_.closed_.load() || (signal_ != nullptr && signal_->load() == ticket_)) return true;
    if (signal_ != nullptr && ++polls_ % pollsPerQuery != 0) return false;
    const Scope scope(stream_);
    const CUresult result = driver().cuEventQuery(event_);
    if (result == CUDA_ERROR_NOT_READY) return false;
    driver().check(result, "running");
    return true;
  }

  uint64_t time() override;

  uint64_t since(gpu::Fence& earlier) override {
    const Scope scope(stream_);
    float milliseconds = 0;
    driver().check(driver().eventElapsedTime(&milliseconds, static_cast<Fence&>(earlier).event_, event_),
                   "reading the clock");
    return static_cast<uint64_t>(std::max(0.0, milliseconds * 1e6));
  }

 private:
  const Driver& driver() const { return stream_.driver_; }
  std::vector<CUevent>& spares() const { return stream_.spareEvents_[timed_ ? 1 : 0]; }

  Stream& stream_;
  bool timed_;
  std::shared_ptr<const Epoch> epoch_;
  CUevent event_ = nullptr;
  const std::atomic<uint32_t>* signal_ = nullptr;
  uint32_t ticket_ = 0;
  unsigned polls_ = 0;
};

/// One moment by both clocks.
struct Stream::Epoch {
  std::unique_ptr<Fence> device;
  uint64_t host;
};

uint64_t Stream::Fence::time() { return epoch_->host + since(*epoch_->device); }

Stream::Stream(const Driver& driver, CUdevice device) : driver_(driver) {
  driver.check(driver.cuDevicePrimaryCtxRetain(&context_, device), "opening the GPU");
  const Scope scope(*this);
  const auto create = [&](CUstream& stream) {
    driver.check(driver.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "creating a stream");
  };
  for (Lane& lane : lanes_) create(lane.stream);
  for (CUstream* stream : {&side_, &clock_, &recorder_}) create(*stream);
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  driver.check(driver.cuMemPoolCreate(&pool_, &properties), "creating a memory pool");
  cuuint64_t threshold = pooledBytes;
  driver.check(driver.cuMemPoolSetAttribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold),
               "sizing the memory pool");
  signalsPinned_ = pin(reinterpret_cast<std::byte*>(signals_.data()), sizeof signals_);
  // The first allocation sets the pool up, which would otherwise delay the first command.
  release(allocate(1));
}

CUstream Stream::handle() {
  require(!closed_.load(), CL_OUT_OF_RESOURCES, "the process is exiting, and the driver with it");
  if (isRecording) return recorder_;
  if (gpu::InLane::current() == gpu::InLane::side) return side_;
  Lane& lane = lanes_[gpu::InLane::current()];
  if (const uint64_t sideWork = sideWork_.load(); lane.sideWorkFollowed.load() != sideWork) {
    const Fence point(*this, false, nullptr);
    driver_.check(driver_.cuEventRecord(point.event(), side_), "running");
    driver_.check(driver_.cuStreamWaitEvent(lane.stream, point.event(), 0), "running");
    lane.sideWorkFollowed.store(sideWork);
  }
  return lane.stream;
}

void Stream::noteWork() {
  if (gpu::InLane::current() == gpu::InLane::side) ++sideWork_;
}

void Stream::follow(gpu::Fence& fence) {
  if (closed_.load()) return;
  const Scope scope(*this);
  driver_.check(driver_.cuStreamWaitEvent(handle(), static_cast<Fence&>(fence).event(), 0), "running");
}

uint64_t Stream::allocate(size_t size) {
  const Scope scope(*this);
  CUdeviceptr address = 0;
  driver_.check(driver_.cuMemAllocFromPoolAsync(&address, size, pool_, side_), "allocating device memory",
                CL_MEM_OBJECT_ALLOCATION_FAILURE);
  ++sideWork_;
  allocations_.add(address, size);
  return address;
}

void Stream::release(uint64_t address) noexcept {
  allocations_.remove(address);
  const Scope scope(*this);
  driver_.cuMemFreeAsync(address, side_);
}

std::shared_ptr<void> Stream::pin(std::byte* pages, size_t size) {
  if (closed_.load()) return nullptr;
  const Scope scope(*this);
  const CUresult result =
      driver_.cuMemHostRegister(pages, size, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
  if (result == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED) return nullptr;  // by another GPU, for all of them
  driver_.check(result, "pinning host memory", CL_OUT_OF_HOST_MEMORY);
  return {pages, [this](void* start) {
            const Scope inner(*this);
            driver_.cuMemHostUnregister(start);
          }};
}

void Stream::copyRow(const gpu::Box& target, const gpu::Box& source, size_t size) {
  if (closed_.load()) {
    const auto bytesOf = [this](const gpu::Box& box) {
      return box.onHost ? box.pointer() : allocations_.saved(box.address);
    };
    std::memcpy(bytesOf(target), bytesOf(source), size);
    return;
  }
  driver_.check(source.onHost   ? driver_.cuMemcpyHtoDAsync(target.address, source.pointer(), size, handle())
                : target.onHost ? driver_.cuMemcpyDtoHAsync(target.pointer(), source.address, size, handle())
                                : driver_.cuMemcpyDtoDAsync(target.address, source.address, size, handle()),
                "copying");
  if (!target.onHost) noteWork();
}

void Stream::copyBox(const gpu::Box& target, const gpu::Box& source, const Size3& extent) {
  const auto height = [&](const gpu::Box& box) {
    return extent[2] == 1 ? extent[1] : box.slicePitch / box.rowPitch;
  };
  CUDA_MEMCPY3D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): both are set below
  copy.srcMemoryType = source.onHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.srcHost = source.pointer();
  copy.srcDevice = source.address;
  copy.srcPitch = source.rowPitch;
  copy.srcHeight = height(source);
  copy.dstMemoryType = target.onHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.dstHost = target.pointer();
  copy.dstDevice = target.address;
  copy.dstPitch = target.rowPitch;
  copy.dstHeight = height(target);
  copy.WidthInBytes = extent[0];
  copy.Height = extent[1];
  copy.Depth = extent[2];
  driver_.check(driver_.cuMemcpy3DAsync(&copy, handle()), "copying a box");
  noteWork();
}

/// What the driver cannot describe is taken apart into slices, and then rows.
void Stream::copy(const gpu::Box& target, const gpu::Box& source, const Size3& extent) {
  const Scope scope(*this);
  if (extent[1] * extent[2] == 1) return copyRow(target, source, extent[0]);
  const auto isRegular = [&](const gpu::Box& box) {
    return box.rowPitch >= extent[0] && box.rowPitch <= INT32_MAX &&
           (extent[2] == 1 || box.slicePitch % box.rowPitch == 0);
  };
  if (!closed_.load() && isRegular(target) && isRegular(source)) return copyBox(target, source, extent);
  const bool bySlice = extent[2] != 1;
  const auto pitch = bySlice ? &gpu::Box::slicePitch : &gpu::Box::rowPitch;
  for (size_t index = 0; index < extent[bySlice ? 2 : 1]; ++index)
    copy(target.plus(index * target.*pitch), source.plus(index * source.*pitch),
         {extent[0], bySlice ? extent[1] : 1, 1});
}

void Stream::fillWords(uint64_t address, uint32_t word, size_t count) {
  const Scope scope(*this);
  driver_.check(driver_.cuMemsetD32Async(address, word, count, handle()), "filling");
  noteWork();
}

std::shared_ptr<const Stream::Epoch> Stream::currentEpoch() {
  const std::scoped_lock lock(epochMutex_);
  if (epoch_ && nowNanoseconds() - epoch_->host < epochNanoseconds) return epoch_;
  auto fence = std::make_unique<Fence>(*this, true, nullptr);
  // Read first, so that the device's times err on the early side, where the submission bounds them.
  const uint64_t now = nowNanoseconds();
  driver_.check(driver_.cuEventRecord(fence->event(), clock_), "reading the clock");
  driver_.check(driver_.cuEventSynchronize(fence->event()), "reading the clock");
  return epoch_ = std::make_shared<const Epoch>(Epoch{std::move(fence), now});
}

std::unique_ptr<gpu::Fence> Stream::mark(gpu::Marking marking) {
  if (closed_.load()) return std::make_unique<PastFence>();
  const Scope scope(*this);
  const bool timed = marking == gpu::Marking::Timed;
  auto fence = std::make_unique<Fence>(*this, timed, timed ? currentEpoch() : nullptr);
  driver_.check(driver_.cuEventRecord(fence->event(), handle()), "running");
  if (marking == gpu::Marking::Awaited) fence->signalFrom(handle());
  return fence;
}

void Stream::finish() {
  if (closed_.load()) return;
  const Scope scope(*this);
  driver_.check(driver_.cuStreamSynchronize(handle()), "running");
}

std::shared_ptr<void> Stream::record(const std::function<void()>& issue) {
  const Scope scope(*this);
  const std::scoped_lock lock(recording_);
  driver_.check(driver_.cuStreamBeginCapture(recorder_, CU_STREAM_CAPTURE_MODE_RELAXED), "recording a graph");
  std::exception_ptr failure;
  isRecording = true;
  try {
    issue();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  isRecording = false;
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  CUresult result = driver_.cuStreamEndCapture(recorder_, &graph);
  if (result == CUDA_SUCCESS) {
    if (!failure) result = driver_.cuGraphInstantiateWithFlags(&executable, graph, 0);
    driver_.cuGraphDestroy(graph);
  }
  if (failure) std::rethrow_exception(failure);
  driver_.check(result, "recording a graph");
  return std::shared_ptr<CUgraphExec_st>(executable, [this](CUgraphExec finished) {
    const Scope inner(*this);
    driver_.cuGraphExecDestroy(finished);
  });
}

void Stream::replay(void* recording) {
  const Scope scope(*this);
  driver_.check(driver_.cuGraphLaunch(static_cast<CUgraphExec>(recording), handle()), "launching a graph");
}

void Stream::close() {
  const gpu::InLane side(gpu::InLane::side);
  allocations_.save([this](std::byte* target, uint64_t address, size_t size) {
    copy({addressOf(target), true}, {address}, {size, 1, 1});
  });
  finish();
  closed_.store(true);
}

}  // namespace poclstatic::cuda
