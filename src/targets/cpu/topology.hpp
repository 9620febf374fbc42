// The processor, and the share of it that this process may use.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <vector>

namespace poclstatic::cpu {

/// The operating system's numbers of logical processors.
using Cores = std::vector<unsigned>;

/// The process's affinity mask.
Cores allowedCores();
void confineThisThread(const Cores& cores);
/// A core for each compute unit: as many as the settings ask for, or else as the affinity mask and
/// the cgroup's quota allow.
Cores chooseComputeUnits();

/// Equal for cores that share such a cache or node.
unsigned domainOf(unsigned core, cl_device_affinity_domain domain);
/// Puts cores that share a node or a cache next to each other.
Cores sortedByLocality(Cores cores);

size_t lastLevelCacheSize();
unsigned clockMegahertz();

}  // namespace poclstatic::cpu
