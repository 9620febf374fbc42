#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "support/opencl.hpp"

namespace {

std::string besideThis(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

/// Runs a program that is built beside this one, with no environment but the choice of device and driver, and
/// `variable`.
int statusOf(const char* program, std::string argument, std::string variable = "") {
  std::string path = besideThis(program);
  const std::array<char*, 3> arguments{path.data(), argument.data(), nullptr};
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.starts_with("TEST_") || setting.starts_with("LD_") || setting.starts_with("ZE_"))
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

/// Through the drop-in and through the archive.
bool bothPass(const char* scenario, const char* variable = "") {
  return statusOf("host-dropin", scenario, variable) == 0 &&
         statusOf("host-archive", scenario, variable) == 0;
}

bool passes(const char* scenario) { return statusOf("host-dropin", scenario) == 0; }

}  // namespace

TEST_CASE("programs build and run before and after main", "[cpu]") {
  CHECK(bothPass("outside-main", "OUTSIDE_MAIN=1"));
}
TEST_CASE("a destructor reads the result of a launch that main left pending") { CHECK(passes("late-read")); }
TEST_CASE("a process exits although its kernels never end") { CHECK(bothPass("exit")); }
TEST_CASE("a process exits while its threads build", "[cpu]") { CHECK(bothPass("exit-building")); }
TEST_CASE("a callback exits while the main thread waits") { CHECK(bothPass("exit-callback")); }
TEST_CASE("the first calls may come from many threads") { CHECK(bothPass("first-calls")); }
TEST_CASE("a forked child starts afresh, and its parent carries on", "[cpu]") { CHECK(bothPass("fork")); }

TEST_CASE("a thread with a small stack builds and launches", "[cpu]") { CHECK(bothPass("small-stack")); }
TEST_CASE("the host's floating-point mode neither changes nor matters", "[cpu]") { CHECK(bothPass("traps")); }
TEST_CASE("the host's locale neither changes nor matters", "[cpu]") { CHECK(passes("locale")); }
TEST_CASE("the host's signal handlers, mask and affinity stay as they are", "[cpu]") {
  CHECK(bothPass("state"));
}
TEST_CASE("signals that interrupt system calls do no harm", "[cpu]") { CHECK(passes("interrupted")); }
TEST_CASE("no directory or descriptor is needed", "[cpu]") { CHECK(bothPass("no-files")); }
TEST_CASE("workers take none of the host's signals") { CHECK(passes("signals")); }
TEST_CASE("no thread starts before there is work for it", "[cpu]") { CHECK(passes("no-thread")); }
TEST_CASE("idle and waiting threads do not run at all", "[cpu]") { CHECK(passes("idle")); }

TEST_CASE("a thousand contexts and a million events leave nothing behind") { CHECK(passes("growth")); }
TEST_CASE("programs, built or refused, leave nothing behind", "[cpu]") { CHECK(passes("programs")); }
TEST_CASE("memory that buffers have used up serves again once they are released", "[cpu]") {
  CHECK(passes("buffers-run-out"));
}
TEST_CASE("a cap on memory brings errors, wherever it is met", "[cpu]") { CHECK(bothPass("cap")); }
TEST_CASE("any allocation may fail", "[cpu]") { CHECK(passes("allocations")); }
TEST_CASE("a call that runs out of memory can be made again", "[cpu]") { CHECK(passes("repeat")); }
TEST_CASE("an enqueue that runs out of memory does not run", "[cpu]") { CHECK(passes("not-enqueued")); }
TEST_CASE("small transfers, mappings and their events allocate nothing", "[cpu]") {
  CHECK(passes("no-allocation"));
}

TEST_CASE("devices are partitioned equally, by counts and by affinity", "[cpu]") {
  CHECK(passes("partitions"));
}
TEST_CASE("sub-devices share a context, keep to their cores and end their threads", "[cpu]") {
  CHECK(passes("sub-devices"));
}
TEST_CASE("ready commands start in order of priority", "[cpu]") { CHECK(passes("priority")); }

TEST_CASE("the drop-in, and a plug-in that holds the archive, survive dlclose") {
  Dl_info library{};
  REQUIRE(dladdr(dlsym(RTLD_DEFAULT, "clFinish"), &library) != 0);
  CHECK(clFinish(nullptr) == CL_INVALID_COMMAND_QUEUE);
  CHECK(statusOf("loader", library.dli_fname) == 0);
  CHECK(statusOf("loader", besideThis("libplug-in.so")) == 0);
}
