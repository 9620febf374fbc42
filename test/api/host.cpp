// A host program whose scenarios each need a process of their own. The exit status says how it went.
#include <poclstatic.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <source_location>
#include <thread>

#include "support/client.hpp"

using namespace test;

namespace {

void expect(bool condition, std::source_location where = std::source_location::current()) {
  if (condition) return;
  std::fprintf(stderr, "%s:%u: not as expected\n", where.file_name(), where.line());
  std::_Exit(1);
}

void rest(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

size_t entriesIn(const char* directory) {
  return static_cast<size_t>(std::distance(std::filesystem::directory_iterator(directory), {}));
}

/// Builds a kernel with some private memory, and runs it on all threads.
void compute(const Fixture& cl, int salt) {
  constexpr size_t count = 1 << 12;
  const auto values = cl.zeros<int>(count);
  const std::string source = R"(kernel void k(global int* v) {
    int table[256];
    for (int i = 0; i < 256; ++i) table[i] = i + SALT;
    v[get_global_id(0)] = table[v[get_global_id(0)] + 1];
  })";
  cl.run(cl.kernel(source, "-DSALT=" + std::to_string(salt)), {{count}}, values);
  expect(cl.read(values) == std::vector(count, salt + 1));
}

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

void exitWithWorkPending() {
  const Fixture cl;
  const Kernel kernel = cl.kernel(endless);
  const auto flag = cl.zeros<int>(1);
  setArguments(kernel, flag);
  for (int count = 0; count < 4; ++count) cl.enqueue(kernel, {{64}, {1}});
}

void firstCallsFromManyThreads() {
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int id = 0; id < 8; ++id) threads.emplace_back([id] { compute(Fixture(), id % 2); });
}

void forkWhileBusy() {
  const Fixture cl;
  compute(cl, 0);
  std::atomic<bool> done = false;
  const std::jthread busy([&] {
    while (!done) cl.read(cl.zeros<int>(1 << 20));
  });
  for (int child = 1; child <= 3; ++child) {
    const pid_t id = fork();
    if (id == 0) {
      compute(Fixture(), child);
      std::_Exit(0);
    }
    int status = 1;
    expect(waitpid(id, &status, 0) == id && status == 0);
  }
  done = true;
  compute(cl, 4);
}

void smallStack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{48} << 10);
  const auto body = [](void*) -> void* {
    compute(Fixture(), 5);
    return nullptr;
  };
  pthread_t thread{};
  expect(pthread_create(&thread, &attributes, body, nullptr) == 0 && pthread_join(thread, nullptr) == 0);
}

void floatingPointTraps() {
  constexpr unsigned allTrapsRoundingUp = _MM_ROUND_UP;
  const Fixture cl;
  const auto values = cl.buffer<unsigned>({0x3f800000, 0x30000000, 0});
  const Kernel kernel = cl.kernel("kernel void k(global float* v) { v[1] += v[0]; v[2] = v[0] / v[2]; }");
  const unsigned before = _mm_getcsr();
  _mm_setcsr(allTrapsRoundingUp);
  cl.run(kernel, {{1}}, values);
  compute(cl, 6);
  const unsigned after = _mm_getcsr();
  _mm_setcsr(before);
  expect(after == allTrapsRoundingUp);
  expect(cl.read(values) == std::vector<unsigned>{0x3f800000, 0x3f800000, 0x7f800000});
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

void nothingGrows() {
  const auto footprint = [] {
    size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return std::array{pages, entriesIn("/proc/self/task"), entriesIn("/proc/self/fd")};
  };
  const auto churn = [](int contexts) {
    for (int round = 0; round < contexts; ++round) {
      const Fixture cl;
      const auto values = cl.zeros<int>(1 << 18);
      const Event held = create(clCreateUserEvent, cl.context);
      for (int count = 0; count < 1000; ++count) {
        Event event;
        check(clEnqueueCopyBuffer(cl.queue, values, values, 0, 4, 4, 1, held.address(), event.out()));
      }
      check(clSetUserEventStatus(held, CL_COMPLETE));
      cl.read(values);
    }
  };
  poclstatic_set("POCLSTATIC_THREADS", "2");
  churn(50);
  const auto before = footprint();
  churn(1000);
  const auto after = footprint();
  expect(after[0] < before[0] + 2048 && after[1] <= before[1] + 1 && after[2] == before[2]);
}

std::vector<Handle<cl_device_id>> partition(cl_device_id device,
                                            const std::vector<cl_device_partition_property>& how) {
  cl_uint count = 0;
  check(clCreateSubDevices(device, how.data(), 0, nullptr, &count));
  std::vector<cl_device_id> parts(count);
  check(clCreateSubDevices(device, how.data(), count, parts.data(), nullptr));
  return std::vector<Handle<cl_device_id>>(parts.begin(), parts.end());
}

void partitionsAreValidated() {
  poclstatic_set("POCLSTATIC_THREADS", "5");
  const Fixture cl;
  const auto code = [&](const std::vector<cl_device_partition_property>& how) {
    return clCreateSubDevices(cl.device, how.data(), 0, nullptr, nullptr);
  };
  expect(code({CL_DEVICE_PARTITION_EQUALLY, 0, 0}) == CL_INVALID_VALUE);
  expect(code({CL_DEVICE_PARTITION_EQUALLY, 5, 0}) == CL_DEVICE_PARTITION_FAILED);
  expect(code({CL_DEVICE_PARTITION_BY_COUNTS, 3, 3, 0, 0}) == CL_INVALID_DEVICE_PARTITION_COUNT);
  expect(code({CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0}) == CL_INVALID_DEVICE_PARTITION_COUNT);
  expect(code({CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, 0}) ==
         CL_INVALID_VALUE);
  expect(partition(cl.device, {CL_DEVICE_PARTITION_EQUALLY, 2, 0}).size() == 2);

  cl_uint units = 0;
  for (const auto& part : partition(
           cl.device, {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, 0})) {
    units += info<cl_uint>(clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS);
    const auto again =
        infoList<cl_device_partition_property>(clGetDeviceInfo, part, CL_DEVICE_PARTITION_TYPE);
    expect(clCreateSubDevices(part, again.data(), 0, nullptr, nullptr) != CL_SUCCESS);
  }
  expect(units == 5);
  const std::vector<cl_device_partition_property> uneven{CL_DEVICE_PARTITION_BY_COUNTS, 3, 1, 0, 0};
  const auto parts = partition(cl.device, uneven);
  expect(infoList<cl_device_partition_property>(clGetDeviceInfo, parts[1], CL_DEVICE_PARTITION_TYPE) ==
         uneven);
  const auto leaves = partition(parts[0], {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  expect(leaves.size() == 3 &&
         info<cl_device_id>(clGetDeviceInfo, leaves[2], CL_DEVICE_PARENT_DEVICE) == parts[0]);
}

void subDevicesKeepToTheirCores() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  poclstatic_set("POCLSTATIC_THREADS", "2");
  Fixture cl;
  auto parts = partition(cl.device, {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  const std::array devices{parts[0].get(), parts[1].get()};
  cl.context = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  std::set<int> cores;
  {
    const Kernel kernel = cl.kernel("kernel void k(global int* v) { *v = *v * 10 + 1; }");
    const auto value = cl.zeros<int>(1);
    for (cl_device_id device : devices) {
      cl.queue = create(clCreateCommandQueue, cl.context, device, 0);
      std::set<int>* seen = &cores;
      const auto note = [](void* data) { (*static_cast<std::set<int>**>(data))->insert(sched_getcpu()); };
      check(clEnqueueNativeKernel(cl.queue, note, static_cast<void*>(&seen), sizeof(void*), 0, nullptr,
                                  nullptr, 0, nullptr, nullptr));
      cl.run(kernel, {{1}}, value);
    }
    expect(cl.read(value) == std::vector{11});
  }
  expect(static_cast<int>(cores.size()) == std::min(CPU_COUNT(&allowed), 2));

  const size_t threads = entriesIn("/proc/self/task");
  cl.queue.reset();
  cl.context.reset();
  parts.clear();
  while (entriesIn("/proc/self/task") > threads - 2) rest(1);
}

void higherPriorityStartsFirst() {
  poclstatic_set("POCLSTATIC_THREADS", "1");
  const Fixture cl;
  static std::atomic<int> stage = 0;
  static std::string order;
  const auto enqueue = [](cl_command_queue queue, void (*function)(void*), char name) {
    check(clEnqueueNativeKernel(queue, function, &name, 1, 0, nullptr, nullptr, 0, nullptr, nullptr));
  };
  const auto occupy = [](void*) {
    for (stage = 1; stage == 1;) rest(1);
  };
  const auto note = [](void* name) {
    order += *static_cast<char*>(name);
    ++stage;
  };
  enqueue(cl.queue, occupy, 0);
  while (stage == 0) rest(1);
  for (const auto& [name, priority] : {std::pair{'l', CL_QUEUE_PRIORITY_LOW_KHR},
                                       {'m', CL_QUEUE_PRIORITY_MED_KHR},
                                       {'h', CL_QUEUE_PRIORITY_HIGH_KHR}}) {
    const std::array<cl_queue_properties, 3> properties{CL_QUEUE_PRIORITY_KHR,
                                                        static_cast<cl_queue_properties>(priority), 0};
    enqueue(create(clCreateCommandQueueWithProperties, cl.context, cl.device, properties.data()), note, name);
  }
  for (stage = 2; stage != 5;) rest(1);
  expect(order == "hml");
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> scenarios{
      {"outside-main", [] { expect(std::getenv("OUTSIDE_MAIN") != nullptr); }},
      {"exit", exitWithWorkPending},
      {"first-calls", firstCallsFromManyThreads},
      {"fork", forkWhileBusy},
      {"small-stack", smallStack},
      {"traps", floatingPointTraps},
      {"signals", signalsStayWithTheHost},
      {"no-thread", noThreadBeforeWork},
      {"idle", idleThreadsSleep},
      {"growth", nothingGrows},
      {"partitions", partitionsAreValidated},
      {"sub-devices", subDevicesKeepToTheirCores},
      {"priority", higherPriorityStartsFirst},
  };
  alarm(240);  // A hang becomes a failure.
  expect(count == 2 && scenarios.contains(arguments[1]));
  scenarios.at(arguments[1])();
}
