#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "support/opencl.hpp"

namespace {

/// Runs a program that is built beside this one, with no environment but the choice of device and
/// `variable`.
int statusOf(const char* program, std::string argument, std::string variable = "") {
  std::string path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(program);
  const std::array<char*, 3> arguments{path.data(), argument.data(), nullptr};
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.starts_with("TEST_DEVICE=") || setting.starts_with("LD_LIBRARY_PATH="))
      environment.push_back(*entry);
  }
  if (!variable.empty()) environment.push_back(variable.data());
  environment.push_back(nullptr);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, path.c_str(), nullptr, nullptr, arguments.data(), environment.data()) == 0)
    waitpid(child, &status, 0);
  return status;
}

}  // namespace

TEST_CASE("programs build and run before and after main", "[cpu]") {
  CHECK(statusOf("host", "outside-main", "OUTSIDE_MAIN=1") == 0);
}
TEST_CASE("a process exits although its kernels never end") { CHECK(statusOf("host", "exit") == 0); }
TEST_CASE("the first calls may come from many threads") { CHECK(statusOf("host", "first-calls") == 0); }
TEST_CASE("a forked child starts afresh, and its parent carries on", "[cpu]") {
  CHECK(statusOf("host", "fork") == 0);
}
TEST_CASE("a thread with a small stack builds and launches") { CHECK(statusOf("host", "small-stack") == 0); }
TEST_CASE("the host's floating-point mode neither changes nor matters") {
  CHECK(statusOf("host", "traps") == 0);
}
TEST_CASE("workers take none of the host's signals") { CHECK(statusOf("host", "signals") == 0); }
TEST_CASE("no thread starts before there is work for it", "[cpu]") {
  CHECK(statusOf("host", "no-thread") == 0);
}
TEST_CASE("idle and waiting threads do not run at all", "[cpu]") { CHECK(statusOf("host", "idle") == 0); }
TEST_CASE("a thousand contexts and a million events leave nothing behind") {
  CHECK(statusOf("host", "growth") == 0);
}
TEST_CASE("devices are partitioned equally, by counts and by affinity", "[cpu]") {
  CHECK(statusOf("host", "partitions") == 0);
}
TEST_CASE("sub-devices share a context, keep to their cores and end their threads", "[cpu]") {
  CHECK(statusOf("host", "sub-devices") == 0);
}
TEST_CASE("ready commands start in order of priority", "[cpu]") { CHECK(statusOf("host", "priority") == 0); }

TEST_CASE("the library survives dlclose") {
  Dl_info library{};
  REQUIRE(dladdr(dlsym(RTLD_DEFAULT, "clFinish"), &library) != 0);
  CHECK(clFinish(nullptr) == CL_INVALID_COMMAND_QUEUE);
  CHECK(statusOf("loader", library.dli_fname) == 0);
}
