#pragma once

#include "runtime/operation.hpp"
#include "targets/gpu/transfers.hpp"

namespace poclstatic::gpu {

/// Puts operations on a stream. Thread-safe.
class Executor {
 public:
  Executor(Stream& stream, Device& host) : stream_(stream), transfers_(stream, host) {}

  DeviceMemory& memory() { return transfers_; }
  /// Whether `issue` may have to wait for the device, or move much memory.
  bool blocks(const Operation& operation) const;
  /// When it returns, all that is left of the operation is in the lane. Given the lane's state before, it
  /// returns that after. Throws Error.
  LaneState issue(const Operation& operation, LaneState lane);

 private:
  Box claim(const Place& place, const Size3& extent, bool writes);
  void issueBatch(const Batch& batch);

  Stream& stream_;
  Transfers transfers_;
};

}  // namespace poclstatic::gpu
