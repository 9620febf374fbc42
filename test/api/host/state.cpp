// What belongs to the host: it is not changed, and changes nothing.
#include <poclstatic.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <locale>
#include <thread>

#include "host.hpp"

namespace test {
namespace {

void smallStack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  expect(pthread_attr_setstacksize(&attributes, std::max<size_t>(PTHREAD_STACK_MIN, 24 << 10)) == 0);
  const auto body = [](void*) -> void* {
    useEverything();
    return nullptr;
  };
  pthread_t thread{};
  expect(pthread_create(&thread, &attributes, body, nullptr) == 0 && pthread_join(thread, nullptr) == 0);
}

void floatingPointTraps() {
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_ALL_EXCEPT);
#ifdef __x86_64__
  constexpr unsigned flushing = 0x8040;
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | flushing);
  const unsigned before = __builtin_ia32_stmxcsr();
#endif
  useEverything();
  expect(std::fegetround() == FE_UPWARD && std::fetestexcept(FE_ALL_EXCEPT) == 0);
#ifdef __x86_64__
  expect(__builtin_ia32_stmxcsr() == before && fegetexcept() == FE_ALL_EXCEPT);
#endif
}

/// Turkish has a decimal comma, and a capital of i that is not I.
void turkishLocale() {
  setenv("LOCPATH", std::filesystem::read_symlink("/proc/self/exe").parent_path().c_str(), 1);
  std::locale::global(std::locale("turkic"));
  useEverything();
  expect(*std::localeconv()->decimal_point == ',' && std::locale().name() == "turkic");
}

/// The kernel's own account of the main thread's signals and cores.
std::string signalsAndCores() {
  std::string lines;
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    for (const char* name : {"SigBlk", "SigIgn", "SigCgt", "Cpus_allowed", "Umask"})
      lines += line.starts_with(name) ? line : "";
  }
  stack_t alternate{};
  sigaltstack(nullptr, &alternate);
  return lines + std::to_string(alternate.ss_flags);
}

void stateIsKept() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  expect(sched_setaffinity(0, sizeof one, &one) == 0);
  std::thread([] {}).join();  // The C library takes signals of its own with the first thread.
  const std::string before = signalsAndCores();
  useEverything();
  expect(signalsAndCores() == before);
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    cpu_set_t cores;
    expect(sched_getaffinity(std::stoi(task.path().filename()), sizeof cores, &cores) == 0 &&
           CPU_EQUAL(&cores, &one));
  }
}

void interruptedOften() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGALRM, &action, nullptr);
  const itimerval often{{0, 200}, {0, 200}};
  setitimer(ITIMER_REAL, &often, nullptr);
  useEverything();
}

void noFiles() {
  std::string directory = std::filesystem::temp_directory_path() / "poclstatic-XXXXXX";
  expect(mkdtemp(directory.data()) != nullptr && chdir(directory.c_str()) == 0 &&
         rmdir(directory.c_str()) == 0);
  for (const char* name : {"HOME", "TMPDIR", "PATH"}) setenv(name, "/dev/null", 1);
  const rlimit none{};
  expect(setrlimit(RLIMIT_NOFILE, &none) == 0);
  useEverything();
}

void signalsStayWithTheHost() {
  poclstatic_set("POCLSTATIC_THREADS", "3");
  const Fixture cl;
  cl.read(cl.zeros<int>(1 << 22));
  sigset_t user;
  sigemptyset(&user);
  sigaddset(&user, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &user, nullptr);
  kill(getpid(), SIGUSR1);  // A worker that took it would end the process.
  rest(20);
  int taken = 0;
  expect(sigwait(&user, &taken) == 0 && taken == SIGUSR1);
}

void noThreadBeforeWork() {
  const size_t before = entriesIn("/proc/self/task");
  const Fixture cl;
  expect(cl.read(cl.buffer<int>({1, 2})) == std::vector{1, 2});
  expect(entriesIn("/proc/self/task") == before);
}

void idleThreadsSleep() {
  const Fixture cl;
  cl.read(cl.zeros<int>(1 << 22));
  const Event held = create(clCreateUserEvent, cl.context);
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, held.address(), nullptr));
  const std::jthread waiter([&] { clFinish(cl.queue); });
  const auto anyRan = [] {
    const auto others = [] {
      std::string times;
      for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream status(task.path() / "status");
        for (std::string line;
             task.path().filename() != std::to_string(getpid()) && std::getline(status, line);) {
          if (line.starts_with("State:") && line.find("sleeping") == std::string::npos) return std::string();
          if (line.find("ctxt_switches") != std::string::npos) times += line;
        }
      }
      return times;
    };
    const std::string before = others();
    rest(50);
    return before.empty() || others() != before;
  };
  int tries = 0;
  while (anyRan()) expect(++tries < 200);
  check(clSetUserEventStatus(held, CL_COMPLETE));
}

}  // namespace

Scenarios stateScenarios() {
  return {
      {"small-stack", smallStack},         {"traps", floatingPointTraps},
      {"locale", turkishLocale},           {"state", stateIsKept},
      {"interrupted", interruptedOften},   {"no-files", noFiles},
      {"signals", signalsStayWithTheHost}, {"no-thread", noThreadBeforeWork},
      {"idle", idleThreadsSleep},
  };
}

}  // namespace test
