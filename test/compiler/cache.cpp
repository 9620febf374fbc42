#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <map>
#include <optional>

#include "compiler/fixture.hpp"

using namespace test;
namespace fs = std::filesystem;

namespace {

class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

struct CacheFixture : CompilerFixture {
  /// An entry that is written again gets another inode.
  std::map<fs::path, ino_t> entries() const {
    std::map<fs::path, ino_t> found;
    std::error_code missing;
    for (const auto& entry : fs::recursive_directory_iterator(cache, missing)) {
      struct stat status{};
      if (entry.is_regular_file() && stat(entry.path().c_str(), &status) == 0)
        found[entry.path()] = status.st_ino;
    }
    return found;
  }

  TemporaryDirectory root;
  fs::path cache = root.path / "not" / "yet";
  Variable enabled{"POCLSTATIC_CACHE", "1"};
  Variable directory{"POCLSTATIC_CACHE_DIR", cache};
};

}  // namespace

TEST_CASE_METHOD(CacheFixture, "a second build comes from the cache, with its log") {
  const std::string source = "#warning remembered" + storing("VALUE");
  build(source, "-DVALUE=1");
  const auto stored = entries();
  REQUIRE(stored.size() == 1);
  CHECK(fs::status(cache).permissions() == fs::perms::owner_all);
  const Program again = build(source, "-DVALUE=1");
  CHECK(entries() == stored);
  CHECK_THAT(buildLog(again), ContainsSubstring("remembered"));
  CHECK(result(again) == 1);
  CHECK(result(source, "-DVALUE=2") == 2);
}

TEST_CASE_METHOD(CacheFixture, "headers are never stale") {
  const std::string source =
      "#include \"outer.h\"\n#if __has_include(<extra.h>)\n#define EXTRA 100\n#else\n#define EXTRA "
      "0\n#endif" +
      storing("VALUE + EXTRA");
  const std::string options =
      "-I " + (root.path / "first").string() + " -I " + (root.path / "second").string();
  const fs::path inner = root.path / "second" / "inner.h";
  writeFile(root.path / "second" / "outer.h", "#include <inner.h>");
  writeFile(inner, "#define VALUE 1");
  CHECK(result(source, options) == 1);

  const auto time = fs::last_write_time(inner);
  writeFile(inner, "#define VALUE 2");
  fs::last_write_time(inner, time);
  CHECK(result(source, options) == 2);
  writeFile(root.path / "first" / "inner.h", "#define VALUE 3");
  CHECK(result(source, options) == 3);
  writeFile(root.path / "first" / "extra.h", "");
  CHECK(result(source, options) == 103);
}

TEST_CASE_METHOD(CacheFixture, "a header is not served to a build in another working directory") {
  const fs::path before = fs::current_path();
  for (const int value : {1, 2}) {
    const fs::path place = root.path / std::to_string(value);
    writeFile(place / "value.h", "#define VALUE " + std::to_string(value));
    fs::current_path(place);
    CHECK(result("#include \"value.h\"" + storing("VALUE")) == value);
  }
  fs::current_path(before);
}

TEST_CASE_METHOD(CacheFixture, "neither an embedded header nor a linked object is stale") {
  for (const int value : {1, 2}) {
    const Program header = program("#define VALUE " + std::to_string(value));
    const Program object = program("#include \"value.h\"" + storing("VALUE"));
    const char* name = "value.h";
    check(clCompileProgram(object, 0, nullptr, "", 1, header.address(), &name, nullptr, nullptr));
    CHECK(result(link({object})) == value);
  }
}

TEST_CASE_METHOD(CacheFixture, "a damaged entry is replaced") {
  build(storing("5"));
  const fs::path entry = entries().begin()->first;
  const std::string whole = readFile(entry);
  build(storing("6"));
  const fs::path other =
      entries().begin()->first == entry ? entries().rbegin()->first : entries().begin()->first;
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged :
       {std::string(), whole.substr(0, whole.size() - 1), flipped, readFile(other)}) {
    writeFile(entry, damaged);
    CHECK(result(storing("5")) == 5);
    CHECK((readFile(entry) == whole));
  }
}

TEST_CASE_METHOD(CacheFixture, "an entry that others may write is not read") {
  build(storing("5"));
  const auto stored = entries();
  fs::permissions(stored.begin()->first, fs::perms::others_write, fs::perm_options::add);
  build(storing("5"));
  CHECK(entries() != stored);
}

TEST_CASE_METHOD(CacheFixture, "nothing is stored where it cannot or should not be") {
  SECTION("switched off") {
    const Variable off("POCLSTATIC_CACHE", "0");
    CHECK(result(storing("5")) == 5);
  }
  SECTION("a directory that others may write") {
    fs::create_directories(cache);
    fs::permissions(cache, fs::perms::all);
    CHECK(result(storing("5")) == 5);
  }
  SECTION("a file in the directory's place") {
    writeFile(cache, "");
    CHECK(result(storing("5")) == 5);
  }
  SECTION("a limit on the size of files") {
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{100, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    const Program source = program(storing("5"));
    const cl_int code = clBuildProgram(source, 0, nullptr, "", nullptr, nullptr);
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK(code == CL_SUCCESS);
  }
  SECTION("a program that asks for the time") { build(storing("__TIME__[7]")); }
  CHECK(entries().empty());
}

TEST_CASE_METHOD(CacheFixture, "processes share a cold cache while some are killed", "[cpu]") {
  constexpr int processes = 32;
  constexpr int programs = 4;
  const auto sourceOf = [](int index) { return storing(std::to_string(index % programs)); };
  std::vector<pid_t> children;
  for (int index = 0; index < processes; ++index) {
    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
      try {
        _exit(CompilerFixture().result(sourceOf(index / 2)));
      } catch (const std::exception&) {
        _exit(programs);
      }
    }
    children.push_back(child);
  }
  for (int index = 0; index < processes; index += 2) {
    int status = 0;
    waitpid(children[index], &status, 0);
    kill(children[index + 1], SIGKILL);
    waitpid(children[index + 1], nullptr, 0);
    CHECK((WIFEXITED(status) && WEXITSTATUS(status) == index / 2 % programs));
  }
  for (int index = 0; index < programs; ++index) CHECK(result(sourceOf(index)) == index);
}

TEST_CASE_METHOD(CacheFixture, "a full cache drops its oldest entries and nobody else's files") {
  const auto longAgo = fs::file_time_type::clock::now() - std::chrono::hours(48);
  for (const char shard : std::string("0123456789abcdef")) {
    const fs::path folder = cache / std::string(1, shard);
    for (const std::string& name : {std::string(32, shard), std::string("notes.txt")}) {
      writeFile(folder / name, "");
      fs::resize_file(folder / name, uintmax_t{64} << 20);
      fs::last_write_time(folder / name, longAgo);
    }
    fs::permissions(folder, fs::perms::owner_all);
  }
  fs::permissions(cache, fs::perms::owner_all);
  // Only an entry of 256 KiB or more is sure to start a sweep, and bitcode packs a letter into six bits.
  build("constant char text[] = \"" + std::string(500'000, 'x') + "\";" + storing("text[*out]"));
  const auto left = entries();
  CHECK(left.size() == 32);
  CHECK(std::ranges::count(left, "notes.txt", [](const auto& entry) { return entry.first.filename(); }) ==
        16);
}
