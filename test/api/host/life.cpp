// The life of a process: before and after main, at exit and across fork.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <optional>
#include <thread>

#include "host.hpp"

namespace test {
namespace {

const char* const endless = "kernel void k(volatile global int* v) { while (*v == 0) {} }";

struct OutsideMain {
  OutsideMain() { work(1); }
  OutsideMain(const OutsideMain&) = delete;
  OutsideMain& operator=(const OutsideMain&) = delete;
  ~OutsideMain() { work(2); }
  static void work(int salt) {
    if (std::getenv("OUTSIDE_MAIN") != nullptr) compute(Fixture(), salt);
  }
} const outsideMain;

/// Its destructor runs after the exit handlers of any driver that main has opened.
struct LateReader {
  LateReader() = default;
  LateReader(const LateReader&) = delete;
  LateReader& operator=(const LateReader&) = delete;
  ~LateReader() {
    if (cl) expect(cl->read(value) == std::vector{42});
  }
  std::optional<Fixture> cl;
  Buffer<int> value;
} lateReader;

void readAfterMain() {
  const Fixture& cl = lateReader.cl.emplace();
  lateReader.value = cl.buffer<int>({21});
  const Kernel twice = cl.kernel("kernel void k(global int* v) { *v *= 2; }");
  setArguments(twice, lateReader.value);
  cl.enqueue(twice, {{1}});
}

void exitWithWorkPending() {
  const Fixture cl;
  const Kernel kernel = cl.kernel(endless);
  const auto flag = cl.zeros<int>(1);
  setArguments(kernel, flag);
  for (int count = 0; count < 4; ++count) cl.enqueue(kernel, {{64}, {1}});
}

void exitWhileBuilding() {
  static std::atomic<int> builds = 0;
  for (int count = 0; count < 2; ++count) {
    std::thread([] {
      for (const Fixture cl;;) compute(cl, builds++);
    }).detach();
  }
  while (builds < 4) rest(1);
}

void exitFromCallback() {
  const Fixture cl;
  const Event first = create(clCreateUserEvent, cl.context);
  const Event never = create(clCreateUserEvent, cl.context);
  check(clEnqueueBarrierWithWaitList(cl.queue, 1, never.address(), nullptr));
  check(clSetEventCallback(first, CL_COMPLETE, [](cl_event, cl_int, void*) { std::exit(0); }, nullptr));
  check(clSetUserEventStatus(first, CL_COMPLETE));
  clFinish(cl.queue);
  expect(false);
}

void firstCallsFromManyThreads() {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int id = 0; id < 8; ++id) threads.emplace_back([id] { compute(Fixture(), id % 2); });
}

/// The first fork meets the other threads' first calls.
void forkWhileBusy() {
  std::atomic<bool> done = false;
  const std::jthread copying([&] {
    for (const Fixture cl; !done;) cl.read(cl.zeros<int>(1 << 20));
  });
  const std::jthread building([&] {
    for (int salt = 0; !done; ++salt) compute(Fixture(), salt);
  });
  for (int child = 1; child <= 12; ++child) {
    rest(child);
    const pid_t id = fork();
    if (id == 0) {
      alarm(200);
      useEverything();
      std::exit(0);
    }
    int status = 1;
    expect(waitpid(id, &status, 0) == id && status == 0);
  }
  done = true;
  useEverything();
}

}  // namespace

Scenarios lifeScenarios() {
  return {
      {"outside-main", [] { expect(std::getenv("OUTSIDE_MAIN") != nullptr); }},
      {"late-read", readAfterMain},
      {"exit", exitWithWorkPending},
      {"exit-building", exitWhileBuilding},
      {"exit-callback", exitFromCallback},
      {"first-calls", firstCallsFromManyThreads},
      {"fork", forkWhileBusy},
  };
}

}  // namespace test
