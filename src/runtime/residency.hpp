// Where the current contents of a memory object are, in a context whose devices do not all share the
// host's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/arithmetic.hpp"

namespace poclstatic {

/// A device's own memory. Later work of the device follows its transfers, which have finished with the
/// host's bytes when they return. Thread-safe. Failures throw Error.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  virtual uint64_t allocate(size_t size) = 0;
  virtual void release(uint64_t address) noexcept = 0;
  virtual void upload(uint64_t target, const std::byte* source, size_t size) = 0;
  virtual void download(std::byte* target, uint64_t source, size_t size) = 0;
  /// Host memory for `reach`, from a device that can reach no other. Otherwise null.
  virtual std::shared_ptr<std::byte> provide(size_t size, size_t alignment) = 0;
  /// Lets kernels reach these whole pages of the host's, at the same addresses, while the result lives.
  virtual std::shared_ptr<void> reach(std::byte* pages, size_t size) = 0;
};

enum class Access : uint8_t { Read, Update, Overwrite };

/// The copies of one block of the host's memory, and which bytes of each are current. Bytes are named by
/// their host addresses, and the host's own memory by null. Thread-safe.
class Residency {
 public:
  Residency(std::byte* host, size_t size, bool hasContents);
  Residency(const Residency&) = delete;
  Residency& operator=(const Residency&) = delete;
  ~Residency();

  /// Brings in those bytes that are stale there and will be needed, and gives the first one's address there.
  uint64_t use(DeviceMemory* where, AddressRange bytes, Access access);
  /// Whether reading them there would move nothing.
  bool isCurrent(const DeviceMemory& where, AddressRange bytes);

 private:
  /// One bit for the host, and then one for each replica, present or future.
  using Holders = uint64_t;
  using Runs = std::map<uintptr_t, Holders>;
  struct Replica {
    DeviceMemory* memory;
    uint64_t address;
  };
  static constexpr Holders host = 1;
  static Holders replicaBit(size_t index) { return Holders{2} << index; }

  size_t indexOf(const DeviceMemory& memory) const;
  Runs::iterator splitAt(uintptr_t address);
  void fetch(Runs::iterator run, const Replica* target);

  std::byte* host_;
  size_t size_;
  std::mutex mutex_;
  std::vector<Replica> replicas_;
  Runs runs_;  // Each lasts until the next, and the last is empty.
};

}  // namespace poclstatic
