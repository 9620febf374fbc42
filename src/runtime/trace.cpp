#include "runtime/trace.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <map>
#include <mutex>

#include "runtime/names.hpp"
#include "runtime/process.hpp"
#include "runtime/queue.hpp"
#include "runtime/settings.hpp"
#include "runtime/system_files.hpp"
#include "runtime/text.hpp"

namespace poclstatic::trace {
namespace {

/// The format draws processes and their threads. Here a device is a process, and its queues are threads.
constexpr unsigned buildProcess = 1;

std::string field(std::string_view name, const std::string& json) {
  return ',' + jsonString(name) + ':' + json;
}

std::string placeOf(unsigned process, unsigned thread) {
  return field("pid", std::to_string(process)) + field("tid", std::to_string(thread));
}

std::string microseconds(uint64_t nanoseconds) {
  return std::to_string(nanoseconds / 1000) + '.' + std::to_string(1000 + nanoseconds % 1000).substr(1);
}

/// The fields that name an event. It ends inside `args`, so that more can follow.
std::string labelOf(std::string_view category, std::string_view name, Details details) {
  std::string arguments;
  for (const auto& [key, value] : details) arguments += field(key, jsonString(value));
  return field("cat", jsonString(category)) + field("name", jsonString(name)) +
         field("args", '{' + arguments.erase(0, 1));
}

/// The library is never told that the process is ending, so the file is whole after every event.
class File {
 public:
  bool isOpen() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(isSettled_, true)) return descriptor_ >= 0;
    const std::string path = settings().traceFile;
    // A child inherits the setting, and must leave its parent's trace alone.
    if (path.empty() || !(claim(path) || claim(path + '.' + std::to_string(getpid())))) return false;
    name("process_name", placeOf(buildProcess, 0), "Builds");
    return true;
  }

  void add(char phase, const std::string& fields) {
    if (!isOpen()) return;
    const std::scoped_lock lock(mutex_);
    append(phase, fields);
  }

  Track newTrack(const Device& device) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, isNew] = devices_.try_emplace(&device, buildProcess + 1 + devices_.size());
    const Track track{entry->second, ++queueCount_};
    if (isNew) {
      name("process_name", placeOf(track.device, 0),
           std::string(device.parent() != nullptr ? "Part of " : "") + device.name());
    }
    name("thread_name", placeOf(track.device, track.queue), "Queue " + std::to_string(track.queue));
    return track;
  }

 private:
  static constexpr std::string_view ending = "\n]}\n";

  bool claim(const std::string& path) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor_ < 0) return false;
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 && ftruncate(descriptor_, 0) == 0) return true;
    close(std::exchange(descriptor_, -1));
    return false;
  }

  void name(std::string_view kind, const std::string& place, const std::string& text) {
    append('M', place + labelOf("", kind, {{"name", text}}) + '}');
  }

  void append(char phase, const std::string& fields) {
    const std::string text = (end_ == 0 ? R"({"displayTimeUnit":"ns","traceEvents":[)" : ",") +
                             std::string("\n{\"ph\":\"") + phase + '"' + fields + '}' + std::string(ending);
    if (!fileMayGrowTo(end_ + text.size())) return;
    const ssize_t written = pwrite(descriptor_, text.data(), text.size(), end_);
    if (written == std::ssize(text)) end_ += written - std::ssize(ending);
  }

  std::mutex mutex_;
  bool isSettled_ = false;
  int descriptor_ = -1;
  off_t end_ = 0;
  std::map<const Device*, unsigned> devices_;
  unsigned queueCount_ = 0;
};

constinit PerProcess<File> file;

std::string during(uint64_t start, uint64_t end) {
  return field("ts", microseconds(start)) + field("dur", microseconds(std::max(start, end) - start));
}

std::string sizeText(const Size3& size, uint32_t dimensions) {
  std::string text = std::to_string(size[0]);
  for (uint32_t axis = 1; axis < dimensions; ++axis) text += " x " + std::to_string(size[axis]);
  return text;
}

}  // namespace

Span::Span(std::string_view category, std::string_view name, Details details) {
  if (!file.get().isOpen()) return;
  label_ = labelOf(category, name, details);
  start_ = nowNanoseconds();
}

Span::~Span() {
  if (label_.empty()) return;
  try {
    file.get().add('X', placeOf(buildProcess, gettid()) + during(start_, nowNanoseconds()) + label_ + '}');
  } catch (const std::exception&) {
    return;  // The trace lacks an event.
  }
}

void noteCacheHit(std::string_view what) {
  if (!file.get().isOpen()) return;
  file.get().add('i', placeOf(buildProcess, gettid()) + field("ts", microseconds(nowNanoseconds())) +
                          labelOf("cache", "cache hit", {{"of", what}}) + '}');
}

Track newTrack(const Device& device) { return file.get().isOpen() ? file.get().newTrack(device) : Track{}; }

std::string describe(const Operation& operation, cl_command_type type) {
  const std::string command = commandName(type);
  if (const auto* launch = std::get_if<KernelLaunch>(&operation.work)) {
    const NdRange& range = launch->range;
    return labelOf(
        "kernel", launch->info().name,
        {{"command", command},
         {"global size", sizeText(range.globalSize, range.dimensions)},
         {"local size", range.localSize[0] != 0 ? sizeText(range.localSize, range.dimensions) : "any"}});
  }
  const auto* copy = std::get_if<Copy>(&operation.work);
  const auto* fill = std::get_if<Fill>(&operation.work);
  if (copy == nullptr && fill == nullptr) return labelOf("command", command, {{"command", command}});
  const Size3& extent = copy != nullptr ? copy->extent : fill->extent;
  return labelOf("transfer", command, {{"command", command}}) +
         field("bytes", std::to_string(extent[0] * extent[1] * extent[2]));
}

void record(const Command& command, const std::string& description, cl_int status) noexcept {
  try {
    const Track track = command.queue().track();
    const std::string place = placeOf(track.device, track.queue);
    const uint64_t start = command.time(Command::Started);
    const uint64_t end = std::max(start, command.time(Command::Ended));
    const uint64_t waited = start - std::min(start, command.time(Command::Queued));
    const std::string label = description + field("microseconds queued", microseconds(waited)) +
                              field("status", jsonString(codeName(status))) + '}';
    if (command.queue().inOrder()) return file.get().add('X', place + during(start, end) + label);

    // A thread's events must nest, so those that may overlap are of the format's asynchronous kind.
    static constinit std::atomic<uint64_t> count{0};
    const std::string identity = place + field("id2", R"({"local":")" + std::to_string(++count) + "\"}");
    file.get().add('b', identity + field("ts", microseconds(start)) + label);
    file.get().add('e', identity + field("ts", microseconds(end)) + label);
  } catch (const std::exception&) {
    return;  // The trace lacks an event.
  }
}

}  // namespace poclstatic::trace
