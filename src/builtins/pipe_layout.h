// The start of a pipe's storage, in both C++ and OpenCL C. A ring of `capacity` packets follows it.
#pragma once

#ifdef __cplusplus
namespace poclstatic {
#endif

/// The readers' or the writers' progress, in packets since the pipe was made. Each has a cache line.
struct __attribute__((aligned(64))) PipeEnd {
  unsigned long reserved;
  unsigned long committed;  // in any order
  unsigned long finished;   // all before this have been committed
};

struct PipeHeader {
  unsigned long capacity;
  unsigned long packetSize;
  struct PipeEnd readers;
  struct PipeEnd writers;
};

#ifdef __cplusplus
}  // namespace poclstatic
#endif
