#pragma once

#include <new>

#include "builtins/pipe_layout.h"
#include "runtime/arithmetic.hpp"
#include "runtime/memory.hpp"

namespace poclstatic {

class Pipe final : public Memory {
 public:
  Pipe(Context& context, cl_uint packetSize, cl_uint capacity, MemoryOptions options)
      : Memory(context, CL_MEM_OBJECT_PIPE, storageSize(packetSize, capacity), std::move(options)),
        packetSize_(packetSize),
        capacity_(capacity) {
    new (data()) PipeHeader{.capacity = capacity, .packetSize = packetSize, .readers = {}, .writers = {}};
  }

  static size_t storageSize(size_t packetSize, size_t capacity) {
    return sizeof(PipeHeader) + packetSize * capacity;
  }

  cl_uint packetSize() const { return packetSize_; }
  cl_uint capacity() const { return capacity_; }

  uint64_t argumentValue(const ArgumentInfo& argument) const override {
    require(argument.kind == ArgumentKind::Pipe, CL_INVALID_MEM_OBJECT,
            "arg_value is a pipe, but the argument is not");
    return addressOf(data());
  }

 private:
  cl_uint packetSize_;
  cl_uint capacity_;
};

}  // namespace poclstatic
