#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/module.hpp"

namespace poclstatic {

/// What a device lets a program use.
struct LanguageSupport {
  std::vector<std::string> extensions;
  std::vector<std::string> features;  // __opencl_c_*
};

struct Header {
  std::string name;
  std::string text;
};

struct BuildInput {
  enum class Form : uint8_t { Source, Spirv };
  Form form = Form::Source;
  std::string_view bytes;
  std::string options;
  std::vector<Header> headers;
  std::map<uint32_t, std::string> specConstants;  // bytes by id
  std::string name = "program.cl";                // in messages
};

/// `module` is null when the build failed, and `log` then says why.
struct BuildResult {
  std::shared_ptr<const Module> module;
  std::string log;
  std::vector<std::string> includedFiles{};  // those on the disk
};

/// Thread-safe. Bad options throw Error with the code of the matching API call.
class Compiler {
 public:
  virtual ~Compiler() = default;
  /// Otherwise each step throws the API's code for that, and only binaries with native code can run.
  virtual bool isAvailable() const = 0;
  virtual BuildResult build(const BuildInput& input, const LanguageSupport& support) const = 0;
  virtual BuildResult compile(const BuildInput& input, const LanguageSupport& support) const = 0;
  virtual BuildResult link(std::span<const std::shared_ptr<const Module>> parts,
                           const std::string& options) const = 0;

  /// Validates a SPIR-V module and returns the size of each specialisation constant, by id.
  virtual std::map<uint32_t, size_t> inspectSpirv(std::string_view bytes) const = 0;
};

const Compiler& compiler();

/// The lasting program binary. Loading throws CL_INVALID_BINARY for anything truncated or altered.
std::string saveBinary(const Module& module);
std::shared_ptr<const Module> loadBinary(std::string_view bytes);

}  // namespace poclstatic
