// The libFuzzer target for the compiler's own parsers. The environment's PARSER chooses one.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "compiler/binary.hpp"
#include "compiler/build_cache.hpp"
#include "compiler/cache.hpp"
#include "compiler/checksum.hpp"
#include "compiler/identity.hpp"
#include "compiler/options.hpp"
#include "compiler/serialise.hpp"
#include "runtime/compiler.hpp"
#include "runtime/printf.hpp"
#include "runtime/settings.hpp"

const char* const poclstatic::libraryIdentity = "fuzzer";

// The paths in a made-up entry must not be opened.
bool poclstatic::IncludedFiles::unchanged() const { return true; }
std::vector<std::string> poclstatic::IncludedFiles::found() const { return {}; }

namespace {

using namespace poclstatic;
namespace fs = std::filesystem;

void expect(bool condition) {
  if (!condition) std::abort();
}

/// Behind a valid header, or nothing would get past the checksum.
void fuzzBinary(std::string_view body) {
  const std::string saved =
      saveBinary(*loadBinary(std::string(binaryMagic) + serialise(1, checksum(body)) + std::string(body)));
  expect(saveBinary(*loadBinary(saved)) == saved);
}

/// A format, a zero, and then records of calls with an argument of each kind.
void fuzzPrintf(std::string_view bytes) {
  using Kind = PrintfCall::Value::Kind;
  const std::string format(bytes.substr(0, bytes.find('\0')));
  const PrintfCall::Value literal{Kind::Literal, 0, 0, format};
  const std::vector<PrintfCall> calls = {
      {{literal, {Kind::Integer, 4, 1, ""}, {Kind::Float, 8, 1, ""}, {Kind::String, 0, 0, ""}, literal}},
      {{literal, {Kind::Float, 2, 3, ""}, {Kind::Integer, 1, 16, ""}, {Kind::Float, 4, 2, ""}}},
      {{{Kind::String, 0, 0, ""}, {Kind::Integer, 8, 2, ""}}},
      {},
  };
  expect(printfConversions(format).size() <= format.size() / 2);
  formatPrintfRecords(calls, bytes.substr(std::min(format.size() + 1, bytes.size())),
                      [](std::string_view) {});
}

struct CacheEntry {
  CacheEntry() {
    std::string name = fs::temp_directory_path() / "poclstatic-XXXXXX";
    expect(mkdtemp(name.data()) != nullptr);
    directory = name;
    overrideSetting("POCLSTATIC_CACHE", "1");
    overrideSetting("POCLSTATIC_CACHE_DIR", name);
    cache::store("key", "value");
    path = fs::directory_iterator(fs::directory_iterator(directory)->path())->path();
  }
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;
  ~CacheEntry() {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
  }

  fs::path directory;
  fs::path path;
};

void fuzzCache(std::string_view bytes) {
  static const CacheEntry entry;
  std::ofstream(entry.path, std::ios::binary) << bytes;
  // The fuzzer can learn a digest from its comparison. What is accepted must be just what storing would
  // write.
  if (const auto value = cache::load("key")) {
    cache::store("key", *value);
    std::ifstream file(entry.path, std::ios::binary);
    expect(std::string(std::istreambuf_iterator(file), {}) == bytes);
  }
  // The same bytes behind a valid digest.
  cache::store("build", bytes);
  expect(cache::load("build") == bytes);
  recallBuild("build");
}

void fuzzOptions(std::string_view bytes) {
  parseOptions(std::string(bytes), std::array{Step::Build, Step::Compile, Step::Link}[bytes.size() % 3]);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::map<std::string, void (*)(std::string_view)> parsers{
      {"binary", fuzzBinary}, {"cache", fuzzCache}, {"options", fuzzOptions}, {"printf", fuzzPrintf}};
  static const char* const chosen = std::getenv("PARSER");
  try {
    parsers.at(chosen != nullptr ? chosen : "options")({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
