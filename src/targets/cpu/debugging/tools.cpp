#include "targets/cpu/debugging/tools.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <mutex>

#include "compiler/descriptor.hpp"
#include "runtime/process.hpp"
#include "runtime/settings.hpp"
#include "runtime/sync.hpp"
#include "runtime/system_files.hpp"
#include "runtime/text.hpp"

namespace poclstatic::cpu {

/// gdb's jit_descriptor.
struct DebuggerList {
  enum Action : uint32_t { None, Add, Remove };
  uint32_t version = 1;
  Action action = None;
  DebuggerEntry::Link* subject = nullptr;
  DebuggerEntry::Link* first = nullptr;
};

// gdb looks for these two names in each file of the process, so they stay local, apart from any other JIT's.
[[gnu::used]] static constinit DebuggerList debuggerList asm("__jit_debug_descriptor");
[[gnu::used, gnu::noinline]] static void wakeDebugger() asm("__jit_debug_register_code");
static void wakeDebugger() { asm volatile("" : : "r"(&debuggerList) : "memory"); }

namespace {

constinit PerProcess<Lock> listLock;

void tellDebugger(DebuggerList::Action action, DebuggerEntry::Link& link) {
  debuggerList.action = action;
  debuggerList.subject = &link;
  wakeDebugger();
}

}  // namespace

DebuggerEntry::DebuggerEntry(std::string object)
    : object_(std::move(object)), link_{nullptr, nullptr, object_.data(), object_.size()} {
  const std::scoped_lock lock(listLock.get());
  link_.next = debuggerList.first;
  if (link_.next != nullptr) link_.next->previous = &link_;
  debuggerList.first = &link_;
  tellDebugger(DebuggerList::Add, link_);
}

DebuggerEntry::~DebuggerEntry() {
  const std::scoped_lock lock(listLock.get());
  (link_.previous != nullptr ? link_.previous->next : debuggerList.first) = link_.next;
  if (link_.next != nullptr) link_.next->previous = link_.previous;
  tellDebugger(DebuggerList::Remove, link_);
}

void addToPerfMap(const void* code, size_t size, const std::string& name) {
  if (!settings().perfMap) return;
  // perf fixes the path, in a directory where anyone can have put something.
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  const Descriptor file(
      open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
  struct stat status{};
  if (fstat(file.number(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
      status.st_nlink != 1)
    return;
  std::array<char, 40> place{};
  std::snprintf(place.data(), place.size(), "%" PRIxPTR " %zx ", reinterpret_cast<uintptr_t>(code), size);
  const std::string line = place.data() + printable(name) + '\n';
  if (fileMayGrowTo(status.st_size + line.size())) file.write(line);
}

}  // namespace poclstatic::cpu
