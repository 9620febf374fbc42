#include "targets/cpu/cpu_device.hpp"

#include "runtime/process.hpp"
#include "targets/cpu/cpu_program.hpp"
#include "targets/cpu/executor.hpp"
#include "targets/cpu/properties.hpp"
#include "targets/cpu/thread_pool.hpp"
#include "targets/cpu/topology.hpp"
#include "targets/cpu/transfers.hpp"

namespace poclstatic::cpu {
namespace {

using PartitionList = std::vector<cl_device_partition_property>;

DeviceProperties withUnits(DeviceProperties device, size_t units, const PartitionList& how) {
  const bool divisible = units > 1;
  device.set<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS, static_cast<cl_uint>(units));
  device.set<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, static_cast<cl_uint>(divisible ? units : 0));
  device.setList(CL_DEVICE_PARTITION_PROPERTIES,
                 divisible ? PartitionList{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                           CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN}
                           : PartitionList{0});
  constexpr cl_device_affinity_domain domains =
      CL_DEVICE_AFFINITY_DOMAIN_NUMA | CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE |
      CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE | CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE |
      CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  device.set<cl_device_affinity_domain>(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, divisible ? domains : 0);
  device.setList(CL_DEVICE_PARTITION_TYPE, how);
  return device;
}

/// The workers hold their pool, which therefore has to be told when its device has gone.
struct PoolOwner {
  PoolOwner(const Cores& units, bool subDevice)
      : pool(make<ThreadPool>(static_cast<unsigned>(units.size()), subDevice ? units : allowedCores(),
                              subDevice)) {}
  PoolOwner(const PoolOwner&) = delete;
  PoolOwner& operator=(const PoolOwner&) = delete;
  ~PoolOwner() { pool->stop(); }
  Ref<ThreadPool> pool;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(const DeviceProperties& properties, Cores units, Device* parent, const PartitionList& how)
      : Device(withUnits(properties, units.size(), how), languageSupport(), parent),
        units_(std::move(units)) {
    pool();
  }
  ~CpuDevice() override { pool_.reset(); }

  std::vector<unsigned> affinityGroups(cl_device_affinity_domain domain) const override {
    std::vector<unsigned> sizes;
    unsigned current = 0;
    for (const unsigned core : sortedByLocality(units_)) {
      const unsigned group = domainOf(core, domain);
      if (std::exchange(current, group) != group || sizes.empty()) sizes.push_back(0);
      ++sizes.back();
    }
    return sizes;
  }

  std::vector<Ref<Device>> partition(std::span<const unsigned> sizes, const PartitionList& how) override {
    const Cores sorted = sortedByLocality(units_);
    std::vector<Ref<Device>> parts;
    auto next = sorted.begin();
    for (const unsigned size : sizes) {
      parts.emplace_back(make<CpuDevice>(properties(), Cores(next, next + size), this, how));
      next += size;
    }
    return parts;
  }

  Ref<DeviceProgram> load(std::shared_ptr<const Module> module) override {
    return make<CpuProgram>(std::move(module));
  }

  void prepare(const Operation& operation) override {
    if (const auto* launch = std::get_if<KernelLaunch>(&operation.work)) {
      Executor::prepare(*launch, static_cast<unsigned>(units_.size()));
    }
  }

  bool runIfQuick(Operation& operation, Command* command) override {
    return Executor(pool(), Executor::Enqueuer, command).run(operation);
  }

  void submit(Command& command, bool awaited) noexcept override {
    if (awaited) return pool().runAwaited(command);
    pool().submit(command);
  }

  void await(Command& command) noexcept override { pool().await(command); }

  void copyNow(std::byte* target, const std::byte* source, size_t size, Staging staging) override {
    const Copy copy{Place::onHost(source), Place::onHost(target), {size, 1, 1}};
    CopyTasks tasks(copy, staging);
    pool().run(tasks, {});
  }

 private:
  ThreadPool& pool() { return *pool_.get(units_, parent() != nullptr).pool; }

  Cores units_;
  PerProcess<PoolOwner> pool_;
};

}  // namespace

Ref<Device> makeDevice() {
  return make<CpuDevice>(deviceProperties(), chooseComputeUnits(), nullptr, PartitionList{});
}

}  // namespace poclstatic::cpu
