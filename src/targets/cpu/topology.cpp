#include "targets/cpu/topology.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>

#include "runtime/arithmetic.hpp"
#include "runtime/settings.hpp"
#include "runtime/system_files.hpp"

namespace poclstatic::cpu {
namespace {

/// Room for the kernel's own limit of 8192 processors.
using CoreMask = std::array<cpu_set_t, 8>;

/// Zero where the text does not start with a positive number.
size_t leadingNumber(const std::string& text, size_t from = 0) {
  return from < text.size() ? static_cast<size_t>(std::max(std::strtol(&text[from], nullptr, 10), 0L)) : 0;
}

size_t coresWithinQuota(size_t cores) {
  const auto limit = [&](size_t quota, size_t period) {
    if (quota != 0 && period != 0) cores = std::min(cores, divideRoundingUp(quota, period));
  };
  for (const std::string& text : readControlGroupFiles("", "cpu.max")) {
    limit(leadingNumber(text), leadingNumber(text, text.find(' ')));
  }
  for (const char* controller : {"cpu,cpuacct", "cpu"}) {
    const auto quotas = readControlGroupFiles(controller, "cpu.cfs_quota_us");
    if (quotas.empty()) continue;
    const auto periods = readControlGroupFiles(controller, "cpu.cfs_period_us");
    for (size_t level = 0; level < std::min(quotas.size(), periods.size()); ++level) {
      limit(leadingNumber(quotas[level]), leadingNumber(periods[level]));
    }
  }
  return cores;
}

std::string coreDirectory(unsigned core) { return "/sys/devices/system/cpu/cpu" + std::to_string(core); }

unsigned nodeOf(unsigned core) {
  const std::string online = readSystemFile("/sys/devices/system/node/online");
  const size_t last = leadingNumber(online, online.find_last_of("-,") + 1);
  for (unsigned node = 1; node <= last; ++node) {
    if (access((coreDirectory(core) + "/node" + std::to_string(node)).c_str(), F_OK) == 0) return node;
  }
  return 0;
}

unsigned firstCoreSharingCache(unsigned core, size_t level) {
  for (unsigned index = 0;; ++index) {
    const std::string cache = coreDirectory(core) + "/cache/index" + std::to_string(index);
    const size_t found = leadingNumber(readSystemFile(cache + "/level"));
    if (found == 0) return 0;
    if (found == level)
      return static_cast<unsigned>(leadingNumber(readSystemFile(cache + "/shared_cpu_list")));
  }
}

/// The value of a line of /proc/cpuinfo.
std::string field(const std::string& text, const std::string& name) {
  const size_t colon = text.find(": ", text.find('\n' + name));
  return colon != std::string::npos ? text.substr(colon + 2, text.find('\n', colon) - colon - 2) : "";
}

}  // namespace

Cores allowedCores() {
  CoreMask mask{};
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  Cores cores;
  const auto count = static_cast<size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  for (unsigned core = 0; cores.size() < count; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores.empty() ? Cores{0} : cores;
}

void confineThisThread(const Cores& cores) {
  CoreMask mask{};
  for (const unsigned core : cores) CPU_SET_S(core, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

Cores chooseComputeUnits() {
  const Cores cores = allowedCores();
  const unsigned chosen = settings().threads;
  Cores units(chosen != 0 ? chosen : coresWithinQuota(cores.size()));
  for (size_t unit = 0; unit < units.size(); ++unit) units[unit] = cores[unit % cores.size()];
  return units;
}

unsigned domainOf(unsigned core, cl_device_affinity_domain domain) {
  switch (domain) {
    case CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE: return firstCoreSharingCache(core, 1);
    case CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE: return firstCoreSharingCache(core, 2);
    case CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE: return firstCoreSharingCache(core, 3);
    default: return nodeOf(core);
  }
}

Cores sortedByLocality(Cores cores) {
  std::map<unsigned, std::array<unsigned, 5>> places;
  for (const unsigned core : cores) {
    places[core] = {nodeOf(core), firstCoreSharingCache(core, 3), firstCoreSharingCache(core, 2),
                    firstCoreSharingCache(core, 1), core};
  }
  std::ranges::sort(cores, {}, [&](unsigned core) { return places[core]; });
  return cores;
}

size_t lastLevelCacheSize() {
  static constinit std::atomic<size_t> size{0};
  if (size.load(std::memory_order_relaxed) == 0) {
    // The C library reports the sum of all L3 caches on some processors, and Linux a core's own.
    const size_t kibibytes = leadingNumber(readSystemFile(coreDirectory(0) + "/cache/index3/size"));
    size.store(kibibytes != 0 ? kibibytes << 10 : size_t{8} << 20, std::memory_order_relaxed);
  }
  return size.load(std::memory_order_relaxed);
}

unsigned clockMegahertz() {
  size_t megahertz = leadingNumber(readSystemFile(coreDirectory(0) + "/cpufreq/cpuinfo_max_freq")) / 1000;
  if (megahertz == 0) megahertz = leadingNumber(field(readSystemFile("/proc/cpuinfo"), "cpu MHz"));
  return megahertz != 0 ? megahertz : 1000;
}

}  // namespace poclstatic::cpu
