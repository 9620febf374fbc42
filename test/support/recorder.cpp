// With TEST_PROGRAMS=DIRECTORY, a suite leaves there the binary of each program that its cases make a kernel
// of, so that other targets can compile them all. Each binary follows a line with its length and its case's
// name.
#include <catch2/catch_test_case_info.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>

#include "support/client.hpp"

namespace test {
namespace {

class Recorder final : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    const char* directory = std::getenv("TEST_PROGRAMS");
    if (directory == nullptr) return;
    std::filesystem::create_directories(directory);
    file_.open(std::filesystem::path(directory) / program_invocation_short_name, std::ios::binary);
    unsetenv("TEST_PROGRAMS");  // A case may start its suite again.
  }

  void testCaseStarting(const Catch::TestCaseInfo& test) override {
    if (file_.is_open() && test.tagsAsString().find("[cpu]") == std::string::npos)
      watchKernels([this](cl_kernel kernel) { note(kernel); });
  }

  /// Not sooner, since a case may fork or limit the size of files.
  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    watchKernels({});
    for (const std::string& binary : std::exchange(binaries_, {}))
      file_ << binary.size() << ' ' << stats.testInfo->name << '\n' << binary << std::flush;
  }

 private:
  void note(cl_kernel kernel) {
    std::string binary = binaryOf(info<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM));
    const std::scoped_lock lock(mutex_);
    binaries_.insert(std::move(binary));
  }

  std::ofstream file_;
  std::mutex mutex_;
  std::set<std::string> binaries_;
};

CATCH_REGISTER_LISTENER(Recorder)

}  // namespace
}  // namespace test
