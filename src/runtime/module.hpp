#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace poclstatic {

using Size3 = std::array<size_t, 3>;

/// CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, in the API and as a macro.
inline constexpr uint64_t maxGlobalVariableSize = uint64_t{64} << 20;

/// What an argument's slot in the argument block holds. Every slot but a Value is 8 bytes.
enum class ArgumentKind : uint8_t {
  Value,            // the bytes given to clSetKernelArg
  GlobalPointer,    // an address
  ConstantPointer,  // an address
  LocalPointer,     // a size in bytes; the target allocates
  Image,            // the address of an image descriptor
  Sampler,          // the sampler's CLK_* bits
  Pipe,             // the address of a pipe's storage
  Queue,            // the address of a device queue
};

struct ArgumentInfo {
  ArgumentKind kind = ArgumentKind::Value;
  uint32_t offset = 0;  // in the argument block
  uint32_t size = 0;
  std::string name;
  std::string typeName;
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;
};

struct KernelInfo {
  std::string name;
  std::string attributes;
  std::vector<ArgumentInfo> arguments;
  uint32_t blockSize = 0;
  Size3 requiredLocalSize{};          // zeros when free
  uint32_t requiredSubGroupSize = 0;  // zero when free
  uint64_t localMemorySize = 0;       // of the `local` variables that it reaches
  uint64_t privateMemorySize = 0;     // per work-item, an upper estimate
  bool needsUniformGroups = true;
  bool flushesDenormals = false;
  bool prints = false;
  bool enqueues = false;
  bool hasArgumentInfo = false;
  bool hidden = false;  // an enqueued block or a constructor, which the application cannot name
};

/// The first contents of a program's program-scope variables, which live in one block per device.
struct ProgramData {
  struct Relocation {
    uint64_t at;  // the block's address is added to the 8 bytes here
  };
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::string initialBytes;  // zeros follow
  std::vector<Relocation> relocations;
  std::vector<uint32_t> constructors;  // kernels that run once, in order, as one work-item
};

/// What one call of `printf` passes, the format first.
struct PrintfCall {
  struct Value {
    enum class Kind : uint8_t {
      Literal,  // `text`; takes no room in a record
      String,   // 8 bytes of address, 8 of length, then that many
      Integer,  // `count` elements; addresses too
      Float,    // `count` elements
    };
    Kind kind = Kind::Literal;
    uint8_t elementSize = 0;
    uint8_t count = 0;
    std::string text;
  };
  std::vector<Value> values;
};

/// A target-neutral program: `spir64` bitcode from before the built-ins are linked. Immutable.
struct Module {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::string bitcode;
  std::string digest;                        // in hexadecimal; identifies everything here, for caches
  std::vector<KernelInfo> kernels;           // of an executable
  ProgramData data;                          // of an executable
  std::vector<PrintfCall> printfCalls;       // of an executable
  std::map<std::string, std::string> hints;  // -poclstatic-NAME[=VALUE]; the value may be empty
  bool optimisationDisabled = false;         // -cl-opt-disable
  bool debug = false;                        // -g
  /// Code made ahead of time, under names that its target chooses. Not part of the digest.
  std::map<std::string, std::string> nativeCode;
};

}  // namespace poclstatic
